"""The array functions on the host's memory."""

import math
import os
import signal
import subprocess
import sys
import threading

import ml_dtypes
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from samples import TYPES, OnlyDlpack, results, scan
from skimage.filters import threshold_otsu

import cudaintensity as ci


@given(hnp.arrays(st.sampled_from(["uint8", "int8", "uint16", "int16"]), st.integers(1, 300)))
def test_otsu_equals_scikit_images_on_8_and_16_bits(a):
    assert ci.threshold(a) == threshold_otsu(a)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint16"])
def test_otsu_equals_scikit_images_past_the_precision_of_float32_counts(dtype):
    a = np.tile((scan(shape=200_003) * (2 if dtype == "uint8" else 200)).astype(dtype), 100)
    assert ci.threshold(a) == threshold_otsu(a)


def test_a_hot_pixel_does_not_move_otsu_far():
    a = scan("uint16", 10**7)
    before = ci.threshold(a)
    a[0] = 65535
    assert abs(ci.threshold(a) - before) < 10


def test_wide_integers_get_exact_thresholds_and_extrema():
    a = np.array([0, 1, 8, 9], "uint64") + np.uint64(2**64 - 10)
    assert ci.threshold(a) == 2**64 - 9
    assert ci.minmax(a) == (2**64 - 10, 2**64 - 1)
    assert ci.segment(a).tolist() == [False, False, True, True]


@pytest.mark.parametrize("dtype", TYPES)
def test_results_agree_with_numpy(dtype):
    a = scan(dtype)
    counts, edges = ci.histogram(a, 23, (10, 100))
    assert (counts.dtype, edges.dtype) == (np.int64, np.float64)
    assert np.array_equal(counts, np.histogram(a.astype(float), edges)[0])
    assert np.array_equal(ci.segment(a), a > ci.threshold(a))
    assert ci.minmax(a) == (a.min(), a.max())
    logs = ci.log(a)
    assert logs.dtype == ("float64" if dtype == "float64" else "float32")
    np.testing.assert_array_max_ulp(logs, np.log(a.astype(float)).astype(logs.dtype), 1)


@given(st.sampled_from(TYPES), hnp.array_shapes(min_dims=0, max_dims=5, max_side=6), st.data())
def test_any_view_gives_the_results_of_a_clean_copy(dtype, shape, data):
    whole = np.asarray(scan(dtype, shape))
    if data.draw(st.booleans()):
        whole = whole.astype(whole.dtype.newbyteorder())
    if data.draw(st.booleans()):
        whole = np.frombuffer(b"\0" + whole.tobytes(), whole.dtype, offset=1).reshape(shape)
    steps = tuple(slice(None, None, data.draw(st.sampled_from([1, -1, 2, -3]))) for _ in shape)
    view = whole[(*steps, ...)].transpose(data.draw(st.permutations(range(len(shape)))))
    if data.draw(st.booleans()):
        view = np.broadcast_to(view, (2, *view.shape))
    clean = view.astype(dtype, order="C")
    assert results(ci, view) == results(ci, clean)
    mask = np.asarray(clean >= clean.flat[0])
    assert results(ci, view, mask=np.asarray(mask, "float32", order="F")) == results(ci, clean, mask=mask)


@given(st.sets(st.integers(0, 2), max_size=2), st.permutations(range(3)))
def test_axis_gives_each_item_its_own_threshold(pooled, order):
    a = scan("int16", (3, 4, 5)).transpose(order)
    items = np.moveaxis(a, sorted(pooled), range(-len(pooled), 0))
    expected = [ci.threshold(items[(*i, ...)]) for i in np.ndindex(items.shape[: 3 - len(pooled)])]
    found = ci.threshold(a, axis=tuple(pooled))
    assert found.dtype == a.dtype
    assert found.ravel().tolist() == expected
    assert np.array_equal(ci.segment(a, axis=tuple(pooled)), a > np.expand_dims(found, tuple(pooled)))


def test_a_memory_mapped_file_is_read_in_place(tmp_path):
    np.save(tmp_path / "a.npy", scan())
    assert results(ci, np.load(tmp_path / "a.npy", mmap_mode="r")) == results(ci, scan())


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_every_16_bit_float_is_widened_exactly(dtype):
    a = np.arange(65536, dtype="uint16").view(dtype)
    with np.errstate(invalid="ignore"):
        assert results(ci, a) == results(ci, a.astype("float32"))


def test_bools_count_as_zero_and_one():
    a = scan() > 60
    assert results(ci, a, range=(0, 1)) == results(ci, a.astype("uint8"), range=(0, 1))
    assert np.array_equal(ci.histogram(a)[0], ci.histogram(a.astype("uint8"))[0])
    assert ci.minmax(a) == (0, 1)
    assert np.array_equal(ci.log(a), ci.log(a.astype("uint8")))
    assert np.array_equal(ci.segment(a, bins=2), a)


