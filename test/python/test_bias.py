"""Bias correction of arrays, and beside the itk wheel's N4, which is optimized and so takes larger images."""

import dask.array as da
import itk
import numpy as np
import pytest
import xarray as xr

import cudaintensity as ci

BRIEFLY = {"iterations": (4, 4)}


def phantom(shape, seed=0):
    """Two noisy tissues under a smooth field, their mask, and the field."""
    random = np.random.default_rng(seed)
    axes = np.meshgrid(*(np.linspace(-1, 1, size) for size in shape), indexing="ij")
    mask = sum(axis**2 for axis in axes) < 0.3 * len(shape) + 0.3
    field = np.exp(sum(0.12 * np.sin(1.3 * axis + random.uniform(-1, 1)) for axis in axes))
    tissues = np.where(mask, np.where(sum(np.sin(17 * axis) for axis in axes) > 0, 60, 90), 8)
    return ((tissues + random.uniform(-4, 4, shape)) * field).astype("float32"), mask, field


def run_filter(template, a, mask, iterations, threshold=0.001):
    """The image, and the level and the measure of each iteration."""
    image, selection = itk.image_from_array(a), itk.image_from_array(mask.astype("uint8"))
    n4 = template[type(image), type(selection), type(image)].New(image, mask_image=selection)
    n4.SetNumberOfFittingLevels(len(iterations))
    n4.SetMaximumNumberOfIterations(iterations)
    n4.SetConvergenceThreshold(threshold)
    seen = []
    n4.AddObserver(
        itk.IterationEvent(), lambda: seen.append((n4.GetCurrentLevel(), n4.GetCurrentConvergenceMeasurement()))
    )
    n4.Update()
    n4.RemoveAllObservers()
    return itk.array_from_image(n4.GetOutput()), *zip(*seen, strict=True)


def assert_as_itk(a, mask, iterations, threshold=0.001):
    expected, levels, measures = run_filter(itk.N4BiasFieldCorrectionImageFilter, a, mask, iterations, threshold)
    ours, our_levels, our_measures = run_filter(
        itk.CudaN4BiasFieldCorrectionImageFilter, a, mask, iterations, threshold
    )
    assert our_levels == levels
    np.testing.assert_allclose(our_measures, measures, rtol=0.005)
    np.testing.assert_allclose(ours[mask], expected[mask], rtol=1e-3)
    assert np.array_equal(ci.correct_bias(a, mask, iterations=iterations, convergence_threshold=threshold), ours)
    return ours, expected


@pytest.mark.parametrize(("seed", "shape"), [(0, (90, 70)), (1, (33, 150)), (2, (21, 30, 26)), (3, (9, 12, 10, 11))])
def test_a_known_field_is_recovered_as_well_as_itk_recovers_it(seed, shape):
    a, mask, field = phantom(shape, seed)
    ours, theirs = (np.log(a / each / field)[mask].std() for each in assert_as_itk(a, mask, [12, 12]))
    assert ours < 1.01 * theirs
    assert ours < 0.6 * np.log(field)[mask].std()


def test_the_measure_follows_itks_rounding_over_a_million_pixels():
    a, mask, _ = phantom((1200, 1250))
    settings = {"iterations": [1], "convergence_threshold": 0, "return_field": True}
    ratios = 1 / ci.correct_bias(a, mask, **settings)[1][mask].astype(float)
    (expected,), (ours,) = (
        run_filter(template, a, mask, [1])[2]
        for template in (itk.N4BiasFieldCorrectionImageFilter, itk.CudaN4BiasFieldCorrectionImageFilter)
    )
    assert expected != pytest.approx(ratios.std() / ratios.mean(), rel=0.05)
    assert ours == pytest.approx(expected, rel=0.002)


def test_a_real_head_gives_itks_image_and_iterations(real_images, itk_readers):
    a = itk.array_from_image(itk.imread(real_images / "head-t1.nii.gz", itk.F))[::2, ::2, ::2].copy()
    assert_as_itk(a, ci.segment(a), [50] * 4)


def test_the_default_mask_is_otsus_and_the_field_is_what_was_divided_out():
    a = phantom((40, 50))[0]
    corrected, field = ci.correct_bias(a, return_field=True)
    assert np.array_equal(corrected, ci.correct_bias(a, ci.segment(a)))
    assert np.array_equal(corrected, a / field)
    assert ci.correct_bias(a.astype("int16")).dtype == field.dtype == "float32"
    assert ci.correct_bias(a.astype("float64")).dtype == "float64"
    assert np.array_equal(ci.correct_bias(np.full((5, 6), 3, "uint8")), np.full((5, 6), 3))


