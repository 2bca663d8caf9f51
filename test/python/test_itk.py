"""The filters in the itk package, beside their twins in the same wheel."""

import inspect
import pydoc
import re
import subprocess
import sys

import itk
import numpy as np
import pytest
import xarray as xr
from itk.Configuration.CudaIntensityConfig import TWINS
from samples import scan

import cudaintensity as ci

METHODS = [name for name in TWINS if name.removesuffix("ThresholdImageFilter").lower() in ci.METHODS]
#: A build for tests has every type in 3-D. In other dimensions it may have only uint8, and N4 of floats.
HAS_ALL_TYPES = (itk.Image[itk.F, 2],) in itk.CudaMinimumMaximumImageFilter.keys()  # noqa: SIM118


def image(dtype="float32", dimension=3):
    result = itk.image_from_array(scan(dtype, (5, 6, 17, 19)[-dimension:]))
    result.SetSpacing([0.5] * dimension)
    return result


def pixels(filter_):
    filter_.Update()
    return itk.array_from_image(filter_.GetOutput())


def counts(histogram):
    return [histogram.GetFrequency(i) for i in range(histogram.Size())]


@pytest.mark.parametrize("name", TWINS)
def test_every_type_of_the_twin_is_there(name):
    ours, twin = getattr(itk, f"Cuda{name}"), getattr(itk, name)
    for key, twin_class in twin.items():
        if not twin_class.__name__.endswith("3") and not HAS_ALL_TYPES:
            continue
        if key[0].__name__.startswith(("itkImageCF", "itkImageCD")):
            continue
        if name.startswith("Masked") and not key[1].__name__.startswith("itkImageUC"):
            continue
        if name.startswith(("Cast", "Rescale")) and not re.fullmatch(
            r"\w+Filter(I(UC|SS|US|F|D)\d){2}", twin_class.__name__
        ):
            continue
        if name == "MaskImageFilter" and not re.fullmatch(r"\w+Filter(I(UC|SS|US|F|D)\d){3}", twin_class.__name__):
            continue
        if name.startswith("N4") and key[2] is not key[0] and not key[2].__name__.startswith("itkImageF"):
            continue
        if name.startswith("Connected") and not re.match(r"itkImage(UC|SS|US)", key[0].__name__):
            continue
        made = ours[key].New()
        assert isinstance(made, twin_class)
        assert made.GetNameOfClass() == f"Cuda{name}"
    assert twin.values()[0].New().GetNameOfClass() == name


@pytest.mark.parametrize(("dtype", "dimension"), [("uint8", 2), ("int16", 3)])
def test_smoothing_cleaning_and_labelling_are_the_twins(dtype, dimension):
    def both(name, source, **settings):
        ours, twin = (getattr(itk, each + "ImageFilter").New(source, **settings) for each in (f"Cuda{name}", name))
        assert np.array_equal(pixels(ours), pixels(twin)), name
        return ours, twin

    source = image(dtype, dimension)
    both("Median", source, radius=2)
    both("DiscreteGaussian", source, variance=1.0)
    both("SmoothingRecursiveGaussian", source, sigma=0.7)
    mask = itk.otsu_threshold_image_filter(source, inside_value=1)
    for name in ("BinaryDilate", "BinaryErode", "BinaryMorphologicalOpening", "BinaryMorphologicalClosing"):
        both(name, mask, kernel=itk.FlatStructuringElement[dimension].Cross(1), foreground_value=1)
    both("BinaryFillhole", mask, foreground_value=1)
    components, twin = both("ConnectedComponent", mask)
    assert components.GetObjectCount() == twin.GetObjectCount() > 1
    ours, twin = both("RelabelComponent", components.GetOutput(), minimum_object_size=2)
    assert ours.GetNumberOfObjects() == twin.GetNumberOfObjects()
    assert ours.GetSizeOfObjectInPixels(1) == twin.GetSizeOfObjectInPixels(1) > 0


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    ("dtype", "dimension"), [("uint8", 2), ("int16", 3), ("uint16", 3), ("float32", 3), ("float64", 3), ("uint8", 4)]
)
def test_thresholds_are_the_twins(name, dtype, dimension):
    source = image(dtype, dimension)
    ours, twin = (getattr(itk, each).New(source, number_of_histogram_bins=64) for each in (f"Cuda{name}", name))
    assert np.array_equal(pixels(ours), pixels(twin))
    assert ours.GetThreshold() == twin.GetThreshold()
    assert type(ours.GetOutput()) is type(twin.GetOutput())
    assert (
        ci.threshold(itk.array_view_from_image(source), name.removesuffix("ThresholdImageFilter"), 64)
        == twin.GetThreshold()
    )