def test_false_and_true_fill_the_first_two_bins():
    a = np.arange(100) >= 70
    assert [ci.histogram(a, bins)[0].tolist() for bins in (1, 2, 3)] == [[100], [70, 30], [70, 30, 0]]


def test_a_masked_arrays_mask_is_honoured_beside_another():
    a, hidden, chosen = scan(), scan(seed=1) > 80, scan(seed=2) > 25
    masked = np.ma.MaskedArray(np.where(hidden, 1e9, a).astype("float32"), hidden)
    assert ci.threshold(masked) == ci.threshold(a[~hidden])
    assert ci.threshold(masked, mask=chosen) == ci.threshold(a[~hidden & chosen])
    assert ci.threshold(a, mask=np.ma.MaskedArray(chosen, hidden)) == ci.threshold(a[~hidden & chosen])
    assert ci.minmax(masked) == ci.minmax(a[~hidden])
    assert np.array_equal(ci.log(masked).mask, hidden)
    assert not ci.segment(masked).data[hidden].any()


def test_an_xarray_keeps_its_labels_and_aligns_its_mask():
    a = xr.DataArray(scan(shape=(20, 20)), dims=("y", "x"), coords={"x": np.arange(20) * 0.5})
    mask = a > 25
    found = ci.segment(a, mask=mask.T)
    assert found.identical(a.copy(data=ci.segment(a.data, mask=mask.data)))


def test_an_xarrays_mask_is_aligned_by_its_coordinates_and_broadcast_by_name():
    a = xr.DataArray(scan(shape=(3, 20, 20)), dims=("t", "y", "x"), coords={"x": np.arange(20) * 0.5})
    wider = xr.DataArray(np.arange(30) % 3 > 0, coords={"x": np.arange(29, -1, -1) * 0.5})
    assert np.array_equal(ci.segment(a, mask=wider), ci.segment(a.data, mask=wider.data[::-1][:20]))
    frames = xr.DataArray([True, False, True], dims="t")
    assert ci.minmax(a, mask=frames) == ci.minmax(a.data[::2])
    for mask, words in ((wider[:20], "x = 0.0"), (frames.rename(t="z"), "z"), (wider[[0, 0]], "repeat")):
        with pytest.raises(ValueError, match=words):
            ci.threshold(a, mask=mask)


def test_an_xarrays_dimensions_are_pooled_by_name_and_label_the_results():
    a = xr.DataArray(scan(), dims=("t", "y", "x"), coords={"t": np.arange(9) * 2, "x": np.arange(41)})
    found = ci.threshold(a, axis=("y", "x"))
    assert found.identical(xr.DataArray(ci.threshold(a.data, axis=(1, 2)), coords={"t": a.t}))
    assert ci.segment(a, axis=("y", "x")).identical(a > found)
    assert ci.minmax(a, axis="t")[1].identical(a.max("t"))
    assert ci.threshold(a, axis=("y", "x"), classes=3).dims == ("t", "threshold")
    assert [part.dims for part in ci.histogram(a, axis=("y", "x"))] == [("t", "bin"), ("t", "edge")]
    with pytest.raises(ValueError, match="t, y, x"):
        ci.threshold(a, axis="z")


@given(st.sampled_from([(41,), (30, 1), (9, 1, 41), ()]), st.sampled_from(["bool", "float32"]))
def test_a_mask_broadcasts(shape, dtype):
    mask = np.asarray(scan(shape=shape, seed=1) > 20, dtype)
    assert results(ci, scan(), mask=mask) == results(ci, scan(), mask=np.broadcast_to(mask, (9, 30, 41)).copy())


def test_classes_are_labels_between_the_thresholds():
    a = scan()
    for options in ({}, {"bins": 64}):
        thresholds = ci.threshold(a, classes=4, **options)
        labels = ci.segment(a, classes=4, **options)
        assert (thresholds.shape, labels.dtype) == ((3,), np.uint8)
        assert np.array_equal(labels, np.digitize(a, thresholds, right=True))
    assert np.array_equal(ci.threshold(a, classes=4, axis=(1, 2))[5], ci.threshold(a[5], classes=4))


def test_invert_marks_the_dark_pixels_but_never_nan_or_those_outside_the_mask():
    a = np.array([np.nan, 0, 1, 1, 9, 10])
    assert ci.segment(a, invert=True, mask=np.arange(6) != 3).tolist() == [False, True, True, False, False, False]