def test_the_layout_changes_nothing_and_control_points_follow_the_axes():
    a, mask, _ = phantom((12, 40, 30))
    expected = ci.correct_bias(a, mask, **BRIEFLY)
    assert np.array_equal(ci.correct_bias(np.asfortranarray(a), mask[::-1].copy()[::-1], **BRIEFLY), expected)
    linear = {"spline_order": 1, "iterations": 3, "return_field": True}
    logs = np.log(ci.correct_bias(a, mask, control_points=(2, 6, 6), **linear)[1])
    assert abs(np.diff(logs, 2, 0)).max() < 1e-4 < abs(np.diff(logs, 2, 2)).max()
    reordered = ci.correct_bias(a, mask, (2, 0, 1), control_points=(6, 2, 6), **linear)[1]
    assert np.array_equal(np.log(reordered), logs)


def test_a_batch_is_its_items_and_a_blank_item_is_copied():
    a = np.stack([phantom((30, 40), 1)[0], np.full((30, 40), -2, "float32"), phantom((30, 40), 2)[0]], 1)
    corrected, field = ci.correct_bias(a, axis=(0, 2), return_field=True, **BRIEFLY)
    assert np.array_equal(corrected[:, 2], ci.correct_bias(a[:, 2], **BRIEFLY))
    assert np.array_equal(corrected[:, 1], a[:, 1])
    assert (field[:, 1] == 1).all()


def test_hidden_pixels_count_neither_for_otsu_nor_for_the_fit():
    a = phantom((40, 50))[0]
    a[:9] = 1000
    corrected = ci.correct_bias(np.ma.masked_equal(a, 1000))
    assert np.array_equal(corrected.mask, a == 1000)
    assert np.array_equal(corrected.data, ci.correct_bias(a, ci.segment(a, mask=a != 1000)))


@pytest.mark.parametrize("axis", [None, ("y", "x")])
def test_dask_and_xarray_give_the_result_in_memory_lazily(axis):
    a, mask, _ = phantom((6, 30, 40))
    labelled = xr.DataArray(da.from_array(a, (2, 11, 17)), dims=("z", "y", "x"))
    for selection in (None, mask[3]):
        expected = ci.correct_bias(a, selection, axis and (1, 2), return_field=True, **BRIEFLY)
        for lazy, right in zip(
            ci.correct_bias(labelled, selection, axis, return_field=True, **BRIEFLY), expected, strict=True
        ):
            assert isinstance(lazy.data, da.Array)
            assert (lazy.dims, lazy.dtype) == (labelled.dims, right.dtype)
            assert np.array_equal(lazy.compute(), right)


def test_gpu_arrays_stay_on_the_gpu(gpu):
    cupy = pytest.importorskip("cupy")
    a = phantom((20, 30, 40))[0]
    expected = ci.correct_bias(a[:, ::-1], return_field=True)
    ci.reset_transfer_counters()
    found = ci.correct_bias(cupy.asarray(a)[:, ::-1], return_field=True)
    assert not any(ci.transfer_counters().values())
    assert all(np.array_equal(ours.get(), right) for ours, right in zip(found, expected, strict=True))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"mask": np.zeros((8, 9))}, ValueError, "mask is empty"),
        ({"mask": np.ones((9, 8))}, ValueError, "shape"),
        ({"axis": 0}, ValueError, "2 to 4 dimensions"),
        ({"iterations": ()}, ValueError, "levels"),
        ({"iterations": (5, -1)}, ValueError, "negative"),
        ({"iterations": 2.5}, TypeError, "whole numbers"),
        ({"control_points": (4, 4, 4)}, ValueError, "2 axes"),
        ({"control_points": 10**12}, ValueError, "control points"),
        ({"bins": None}, TypeError, "bins"),
        ({"fwhm": -1}, ValueError, "width"),
    ],
)
def test_bad_arguments_are_refused_by_name(options, error, words):
    with pytest.raises(error, match=words):
        ci.correct_bias(phantom((8, 9))[0], **options)


@pytest.mark.parametrize("value", [0, -5, np.nan])
def test_an_image_with_nothing_to_fit_is_refused(value):
    with pytest.raises(ValueError, match="no positive, finite pixel"):
        ci.correct_bias(np.full((8, 9), value, "float32"))
