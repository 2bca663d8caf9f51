"""Smoothing, morphology and labels of arrays, beside SciPy, scikit-image and ITK; and of Dask arrays, beside those."""

import dask.array as da
import itk
import numpy as np
import pytest
import xarray as xr
import zarr
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import ndimage
from skimage.measure import regionprops

import cudaintensity as ci

MORPHOLOGY = {
    ci.dilate: "binary_dilate_image_filter",
    ci.erode: "binary_erode_image_filter",
    ci.opening: "binary_morphological_opening_image_filter",
    ci.closing: "binary_morphological_closing_image_filter",
}


@st.composite
def noise(draw, least=1, most=4):
    """From 0 to 1, in C or Fortran order."""
    rank = draw(st.integers(least, most))
    shape = [draw(st.integers(1, (70, 40, 12, 6)[rank - 1])) for _ in range(rank)]
    pixels = np.random.default_rng(draw(st.integers(0, 99))).random(shape, "float32")
    return np.asfortranarray(pixels) if draw(st.booleans()) else pixels


densities = st.sampled_from([0, 0.05, 0.3, 0.5, 0.7, 0.9, 1])


def radii(data, array, most):
    return [data.draw(st.integers(0, most)) for _ in array.shape]


def cut(data, array):
    """In uneven chunks, of which some may be empty."""
    ends = [
        sorted([0, size, *data.draw(st.lists(st.integers(0, size), max_size=5 - array.ndim))]) for size in array.shape
    ]
    return da.from_array(array, tuple(tuple(np.diff(own).tolist()) for own in ends))


def same(found, expected):
    return found.dtype == expected.dtype and np.array_equal(found, expected, equal_nan=True)


def ranked(mask, fully):
    labels, _ = ndimage.label(mask, ndimage.generate_binary_structure(mask.ndim, mask.ndim if fully else 1))
    _, firsts, sizes = (each[0 if labels.all() else 1 :] for each in np.unique(labels, True, return_counts=True))
    ranks = np.zeros(len(sizes) + 1, "int32")
    ranks[1 + np.lexsort((firsts, -sizes))] = np.arange(1, len(sizes) + 1)
    return ranks[labels]


@given(noise(), st.sampled_from(["bool", "int8", "uint16", "int32", "uint32", "float32", "float64"]), st.data())
def test_the_median_is_scipys(pixels, dtype, data):
    array = (pixels > 0.5 if dtype == "bool" else 200 * pixels - 100).astype("int64").astype(dtype)
    radius = radii(data, array, 2 if array.ndim < 4 else 1)
    assert same(ci.median(array, radius), ndimage.median_filter(array, [2 * r + 1 for r in radius], mode="nearest"))


@given(noise(), st.sampled_from(["uint8", "float32", "float64"]), st.data())
def test_the_gaussian_is_scipys(pixels, dtype, data):
    array, sigma = (255 * pixels).astype(dtype), 1.7 * np.array(radii(data, pixels, 6))
    spacing = 0.5 + np.array(radii(data, pixels, 3))
    result = "float64" if dtype == "float64" else "float32"
    found = ci.gaussian(array, sigma, spacing)
    assert found.dtype == result
    expected = ndimage.gaussian_filter(array, sigma / spacing, output=result, mode="nearest")
    np.testing.assert_allclose(found, expected, rtol=1e-13 if dtype == "float64" else 5e-7)


@pytest.mark.parametrize("function", MORPHOLOGY)
@settings(max_examples=40)
@given(noise(2, 3), densities, st.data())
def test_morphology_is_itks_with_a_ball(function, pixels, density, data):
    mask, radius = pixels < density, radii(data, pixels, 4)
    ball = itk.FlatStructuringElement[mask.ndim].Ball(radius[::-1])
    assume(max(mask.shape) < mask.size)  # ITK would take a single row for one in Fortran order.
    image = itk.image_from_array(np.ascontiguousarray(mask, "uint8"))
    expected = np.asarray(getattr(itk, MORPHOLOGY[function])(image, kernel=ball, foreground_value=1)) == 1
    assert same(function(mask, radius), expected)
    assert same(function(np.where(mask, pixels - 2, -0.0), radius), expected)