def test_histogram_and_minmax_take_an_axis_and_a_mask():
    a, mask = scan("int16"), scan(seed=1) > 40
    least, greatest = ci.minmax(a, mask, (0, 2))
    assert least.dtype == a.dtype
    assert np.array_equal(least, a.min((0, 2), where=mask, initial=999))
    assert np.array_equal(greatest, a.max((0, 2), where=mask, initial=0))
    assert ci.minmax(a, mask) == ci.minmax(a, mask, (0, 1, 2)) == (least.min(), greatest.max())
    counts, edges = ci.histogram(a, 7, mask=mask, axis=2)
    assert (counts.shape, edges.shape) == ((9, 30, 7), (9, 30, 8))
    assert all(map(np.array_equal, (counts[3, 4], edges[3, 4]), ci.histogram(a[3, 4], 7, mask=mask[3, 4])))
    assert ci.histogram(a[:0], 7, axis=2)[0].shape == (0, 30, 7)


@pytest.mark.parametrize("method", ci.METHODS)
def test_an_item_with_nothing_in_it_stops_no_batch(method):
    a = scan(shape=(4, 500))
    a[1], a[2], a[3] = np.nan, 900, 50
    options = {"method": method, "range": (0, 200), "axis": 1}
    assert np.array_equal(ci.threshold(a, **options), [ci.threshold(a[0], method), np.nan, np.nan, 50], equal_nan=True)
    assert ci.segment(a, **options).any(1).tolist() == [True, False, False, False]
    assert not ci.segment(a, bins=32, **options)[1:3].any()


def test_an_empty_item_of_integers_has_no_pixel_above_its_threshold_or_between_its_extrema():
    a, mask = scan("int16", (2, 50)), np.array([[0], [1]])
    assert ci.threshold(a, mask=mask, axis=1).tolist() == [32767, ci.threshold(a[1])]
    assert [part[0] for part in ci.minmax(a, mask, 1)] == [32767, -32768]
    assert np.isnan(ci.threshold(a, mask=mask, axis=1, classes=3)[0]).all()


def test_dlpack_alone_is_enough():
    a = scan()[:, ::2].T
    assert results(ci, OnlyDlpack(a)) == results(ci, a)


def test_nan_and_infinities_choose_nothing():
    a = np.array([np.nan, -np.inf, 0, 1, 9, 10, np.inf])
    assert ci.segment(a).tolist() == [False, False, False, False, True, True, True]
    assert ci.histogram(a, 2)[0].tolist() == [2, 2]
    assert ci.minmax(a) == (-math.inf, math.inf)
    assert all(map(math.isnan, ci.minmax(a[:1])))


def test_a_range_chooses_the_pixels_that_count_but_all_are_segmented():
    a = np.array([-3000] * 50 + [0, 1, 8, 9, 500], "int16")
    assert ci.threshold(a, range=(-100, 100)) == 1
    assert ci.segment(a, range=(-100, 100)).sum() == 3


def test_an_item_that_its_mask_leaves_empty_is_all_false():
    a = scan(shape=(2, 50))
    mask = np.array([[0], [1]]).repeat(50, 1)
    assert ci.segment(a, mask=mask, axis=1).tolist() == [[False] * 50, ci.segment(a[1]).tolist()]


class BadPointer:
    __cuda_array_interface__ = {"version": 3, "data": (4096, False), "shape": (9,), "typestr": "<f4"}  # noqa: RUF012


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: ci.threshold("scan.nii"), TypeError, "str"),
        (lambda: ci.threshold(scan("complex64")), TypeError, "complex64"),
        (lambda: ci.log(scan(object)), TypeError, "object"),
        (lambda: ci.minmax(scan("longdouble")), TypeError, "float128"),
        (lambda: ci.minmax(np.empty((3, 0))), ValueError, "empty"),
        (lambda: ci.threshold(np.empty(0)), ValueError, "empty"),
        (lambda: ci.threshold(np.full(3, np.nan)), ValueError, "NaN"),
        (lambda: ci.threshold(scan(), "best"), ValueError, "best.*triangle"),
        (lambda: ci.threshold(scan(), None), TypeError, "method"),
        (lambda: ci.threshold(scan(), bins=1), ValueError, "bins"),
        (lambda: ci.threshold(scan(), "huang", 65536), ValueError, "square"),
        (lambda: ci.histogram(scan(), -3), ValueError, "bins"),
        (lambda: ci.histogram(scan(), 10**30), ValueError, "limit"),
        (lambda: ci.histogram(scan(), 2.5), TypeError, "bins"),
        (lambda: ci.histogram(scan(), range=(5, 2)), ValueError, "5 to 2"),
        (lambda: ci.histogram(scan(), range=5), ValueError, "range"),
        (lambda: ci.threshold(scan(), range=(500, 600)), ValueError, "range"),
        (lambda: ci.threshold(scan(), mask=np.ones(3)), ValueError, "shape"),
        (lambda: ci.threshold(scan(), mask=np.zeros_like(scan())), ValueError, "mask"),
        (lambda: ci.threshold(scan(), mask=np.ones((2, 9, 30, 41))), ValueError, "broadcast"),
        (lambda: ci.threshold(scan(), axis="x"), ValueError, "xarray"),
        (lambda: ci.threshold(scan(), classes=1), ValueError, "classes"),
        (lambda: ci.threshold(scan(), classes=2.5), TypeError, "classes"),
        (lambda: ci.threshold(scan(), "li", classes=3), ValueError, "otsu"),
        (lambda: ci.segment(scan(), classes=3, invert=True), ValueError, "invert"),
        (lambda: ci.threshold(scan(), axis=3), ValueError, "axis"),
        (lambda: ci.minmax(BadPointer()), ValueError, "GPU"),
    ],
)
def test_bad_input_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_ctrl_c_stops_a_call_that_would_take_hours():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts by ignoring it.
    endless = np.broadcast_to(scan(shape=4096), (2**32, 4096))
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        ci.minmax(endless)
    assert ci.minmax(endless[0]) == (endless[0].min(), endless[0].max())


