"""Default thresholds on images that trip ITK's. The rules themselves are tested in test/recipes."""

import os
import signal
import threading

import numpy as np
import pytest
import skimage.data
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


SIDE = (512, 512)
NOISES = {
    "Gaussian": lambda r: r.normal(100, 5, SIDE).round(),
    "clipped below": lambda r: r.normal(0, 3, SIDE).clip(0).round(),
    "mostly clipped": lambda r: r.normal(-10, 20, SIDE).clip(0).round(),
    "clipped above": lambda r: r.normal(250, 3, SIDE).clip(0, 255).round(),
    "dim counts": lambda r: r.poisson(0.3, SIDE),
    "gain 0.9": lambda r: (r.poisson(20, SIDE) * 0.9).round(),
    "gain 1.1": lambda r: (r.poisson(20, SIDE) * 1.1).round(),
    "gain 1.7": lambda r: (r.poisson(20, SIDE) * 1.7).round(),
    "chi-squared": lambda r: r.normal(0, 1, SIDE) ** 2,
    "EMCCD": lambda r: (r.gamma(r.poisson(0.5, SIDE), 30) + r.normal(100, 5, SIDE)).round(),
    "Laplace": lambda r: r.laplace(100, 5, SIDE),
    "Student": lambda r: r.standard_t(5, SIDE),
    "uniform": lambda r: r.random(SIDE),
}


@pytest.mark.parametrize("noise", NOISES)
def test_three_bright_pixels_are_the_foreground_of_any_noise(noise):
    a = NOISES[noise](np.random.default_rng(0)).astype("float32")
    a[0, :3] = 60000
    assert [ci.segment(a, method).sum() for method in ci.METHODS] == [3] * 12


def test_three_faint_pixels_are_the_foreground_of_noise_in_any_unit():
    a = NOISES["Gaussian"](np.random.default_rng(0))
    a[0, :3] = 1000
    assert ci.segment(a.astype("uint16")).sum() == ci.segment(a * 0.1).sum() == 3


@pytest.mark.parametrize(
    ("background", "value"),
    [
        (lambda r, _: 1 / (1 + np.exp(r.normal(9, 1, SIDE))), 0.95),
        (lambda r, x: (100 + 100 * np.exp(-2 * (x**2 + x.T**2)) + r.normal(0, 4, SIDE)).astype("uint16"), 8000),
        (lambda r, x: (r.normal(200, 4, SIDE) * (x > -0.985)).astype("uint16"), 8000),
        (lambda r, _: r.normal(0, 1e-9, SIDE), 1),
    ],
    ids=["probabilities", "uneven lighting", "blank columns", "round-off"],
)
def test_a_small_object_on_an_untidy_background_is_no_outlier(background, value):
    a = background(np.random.default_rng(0), np.linspace(-1, 1, 512)[None])
    a[100:110, 100:120] = value
    assert ci.segment(a).sum() == 200


@pytest.mark.parametrize("name", ["camera", "coins", "page", "text"])
def test_five_hot_pixels_in_a_photograph_are_set_aside(name):
    a = getattr(skimage.data, name)().ravel().astype("float32")
    assert ci.threshold(np.append(a, [1e6] * 5), return_outliers=True) == (threshold_otsu(a.astype("uint8")), 5)


def test_a_dead_pixel_on_noise_is_never_the_whole_of_the_lower_class():
    a = np.random.default_rng(0).normal(100, 5, 10_000).round().astype("int16")
    a[0] = -32768
    assert ci.threshold(a, return_outliers=True) == (ci.threshold(a[1:]), 1)
    a[1] = 3000
    assert ci.segment(a).sum() == 1


@pytest.mark.parametrize("method", ["maximumentropy", "moments", "renyientropy", "yen"])
@pytest.mark.parametrize(("count", "low", "high"), [(10, 3000, 8000), (30, 1500, 4095), (500, 3000, 8000)])
def test_scattered_hot_pixels_do_not_choose_the_threshold(method, count, low, high):
    a = np.append(A, np.linspace(low, high, count)).astype("uint16")
    assert ci.segment(a, method).mean() == pytest.approx(0.1, abs=0.01)


def test_classes_tell_close_values_apart_when_there_are_no_others():
    assert ci.segment(np.array([0, 10, 20, 65535], "uint16"), classes=4).tolist() == [0, 1, 2, 3]
    assert ci.segment(np.array([0.1, 0.1, 0.2, 100.3]), classes=5).tolist() == [0, 0, 1, 2]


def test_with_bins_a_method_that_gives_up_stops_a_batch_only_if_the_item_has_content():
    items = np.stack([A[::1000], np.arange(1000) == 0, np.arange(1000) % 2])
    assert np.isnan(ci.threshold(items[:2], "kittlerillingworth", 256, axis=1)).tolist() == [False, True]
    with pytest.raises(ValueError, match="two modes"):
        ci.threshold(items, "intermodes", 2, axis=1)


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
