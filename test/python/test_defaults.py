"""Default thresholds on images that trip ITK's. The rules themselves are tested in test/recipes."""

import os
import signal
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from samples import TYPES
from skimage.filters import threshold_otsu

import cudaintensity as ci

RANDOM = np.random.default_rng(12)
#: A tenth of it is foreground.
A = np.concatenate((RANDOM.normal(300, 30, 900_000), RANDOM.normal(900, 100, 100_000)))
COUNTS = np.concatenate((RANDOM.poisson(3, 900_000), RANDOM.poisson(30, 100_000)))
TENTH = pytest.approx(0.1, abs=0.002)


@pytest.mark.parametrize("bins", [None, 256])
@pytest.mark.parametrize(
    ("method", "scale"),
    [("huang", lambda a: a / 4095), ("li", lambda a: (a - a.min()) / np.ptp(a)), ("otsu", lambda a: a * 1e-11)],
)
def test_small_pixels_are_split_as_large_ones_are(method, scale, bins):
    assert ci.segment(scale(A), method, bins).mean() == TENTH


@pytest.mark.parametrize("stray", [1e6, 1e30, np.finfo("float32").min])
def test_one_stray_float_is_set_aside(stray):
    a = np.append(A, stray).astype("float32")
    assert ci.segment(a).mean() == TENTH
    assert ci.threshold(a, return_outliers=True) == (ci.threshold(a[:-1]), 1)


@pytest.mark.parametrize("options", [{"method": "yen"}, {"method": "isodata"}, {"classes": 2}, {"classes": 3}])
def test_one_hot_pixel_changes_no_other(options):
    a = np.append(A, 65535).astype("uint16")
    assert np.array_equal(ci.segment(a, **options)[:-1], ci.segment(a[:-1], **options))


@pytest.mark.parametrize("method", ["isodata", "intermodes"])
@pytest.mark.parametrize("stray", [-1000, 3000])
def test_a_stray_pixel_that_is_too_near_to_be_set_aside_is_still_no_class(method, stray):
    assert ci.segment(np.append(A, stray), method).mean() == TENTH


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int32", "float32"])
def test_triangle_splits_counts_in_any_type(dtype):
    assert ci.segment(COUNTS.astype(dtype), "triangle").mean() == TENTH


@pytest.mark.parametrize("bins", [None, 256])
def test_two_values_on_which_itk_never_ends_get_their_one_split(bins):
    assert ci.segment(np.array([1, 2], "uint8"), "li", bins).tolist() == [False, True]
    a = np.repeat(np.array([1000, -1000], "int16"), [127, 873])
    assert np.array_equal(ci.segment(a, "kittlerillingworth", bins), a > 0)


@given(st.sampled_from(ci.METHODS), st.sampled_from(["bool", *TYPES]), st.integers(1, 999), st.data())
def test_any_two_values_get_their_one_split(method, dtype, highs, data):
    finite = hnp.from_dtype(np.dtype(dtype), allow_nan=False, allow_infinity=False)
    values = np.sort(data.draw(hnp.arrays(dtype, 2, elements=finite, unique=True)))
    a = values.repeat([1000 - highs, highs])
    assert np.array_equal(ci.segment(a, method), a == values[1])


@pytest.mark.parametrize("method", ci.METHODS)
def test_a_flat_frame_has_an_empty_mask(method):
    for value in (0, 7, 255):
        assert not ci.segment(np.full((9, 9), value, "uint8"), method).any()


@pytest.mark.parametrize("bins", [None, 256])
def test_sixteen_classes_far_from_zero_are_those_near_it(bins):
    near = np.random.default_rng(1).normal(0, 1, 100_000)
    found = ci.threshold(near + 1e5, bins=bins, classes=16) - 1e5
    assert found == pytest.approx(ci.threshold(near, bins=bins, classes=16), abs=0.1)


def test_isodata_takes_200000_bins():
    assert ci.segment(A, "isodata", 200_000).mean() == TENTH


@pytest.mark.parametrize("dtype", ["uint16", "int32", "float32"])
def test_otsu_keeps_scikit_images_value_unless_that_splits_off_outliers_alone(dtype):
    a = np.append(A, 65535).astype("uint16")
    assert ci.threshold(a.astype(dtype), return_outliers=True) == (threshold_otsu(a), 0)
    small = a[::1000]
    assert (small > threshold_otsu(small)).sum() == 1
    assert ci.threshold(small.astype(dtype), return_outliers=True) == (threshold_otsu(small[:-1]), 1)


def test_ctrl_c_stops_a_calculator():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts by ignoring it.
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        ci.threshold(A[::10], "intermodes", 2**23)