def test_the_array_functions_never_import_itk():
    code = "import sys, numpy, cudaintensity as c; c.threshold(numpy.arange(9.), 'yen'); sys.exit('itk' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_another_minor_version_of_itk_is_refused(tmp_path):
    (tmp_path / "itk_core-6.0.0.dist-info").mkdir()
    (tmp_path / "itk_core-6.0.0.dist-info/METADATA").write_text("Name: itk-core\nVersion: 6.0.0\n")
    run = subprocess.run([sys.executable, "-c", "import cudaintensity"], cwd=tmp_path, capture_output=True, text=True)
    assert "built for itk 5.4, but itk 6.0.0 is installed" in run.stderr


def test_read_only_and_broadcast_dlpack_arrays_are_read():
    a = np.broadcast_to(scan(shape=(1, 41)), (5, 41))
    assert results(ci, OnlyDlpack(a)) == results(ci, a)


def test_a_dlpack_producer_from_before_version_1_is_read():
    a = scan()
    old = OnlyDlpack(a)
    old.__dlpack__ = lambda: a.__dlpack__()
    assert ci.minmax(old) == ci.minmax(a)


def test_a_bool_is_true_whatever_its_byte():
    odd = np.array([0, 1, 2, 255, 0, 7], "uint8").view(bool)
    assert results(ci, odd) == results(ci, odd.view("uint8") != 0)
    assert ci.minmax(odd.reshape(3, 2), axis=1)[1].tolist() == [1, 1, 1]


class Narrowing(OnlyDlpack):
    """Of a library that, like JAX, makes 64-bit integers 32-bit ones."""

    def __array_namespace__(self):
        return self

    def from_dlpack(self, values):
        return np.ma.asarray(values.astype("int32") if values.dtype == "int64" else values)


def test_counts_that_the_callers_library_would_wrap_round_stay_in_numpy():
    counts, _ = ci.histogram(Narrowing(np.zeros(5, "uint8")))
    assert (type(counts), counts[0]) == (np.ma.MaskedArray, 5)
    counts, _ = ci.histogram(Narrowing(np.broadcast_to(np.zeros(2**16, "uint8"), (2**15 + 1, 2**16))))
    assert (type(counts), counts[0]) == (np.ndarray, 2**31 + 2**16)


def test_an_array_on_a_gpu_that_we_cannot_use_is_downloaded_by_its_own_library(monkeypatch):
    class Downloadable(BadPointer):
        def copy_to_host(self):
            return scan()

    monkeypatch.setattr(ci._native, "why_not_open", lambda _: "the driver is too old")
    monkeypatch.setattr(ci._libraries, "_open_devices", {-1})
    monkeypatch.setenv("ITK_CUDA_EXECUTION", "auto")
    assert results(ci, Downloadable()) == results(ci, scan())
    with pytest.raises(ValueError, match="with its own library, because the driver is too old"):
        ci.minmax(BadPointer())
    monkeypatch.setenv("ITK_CUDA_EXECUTION", "gpu")
    with pytest.raises(RuntimeError, match="too old"):
        ci.minmax(Downloadable())


@pytest.mark.parametrize("call", ["ci.segment(a)", "ci.minmax(a[:99])", "ci.threshold(a, 'huang', 16384)"])
def test_the_interpreter_exits_cleanly_while_daemon_threads_are_in_calls(call):
    program = f"""
import threading, numpy as np, cudaintensity as ci
a = np.random.default_rng(0).random(1 << 22)
started = threading.Barrier(4)
def work():
    {call}
    started.wait()
    while True:
        {call}
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
started.wait()
"""
    for _ in range(3):
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120, check=False)
        assert (done.returncode, done.stderr) == (0, b"")