@given(noise(), densities, st.booleans())
def test_holes_are_scipys(pixels, density, fully):
    structure = ndimage.generate_binary_structure(pixels.ndim, pixels.ndim if fully else 1)
    assert same(ci.fill_holes(pixels < density, fully), ndimage.binary_fill_holes(pixels < density, structure))


@given(noise(), densities, st.booleans(), st.integers(0, 4), st.none() | st.integers(0, 5))
def test_labels_are_scipys_components_by_size(pixels, density, fully, min_size, largest):
    expected = ranked(pixels < density, fully)
    expected[np.bincount(expected.ravel())[expected] < min_size] = 0
    expected[expected > (np.inf if largest is None else largest)] = 0
    assert same(ci.label(pixels < density, fully, min_size, largest), expected)


@settings(max_examples=40)
@given(noise(2, 3), densities, st.data())
def test_the_table_is_scikit_images(pixels, density, data):
    labels, spacing = ci.label(pixels < density) * 1000, 0.5 + np.array(radii(data, pixels, 3))
    table = ci.measure(labels, pixels, spacing)
    regions = regionprops(labels, pixels.astype(float), spacing=spacing)
    assert table["label"].tolist() == [region.label for region in regions]
    for row, region in enumerate(regions):
        values = pixels[labels == region.label].astype(float)
        expected = [region.label, values.size, region.area, *region.centroid]
        expected += [end for part in region.slice for end in (part.start, part.stop)]
        expected += [values.min(), values.max(), values.mean(), values.std(ddof=1) if values.size > 1 else np.nan]
        np.testing.assert_allclose([column[row] for column in table.values()], expected, rtol=1e-12)


def test_the_table_has_its_columns_and_takes_any_labels():
    labels = np.array([[2**63 + 5, 0, 7], [2**63 + 5, 0, 0]], "uint64")
    table = ci.measure(labels)
    names = ["label", "count", "volume", "centroid_0", "centroid_1", "start_0", "stop_0", "start_1", "stop_1"]
    assert list(table) == names
    assert same(table["label"], np.array([7, 2**63 + 5], "uint64"))
    assert ci.measure(labels > 0)["count"].tolist() == [3]
    assert ci.measure(np.array([-3, 0, 4]), np.array([1, 2, 3], "float16"))["mean"].tolist() == [1, 3]
    assert [column.size for column in ci.measure(0 * labels, labels).values()] == [0] * 13


@settings(max_examples=30)
@given(noise(), densities, st.data())
def test_stencils_of_dask_arrays_are_those_in_memory(pixels, density, data):
    lazy, radius = cut(data, pixels), radii(data, pixels, 2)
    assert same(ci.median(lazy, radius).compute(), ci.median(pixels, radius))
    assert same(ci.gaussian(lazy, radius).compute(), ci.gaussian(pixels, radius))
    for function in MORPHOLOGY:
        assert same(function(cut(data, pixels < density), radius).compute(), function(pixels < density, radius))


@settings(max_examples=60)
@given(noise(), densities, st.booleans(), st.integers(0, 3), st.data())
def test_labels_and_tables_of_dask_arrays_are_those_in_memory(pixels, density, fully, min_size, data):
    mask = pixels < density
    lazy = cut(data, mask)
    assert same(ci.fill_holes(lazy, fully).compute(), ci.fill_holes(mask, fully))
    labels, expected = ci.label(lazy, fully, min_size), ci.label(mask, fully, min_size)
    assert same(labels.compute(), expected)
    table = ci.measure(labels, cut(data, pixels))
    assert all(same(table[name], column) for name, column in ci.measure(expected, pixels).items())


def test_dask_labels_are_lazy_and_are_stitched_once():
    reads = []

    def read(chunk):
        reads.append(chunk.size)
        return chunk

    mask = np.random.default_rng(0).random((40, 30)) < 0.5
    labels = ci.label(da.from_array(mask, 10).map_blocks(read, meta=mask[:0, :0]))
    assert not reads
    assert same(labels[:10, :10].compute(), ci.label(mask)[:10, :10])
    assert same(labels[30:, :10].compute(), ci.label(mask)[30:, :10])
    assert sum(reads) == mask.size + 200