@pytest.mark.parametrize(("dtype", "dimension"), [("uint8", 2), ("int16", 3), ("float32", 3), ("float64", 3)])
def test_intensity_filters_are_the_twins(dtype, dimension):
    source = image(dtype, dimension)
    to_bytes = {"ttype": (type(source), itk.Image[itk.UC, dimension])}
    mask = itk.otsu_threshold_image_filter(source, **to_bytes)
    cases = {
        "cast_image_filter": to_bytes,
        "rescale_intensity_image_filter": {**to_bytes, "output_minimum": 3, "output_maximum": 200},
        "intensity_windowing_image_filter": {**to_bytes, "window_minimum": 20, "window_maximum": 90},
        "mask_image_filter": {
            "ttype": (type(source), type(mask), type(source)),
            "mask_image": mask,
            "outside_value": 9,
        },
    }
    if dtype == "float32":
        cases["histogram_matching_image_filter"] = {
            "reference_image": itk.log_image_filter(source),
            "number_of_match_points": 5,
        }
    for name, options in cases.items():
        assert np.array_equal(getattr(itk, f"cuda_{name}")(source, **options), getattr(itk, name)(source, **options)), (
            name
        )

    ours, twin = (
        each.New(source, number_of_stream_divisions=3)
        for each in (itk.CudaStatisticsImageFilter, itk.StatisticsImageFilter)
    )
    ours.Update(), twin.Update()
    assert (ours.GetMinimum(), ours.GetMean(), ours.GetSigma()) == pytest.approx(
        (twin.GetMinimum(), twin.GetMean(), twin.GetSigma()), 1e-12
    )


def test_functions_take_keywords_numpy_and_xarray():
    a, mask = scan("uint8"), (scan(seed=1) > 50).astype("uint8")
    options = {"mask_image": mask, "mask_value": 1, "inside_value": 3}
    assert np.array_equal(
        itk.cuda_otsu_threshold_image_filter(a, **options), itk.otsu_threshold_image_filter(a, **options)
    )
    labelled = itk.xarray_from_image(image())
    found = itk.cuda_otsu_multiple_thresholds_image_filter(labelled, number_of_thresholds=2)
    assert isinstance(found, xr.DataArray)
    assert found.equals(itk.otsu_multiple_thresholds_image_filter(labelled, number_of_thresholds=2))
    assert np.array_equal(
        itk.cuda_binary_threshold_image_filter(a, lower_threshold=50),
        itk.binary_threshold_image_filter(a, lower_threshold=50),
    )
    np.testing.assert_allclose(itk.cuda_exp_image_filter(itk.cuda_log_image_filter(scan())), scan(), 1e-6)


def test_extrema_are_the_twins():
    ours = itk.CudaMinimumMaximumImageFilter.New(image(), number_of_stream_divisions=3)
    ours.Update()
    assert (ours.GetMinimum(), ours.GetMaximum()) == (np.min(image()), np.max(image()))


@pytest.mark.parametrize("components", [1, 3])
def test_a_histograms_size_can_be_a_keyword(components):
    source = itk.image_from_array(scan("uint8", (2, 20, 30, components)).squeeze(), is_vector=components > 1)
    twin = itk.ImageToHistogramFilter.New(source)
    twin.SetHistogramSize([8] * components)
    twin.SetHistogramBinMaximum([99.5] * components)
    twin.SetAutoMinimumMaximum(components > 1)
    twin.Update()
    options = {"histogram_bin_maximum": [99.5] * components, "auto_minimum_maximum": components > 1}
    assert counts(itk.cuda_image_to_histogram_filter(source, histogram_size=[8] * components, **options)) == counts(
        twin.GetOutput()
    )


def test_help_shows_the_twins_keywords_and_our_methods():
    assert inspect.signature(itk.cuda_otsu_threshold_image_filter) == inspect.signature(itk.otsu_threshold_image_filter)
    text = pydoc.render_doc(itk.CudaOtsuThresholdImageFilter.IF3IUC3, renderer=pydoc.plaintext)
    assert "SetNumberOfHistogramBins" in text
    assert "SetExecution" in text


def test_the_executor_can_be_chosen_and_read():
    otsu = itk.CudaOtsuThresholdImageFilter.New(image(), execution="host")
    otsu.Update()
    assert (otsu.GetExecution(), otsu.GetLastExecution()) == ("host", "host")
    assert itk.down_cast(otsu.GetOutput().GetSource()).GetLastExecution() == "host"
    assert type(otsu.Clone()) is type(otsu)
    with pytest.raises(ValueError, match="fast"):
        otsu.SetExecution("fast")


