"""Statistics, percentiles and to_device, beside NumPy and exact fractions."""

import math
import statistics
from fractions import Fraction

import dask.array as da
import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hn
from samples import TYPES, results, scan

import cudaintensity as ci

AXES = [None, 0, (1, 2), (0, -1), (0, 1, 2)]


def finite_arrays(largest):
    def of(dtype):
        limits = {"min_value": -largest, "max_value": largest} if dtype.startswith("float") else {}
        return hn.arrays(dtype, st.integers(2, 60), elements=hn.from_dtype(np.dtype(dtype), **limits))

    return st.sampled_from(TYPES).flatmap(of)


@given(finite_arrays(2.0**120))
def test_the_mean_and_sigma_are_the_exact_ones_rounded(a):
    exact = [Fraction(value) for value in a.tolist()]
    found = ci.statistics(a)
    assert found[:3] == (a.size, a.min(), a.max())
    assert abs(found.mean - statistics.mean(exact)) <= math.ulp(found.mean)
    assert abs(found.sigma - statistics.stdev(exact)) <= math.ulp(found.sigma)


@given(finite_arrays(2.0**120), st.lists(st.floats(0, 100), max_size=5))
def test_percentiles_are_numpys_bit_for_bit(a, q):
    assert np.array_equal(ci.percentile(a, q), np.percentile(a.astype(float), q))


@pytest.mark.parametrize("axis", AXES)
def test_a_mask_an_axis_and_nan_are_as_in_numpy(axis):
    a, mask = scan(shape=(40, 6, 7)), scan(shape=(40, 1, 7), seed=1) > 40
    a[::7, 2] = np.nan
    kept = np.where(mask, a.astype(float), np.nan)
    for q in (37.5, [0, 12.3, 100]):
        assert np.array_equal(ci.percentile(a, q, mask, axis), np.nanpercentile(kept, q, axis))
    found = ci.statistics(a, mask, axis)
    expected = np.isfinite(kept).sum(axis), np.nanmin(kept, axis), np.nanmax(kept, axis), np.nanmean(kept, axis)
    assert np.allclose(found, (*expected, np.nanstd(kept, axis, ddof=1)), rtol=1e-13, atol=0)


@settings(max_examples=12)
@given(
    st.sampled_from(TYPES), st.sampled_from(AXES), st.tuples(st.integers(2, 4), st.integers(3, 6), st.integers(3, 7))
)
def test_any_chunking_gives_the_same_bits(dtype, axis, chunks):
    a, mask = scan(dtype, (4, 6, 7)), scan(shape=(4, 6, 7), seed=1) > 30
    mask[1] = False
    lazy = da.from_array(a, chunks)
    np.testing.assert_equal(ci.statistics(lazy, mask, axis), ci.statistics(a, mask, axis))
    for q in (50, [5, 95]):
        np.testing.assert_equal(ci.percentile(lazy, q, mask, axis), ci.percentile(a, q, mask, axis))


def test_chunks_of_unknown_size_are_counted():
    a = scan("int16").ravel()
    lazy = da.from_array(a, 3000)
    assert ci.percentile(lazy[lazy > 50], 30) == np.percentile(a[a > 50], 30)


def test_an_empty_item_has_nan_and_all_nan_is_no_error():
    a, mask = np.array([[1, 3], [5, 7]], "uint8"), np.array([[1], [0]], bool)
    np.testing.assert_equal(tuple(ci.statistics(a, mask, 1)), ([2, 0], [1, 255], [3, 0], [2, np.nan], [2**0.5, np.nan]))
    np.testing.assert_equal(ci.percentile(a, 50, mask, 1), [2, np.nan])
    np.testing.assert_equal(tuple(ci.statistics(np.full(3, np.nan))), (0, np.nan, np.nan, np.nan, np.nan))
    assert math.isnan(ci.percentile(np.full(3, np.nan), 50))


@pytest.mark.parametrize("wrap", [np.asarray, da.from_array])
def test_bad_input_names_its_cause(wrap):
    a = wrap(scan())
    for function in (ci.statistics, lambda array, mask=None: ci.percentile(array, 50, mask)):
        with pytest.raises(ValueError, match="selects no pixel"):
            function(a, np.zeros(a.shape, bool))
        with pytest.raises(ValueError, match="empty"):
            function(a[:0])
        with pytest.raises(ValueError, match=r"\(41, 30\), does not broadcast"):
            function(a, np.ones((41, 30), bool))
    for q in (-1, [50, 100.5], math.nan):
        with pytest.raises(ValueError, match="from 0 to 100"):
            ci.percentile(a, q)
    for q in ("50", None, 1j, 10**400, [[5]]):
        with pytest.raises(TypeError, match="q must be"):
            ci.percentile(a, q)


def test_xarray_keeps_its_names():
    a = xr.DataArray(scan(), {"t": np.arange(9) * 10}, ("t", "y", "x"))
    found = ci.percentile(a, [5, 95], axis=("y", "x"))
    assert found.sel(percentile=95, t=20) == ci.percentile(a[2], 95)
    assert ci.statistics(a, axis=("y", "x")).mean.sel(t=20) == ci.statistics(a[2]).mean


def test_a_broadcast_array_has_the_percentiles_of_its_copy():
    a = np.broadcast_to(scan().ravel(), (20, 9 * 30 * 41))
    assert ci.percentile(a, 70) == np.percentile(a.astype(float), 70)


def test_to_device_with_the_host_executor_is_the_array_itself(monkeypatch):
    monkeypatch.setenv("ITK_CUDA_EXECUTION", "host")
    a = scan()
    assert ci.to_device(a) is a
    for refused in ("x", a.astype(complex), np.ma.masked_greater(a, 50)):
        with pytest.raises(TypeError):
            ci.to_device(refused)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "float16", "float32", "float64"])
def test_to_device_uploads_once_and_a_chain_stays_there(gpu, dtype):
    a = scan(dtype)[:, ::-1, 1::2]
    ci.reset_transfer_counters()
    on_gpu = ci.to_device(a)
    found = ci.statistics(on_gpu, ci.segment(on_gpu, invert=True))
    assert (ci.transfer_counters()["uploads"], ci.transfer_counters()["downloads"]) == (1, 0)
    assert isinstance(on_gpu, ci.DeviceArray)
    assert ci.to_device(on_gpu) is on_gpu
    assert found == ci.statistics(a, ci.segment(a, invert=True))
    np.testing.assert_array_equal(np.asarray(on_gpu), a, strict=True)
    assert results(ci, on_gpu) == results(ci, a)


def test_to_device_takes_other_kinds_but_drops_no_mask(gpu):
    a = scan()
    for other in (xr.DataArray(a), da.from_array(a, 8), np.ma.MaskedArray(a)):
        assert np.array_equal(ci.to_device(other), a)
    for masked in (np.ma.masked_greater(a, 50), da.ma.masked_greater(da.from_array(a, 8), 50)):
        with pytest.raises(TypeError, match="no mask"):
            ci.to_device(masked)