def test_other_kinds_of_array_give_their_own_kind():
    pixels = np.random.default_rng(0).random((20, 30), "float32")
    expected = ci.label(pixels > 0.5)
    labelled = ci.label(xr.DataArray(pixels, dims=("y", "x")) > 0.5)
    assert labelled.dims == ("y", "x")
    assert same(labelled.data, expected)
    table = ci.measure(labelled, xr.DataArray(pixels.T, dims=("x", "y")))
    assert same(table["mean"], ci.measure(expected, pixels)["mean"])
    assert same(ci.label(zarr.array(pixels > 0.5, chunks=(7, 9))), expected)
    assert same(ci.measure(expected, zarr.array(pixels, chunks=(7, 9)))["mean"], table["mean"])
    assert ci.label(np.zeros((0, 3))).shape == ci.median(np.zeros((0, 3))).shape == (0, 3)
    assert ci.closing(da.zeros((0, 3))).compute().shape == ci.label(da.zeros((0, 3), chunks=1)).compute().shape


def test_an_itk_image_brings_its_spacing():
    pixels = np.random.default_rng(0).random((20, 30), "float32")
    image = itk.image_from_array(pixels)
    image.SetSpacing([0.5, 2])
    assert same(ci.gaussian(image, 3), ci.gaussian(pixels, [1.5, 6]))
    assert ci.measure(np.ones((20, 30), bool), image)["centroid_0"] == 19


def test_what_a_masked_array_hides_is_background_and_cannot_be_smoothed():
    array = np.ma.MaskedArray([1, 5, 1, 3], [False, True, False, False])
    assert ci.label(array).tolist() == [2, 0, 1, 1]
    assert ci.measure(np.ones(4, int), array)["maximum"] == 3
    with pytest.raises(TypeError, match="masked array"):
        ci.median(array)


@pytest.mark.parametrize("kind", [np.asarray, lambda array: da.from_array(array, 2)])
@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda a: ci.gaussian(a, -1), "sigma must be finite and not negative"),
        (lambda a: ci.gaussian(a, np.nan), "sigma must be finite"),
        (lambda a: ci.gaussian(a, 1e12), "limit"),
        (lambda a: ci.gaussian(a, 1, 0), "spacing must be finite and positive"),
        (lambda a: ci.gaussian(a, [1, 2, 3]), "3 numbers, but the array has 2 axes"),
        (lambda a: ci.gaussian(a, "1"), "sigma must be a number"),
        (lambda a: ci.median(a, 1.5), "whole numbers"),
        (lambda a: ci.median(a, 10**5), "too large"),
        (lambda a: ci.dilate(a, -1), "negative"),
        (lambda a: ci.closing(a, 10**12), "too large"),
        (lambda a: ci.label(a, min_size=-1), "min_size cannot be negative"),
        (lambda a: ci.label(a, largest=1.0), "largest must be a whole number"),
        (lambda a: ci.label(a[None, None, None]), "1 to 4 dimensions"),
        (lambda a: ci.measure(a), "bools or integers, not float64"),
        (lambda a: ci.measure(a > 0, a[:1]), "shape"),
    ],
)
def test_bad_arguments_are_named_at_once(kind, call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call(kind(np.ones((4, 5))))


@pytest.mark.usefixtures("gpu")
def test_a_chain_stays_on_the_gpu():
    def job(array):
        labels = ci.label(ci.fill_holes(ci.closing(ci.segment(ci.gaussian(ci.median(array), 1)))), min_size=5)
        return labels, ci.measure(labels, array)

    pixels = np.random.default_rng(0).random((30, 70, 90), "float32")
    expected, table = job(pixels)
    ci.reset_transfer_counters()
    labels, found = job(ci.to_device(pixels))
    assert (ci.transfer_counters()["uploads"], ci.transfer_counters()["downloads"]) == (1, 0)
    assert same(np.asarray(labels), expected)
    assert all(same(found[name], column) for name, column in table.items())