def test_observers_and_exceptions_work():
    otsu = itk.CudaOtsuThresholdImageFilter.New(image(), number_of_histogram_bins=0)
    progress = []
    otsu.AddObserver(itk.ProgressEvent(), lambda: progress.append(otsu.GetProgress()))
    with pytest.raises(RuntimeError, match="NumberOfHistogramBins"):
        otsu.Update()
    otsu.SetNumberOfHistogramBins(9)
    otsu.Update()
    assert progress[-1] == 1


def test_a_users_choice_of_calculator_is_used():
    calculator = itk.YenThresholdCalculator[itk.Histogram[itk.D], itk.F].New()
    ours = itk.CudaHistogramThresholdImageFilter.New(image())
    ours.SetCalculator(calculator)
    assert np.array_equal(pixels(ours), pixels(itk.YenThresholdImageFilter.New(image())))


def test_filters_stream_between_the_wheels_own():
    source = image()
    upstream = itk.AbsImageFilter.New(source)
    otsu = itk.CudaOtsuThresholdImageFilter.New(upstream, number_of_stream_divisions=3)
    streamer = itk.StreamingImageFilter.New(otsu, number_of_stream_divisions=2)
    assert np.array_equal(pixels(streamer), pixels(itk.OtsuThresholdImageFilter.New(source)))
    assert upstream.GetOutput().GetBufferedRegion().GetSize()[2] <= 2


@pytest.mark.usefixtures("itk_readers")
def test_a_real_scan_streams_from_the_wheels_reader(real_images):
    reader = itk.ImageFileReader.New(FileName=str(real_images / "head-t1.nii.gz"))
    otsu = itk.CudaOtsuThresholdImageFilter.New(reader, number_of_stream_divisions=2)
    assert np.count_nonzero(pixels(otsu)) == 816_899
    assert otsu.GetThreshold() == 46


def test_adjacent_filters_hand_over_the_device_buffer(gpu):
    log = itk.CudaLogImageFilter.New(image(), execution="gpu", release_data_flag=True)
    otsu = itk.CudaOtsuThresholdImageFilter.New(log, execution="gpu")
    ci.reset_transfer_counters()
    found = pixels(otsu)
    assert (ci.transfer_counters()["uploads"], ci.transfer_counters()["downloads"]) == (1, 1)
    assert np.array_equal(found, pixels(itk.OtsuThresholdImageFilter.New(log)))


def test_accelerate_itk_swaps_the_plain_names_until_it_is_undone():
    expected = pixels(itk.LiThresholdImageFilter.New(image()))
    with ci.accelerate_itk():
        swapped = itk.LiThresholdImageFilter.New(image())
    assert swapped.GetNameOfClass() == "CudaLiThresholdImageFilter"
    assert np.array_equal(pixels(swapped), expected)
    assert itk.LiThresholdImageFilter.New(image()).GetNameOfClass() == "LiThresholdImageFilter"


def test_accelerate_itk_works_before_itk_is_imported():
    code = """
import cudaintensity, numpy
cudaintensity.threshold(numpy.arange(9.0), "yen")
cudaintensity.accelerate_itk()
import itk
print(itk.ImageToHistogramFilter.IF3.New().GetNameOfClass())
cudaintensity.accelerate_itk(False)
print(itk.ImageToHistogramFilter.IF3.New().GetNameOfClass())
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["CudaImageToHistogramFilter", "ImageToHistogramFilter"]


@pytest.mark.parametrize("components", [3, 4])
def test_a_colour_image_counts_as_its_luminance(components):
    colours = scan("uint8", (17, 19, components))
    pixel = (itk.RGBPixel if components == 3 else itk.RGBAPixel)[itk.UC]
    source = itk.image_from_array(colours, ttype=itk.Image[pixel, 2])
    grey = (colours[..., :3] @ [2125, 7154, 721] // 10000).astype("uint8")
    assert ci.threshold(source) == ci.threshold(grey)
    assert np.array_equal(ci.segment(source), ci.segment(grey))
    assert ci.minmax(grey, mask=source) == ci.minmax(source) == ci.minmax(grey)


def test_no_warning_of_itks_calculators_is_printed(capfd):
    # On these pixels, ITK's own Li and Kittler-Illingworth both warn.
    a = np.full((3, 3, 9), 0.25, "float32")
    for name in ("li", "kittler_illingworth"):
        getattr(itk, f"cuda_{name}_threshold_image_filter")(a)
        assert ci.threshold(a, name.replace("_", ""), 16) == 0.25
    assert capfd.readouterr() == ("", "")
