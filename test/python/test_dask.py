"""Dask arrays give exactly the in-memory results."""

import gc
import itertools
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
import zarr
from dask.callbacks import Callback
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import TYPES, results, scan

import cudaintensity as ci


@settings(max_examples=10)
@given(st.sampled_from(TYPES), st.tuples(st.integers(3, 9), st.integers(11, 30), st.integers(20, 41)))
def test_any_chunking_gives_the_in_memory_results(dtype, chunks):
    a, mask = scan(dtype), scan(seed=1) > 40
    mask[:4] = False
    lazy = da.from_array(a, chunks)
    assert results(ci, lazy) == results(ci, a)
    assert results(ci, lazy, mask=da.from_array(mask, 25), range=(20, 99)) == results(ci, a, mask=mask, range=(20, 99))


@pytest.mark.parametrize(
    "derive",
    [
        lambda a: a.rechunk(11)[1:, ::2].T,
        lambda a: (a + a[:1]).astype("int16"),
        lambda a: da.concatenate([a, a * 2]).reshape(-1, 41),
        lambda a: da.where(a > a.mean(), a, 3),
        lambda a: dask.optimize(a * 2 + 1)[0],
        lambda a: (a * 2).persist()[1:],
        lambda a: a.map_overlap(lambda chunk: chunk + np.roll(chunk, 1, 0), 1, "reflect"),
        lambda a: a * ci.segment(a),
        lambda a: da.from_delayed(dask.delayed(scan)(), a.shape, a.dtype),
    ],
)
def test_any_graph_can_be_read_in_several_passes(derive):
    lazy = derive(da.from_array(scan(), 20))
    assert results(ci, lazy) == results(ci, lazy.compute())


def test_empty_nan_and_masked_chunks_do_no_harm():
    a = np.ma.masked_greater(scan(shape=60), 100)
    a[:10] = np.nan
    assert results(ci, da.from_array(a, ((10, 0, 50),))) == results(ci, a)


def test_an_array_that_is_all_masked_segments_to_false():
    a = np.ma.masked_all(20)
    for array in (a, da.from_array(a, 7)):
        assert not np.asarray(ci.segment(array)).any()


def test_chunks_that_are_not_of_the_declared_type_are_refused():
    lazy = da.from_array(scan(), 20).map_blocks(lambda chunk: chunk.astype("uint16"), dtype="float32")
    with pytest.raises(TypeError, match="declares float32"):
        ci.threshold(lazy)


def test_chunks_of_unknown_size_are_counted():
    lazy = da.from_array(scan(shape=500), 70)
    assert results(ci, lazy[lazy > 20]) == results(ci, scan(shape=500)[scan(shape=500) > 20])


@pytest.mark.parametrize("axis", [0, 1])
def test_a_batch_may_have_an_axis_of_unknown_size(axis):
    a, rows = scan(shape=(40, 50)), scan(shape=40, seed=1) > 30
    assert_same_in_every_function(da.from_array(a, 16)[da.from_array(rows, 16)], a[rows], axis=axis)


def test_an_array_with_no_dimensions_is_one_pixel():
    assert results(ci, da.from_array(np.array(3.5))) == results(ci, np.array(3.5))


def test_an_empty_array_has_no_threshold():
    with pytest.raises(ValueError, match="empty"):
        ci.segment(da.zeros((0, 4), chunks=2)).compute()


def test_masked_chunks_give_masked_results():
    a = np.ma.masked_greater(scan(), 100)
    lazy = da.from_array(a, (4, 20, 20))
    for call in (ci.log, ci.segment, lambda x: ci.segment(x, axis=(0, 1)), lambda x: ci.segment(x, axis=2)):
        assert "MaskedArray" in repr(call(lazy))
        assert call(lazy).compute().tolist() == call(a).tolist()


def test_cupy_chunks_stay_on_the_gpu(gpu):
    cupy = pytest.importorskip("cupy")
    lazy = da.from_array(cupy.asarray(scan()), (3, 8, 8))
    for axis in (None, 2, (1, 2)):
        found = ci.segment(lazy, axis=axis)
        assert "cupy" in repr(found)
        assert np.array_equal(found.compute().get(), ci.segment(scan(), axis=axis))
        assert np.array_equal(ci.threshold(lazy, axis=axis), ci.threshold(scan(), axis=axis))


def test_a_batch_is_thresholded_item_by_item():
    a, mask = scan("uint8"), scan(seed=1) > 20
    for function in (ci.threshold, ci.segment):
        assert np.array_equal(
            np.asarray(function(da.from_array(a, 8), mask=mask, axis=(0, 2))), function(a, mask=mask, axis=(0, 2))
        )


def assert_same_in_every_function(lazy, a, mask=None, lazy_mask=None, axis=None):
    for call in (
        lambda x, **options: ci.threshold(x, return_outliers=True, **options),
        lambda x, **options: ci.threshold(x, classes=3, return_outliers=True, **options),
        lambda x, **options: (ci.segment(x, classes=3, **options), ci.segment(x, invert=True, **options)),
        ci.histogram,
        ci.minmax,
    ):
        found = call(lazy, mask=mask if lazy_mask is None else lazy_mask, axis=axis)
        for part, expected in zip(dask.compute(*found), call(a, mask=mask, axis=axis), strict=True):
            np.testing.assert_array_equal(part, expected, strict=True)


@pytest.mark.parametrize("axis", [None, 1, (0, 2), (1, 2), ()])
@pytest.mark.parametrize("chunks", [(2, 8, 20), (9, 3, 7), (4, -1, -1)])
def test_every_function_takes_an_axis_classes_and_a_mask_that_broadcasts(axis, chunks):
    a, mask = scan(shape=(9, 10, 21)), scan(shape=(10, 1), seed=1) > 40
    assert_same_in_every_function(da.from_array(a, chunks), a, mask, da.from_array(mask, 7) if axis else None, axis)


def outcome(function, *arguments, **options):
    try:
        return str(np.asarray(function(*arguments, **options)).tolist())
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
@pytest.mark.parametrize("options", [{}, {"bins": 16}, {"range": (50, 60)}, {"bins": 4, "range": (0, 120)}])
def test_items_that_span_chunks_may_be_empty_or_flat_or_defeat_the_method(dtype, options):
    a, mask = scan(dtype, (4, 2000)), np.array([[1], [0], [1], [1]], bool)
    a[2], a[3] = 7, np.random.default_rng(0).triangular(1, 50, 100, 2000)
    for items in (slice(3), slice(4)):
        for method in ("otsu", "intermodes", "kittlerillingworth"):
            arguments = {"method": method, "mask": mask[items], "axis": 1, **options}
            lazy = da.from_array(a[items], (2, 700))
            assert outcome(ci.threshold, lazy, **arguments) == outcome(ci.threshold, a[items], **arguments)


@pytest.mark.parametrize("chunks", [(10, 10, 3), (10, 10, 1)])
def test_a_channel_is_never_gathered_into_one_task(chunks):
    class Sizes(Callback):
        def _posttask(self, key, result, *_):
            sizes.append(getattr(result, "size", 0))

    sizes, a = [], scan(shape=(40, 40, 3))
    a[0, 0, 1] = 1e30  # This channel takes more passes than the others.
    with Sizes(), dask.config.set({"optimization.fuse.active": False}):
        assert_same_in_every_function(da.from_array(a, chunks), a, axis=(0, 1))
        sizes.clear()
        for function in (ci.threshold, ci.histogram, ci.minmax):
            function(da.from_array(a, chunks), axis=(0, 1))
    assert 0 < max(sizes) <= np.prod(chunks)


@pytest.mark.parametrize("chunks", [(1000, 20), (1000, 10)])
def test_small_items_do_not_become_a_task_each(chunks):
    a = scan("uint8", (2000, 20))
    lazy = ci.segment(da.from_array(a, chunks), axis=1)
    assert len(lazy.__dask_graph__()) < 50
    assert np.array_equal(lazy.compute(), ci.segment(a, axis=1))


def test_the_work_of_building_graphs_grows_with_the_number_of_chunks():
    def calls(chunks):
        count = itertools.count()
        lazy = da.from_array(scan("uint8", (chunks, 2)), (1, 2))
        sys.setprofile(lambda *_: next(count))
        try:
            ci.segment(lazy)
            with dask.config.set(scheduler=lambda *_, **__: 1 / 0), pytest.raises(ZeroDivisionError):
                ci.threshold(lazy)
        finally:
            sys.setprofile(None)
        return next(count)

    assert calls(800) < 9 * calls(100)


def assert_same_objects(lazy, a):
    def job(array):
        labels = ci.label(ci.fill_holes(ci.opening(ci.segment(ci.median(array)), (0, 0, 1))), min_size=2)
        return labels, ci.measure(labels, array)

    (labels, table), (expected, expected_table) = job(lazy), job(a)
    assert expected.max() > 1
    assert np.array_equal(labels.compute(), expected)
    assert np.array_equal(table["mean"], expected_table["mean"])


def test_every_function_works_with_query_planning():
    program = """
import dask.array as da, distributed, test_dask as t
assert da.array_expr_enabled()
a, mask = t.with_outliers(), t.scan(shape=(30, 1), seed=1) > 40
lazy = da.from_array(a, (4, 16, 21))
for x in (lazy, (lazy * 2).rechunk(20)[1:], (lazy + 1).persist()):
    assert t.results(t.ci, x, lambda result: da.compute(result)[0]) == t.results(t.ci, x.compute())
for axis in (None, 1, (1, 2)):
    t.assert_same_in_every_function(lazy, a, mask, da.from_array(mask, 7), axis)
t.assert_same_in_every_function(t.zarr.array(a, chunks=(4, 16, 21)), a, mask)
t.assert_same_objects(lazy, a)
t.assert_slices_read_only_their_chunks(t.Path(), "threads")
with distributed.Client(processes=False, dashboard_address=None) as client:
    t.assert_slices_read_only_their_chunks(t.Path(), client)
"""
    path = os.pathsep.join([str(Path(__file__).parent), *map(os.path.abspath, sys.path)])
    environment = {**os.environ, "DASK_ARRAY__QUERY_PLANNING": "True", "PYTHONPATH": path}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", program], env=environment, cwd=folder, check=True, timeout=300)


def with_outliers():
    a = scan()
    a[0, 0, 0], a[4, 5, 6], a[8, 1, 1] = 1e30, -1e9, 4000
    return a


def test_outliers_are_set_aside_as_in_memory():
    a = with_outliers()
    lazy = da.from_array(a, 8)
    assert ci.threshold(lazy, return_outliers=True) == ci.threshold(a, return_outliers=True) == (ci.threshold(a), 3)
    assert results(ci, lazy) == results(ci, a)


@pytest.mark.parametrize("setting", ["pool", "scheduler"])
def test_further_passes_do_not_wait_for_a_pool_that_is_full(setting):
    a = with_outliers()
    with ThreadPoolExecutor(1) as pool, dask.config.set({setting: pool}):
        assert np.array_equal(ci.segment(da.from_array(a, 16)).compute(), ci.segment(a))


@pytest.mark.parametrize(("dtype", "passes"), [("uint16", 1), ("float32", 2)])
def test_a_clean_array_is_read_no_more_often_than_it_must_be(dtype, passes):
    reads = []

    def read(block):
        reads.append(block.shape)
        return block

    lazy = da.from_array(scan(dtype), (3, -1, -1)).map_blocks(read, meta=scan(dtype))
    ci.threshold(lazy)
    assert len(reads) == 3 * passes
    reads.clear()
    ci.segment(lazy).compute()
    assert len(reads) <= 3 * (passes + 1)


def test_segment_and_log_compute_nothing_until_asked():
    lazy = da.from_array(scan(), 8)
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("it was computed")):
        outputs = ci.segment(lazy), ci.log(lazy), ci.segment(lazy, axis=1)
        with pytest.raises(ValueError, match="best"):
            ci.segment(lazy, "best")
    assert [output.dtype for output in outputs] == [bool, np.float32, bool]


class Reads:
    """Counts the chunks that are read, in any process."""

    def __init__(self, folder):
        self.file = folder.absolute() / "reads"
        self.file.write_text("")

    def __call__(self, chunk):
        with self.file.open("a") as log:
            log.write("." * bool(chunk.size))
        return chunk

    def take(self):
        count = len(self.file.read_text())
        self.file.write_text("")
        return count


def assert_slices_read_only_their_chunks(folder, scheduler, axis=None):
    a, reads = scan(), Reads(folder)
    bright = ci.segment(da.from_array(a, (1, 15, -1)).map_blocks(reads, meta=a), axis=axis)
    for plane, expected_reads in ((0, 2 * 18 + 2), (5, 2), (0, 2)):
        assert np.array_equal(bright[plane].compute(scheduler=scheduler), ci.segment(a, axis=axis)[plane])
        assert reads.take() == expected_reads


@pytest.mark.parametrize(
    ("scheduler", "axis"), [("synchronous", None), ("threads", None), ("threads", (1, 2)), ("processes", None)]
)
def test_only_the_first_slice_of_a_segment_reads_the_whole_array(scheduler, axis, tmp_path):
    with dask.config.set(num_workers=2):
        assert_slices_read_only_their_chunks(tmp_path, scheduler, axis)


def test_slices_that_are_viewed_at_once_share_one_threshold(tmp_path):
    a, reads = scan("uint8"), Reads(tmp_path)
    bright = ci.segment(da.from_array(a, (1, -1, -1)).map_blocks(reads, meta=a))
    with ThreadPoolExecutor(9) as pool:
        assert np.array_equal(list(pool.map(np.asarray, bright)), ci.segment(a))
    assert reads.take() == 2 * 9


def assert_each_segment_has_its_own_threshold(folder):
    kept = []
    for a in (scan(), scan() * 3):
        zarr.save(folder / "changing.zarr", a)
        kept.append(ci.segment(da.from_zarr(folder / "changing.zarr", name="the same")))
        assert np.array_equal(kept[-1].compute(), ci.segment(a))
        shutil.rmtree(folder / "changing.zarr")


def test_a_file_that_has_changed_gets_a_new_threshold(tmp_path):
    assert_each_segment_has_its_own_threshold(tmp_path)


def test_a_failure_to_find_the_threshold_is_not_kept():
    failures = [OSError("the disk is away")]

    def read(chunk):
        if failures and chunk.size:
            raise failures.pop()
        return chunk

    bright = ci.segment(da.from_array(scan(), 20).map_blocks(read, meta=scan()))
    with pytest.raises(OSError, match="away"):
        bright.compute(scheduler="synchronous")
    assert np.array_equal(bright.compute(), ci.segment(scan()))


def test_a_pickled_segment_is_lazy_and_outlives_the_original_which_leaves_no_file(tmp_path, monkeypatch):
    reads, folder = Reads(tmp_path), tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    saved = cloudpickle.dumps(ci.segment(da.from_array(scan(), 20).map_blocks(reads, meta=scan())))
    gc.collect()
    assert reads.take() == 0
    assert np.array_equal(pickle.loads(saved).compute(), ci.segment(scan()))
    assert not list(folder.iterdir())


def test_the_synchronous_scheduler_reads_in_the_callers_thread():
    threads = set()
    lazy = da.from_array(scan(), 8).map_blocks(lambda x: threads.add(threading.current_thread()) or x, meta=scan())
    ci.segment(lazy).compute(scheduler="synchronous")
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("derive", [lambda a: a, lambda a: a[1:].rechunk((1, 5)), lambda a: dask.optimize(a + 1)[0]])
def test_threads_do_not_pile_up_chunks_while_the_threshold_is_found(derive):
    alive, counts = weakref.WeakValueDictionary(), []

    def read(block):
        chunk = scan(shape=(1, 10))
        alive[id(chunk)] = chunk
        counts.append(len(alive))
        return chunk

    lazy = derive(da.zeros((200, 10), chunks=(1, 10)).map_blocks(read, meta=scan(shape=(0, 0))))
    ci.segment(lazy).sum().compute(scheduler="threads", num_workers=2)
    assert max(counts) < 100


@pytest.fixture
def sizes_read(monkeypatch):
    """The size of each read from a Zarr array."""
    sizes = []

    def spy(read):
        def counted(*arguments, **options):
            pixels = read(*arguments, **options)
            sizes.append(pixels.size)
            return pixels

        return counted

    for name in ("__getitem__", "__array__"):
        monkeypatch.setattr(zarr.Array, name, spy(getattr(zarr.Array, name)))
    return sizes


@pytest.mark.parametrize("stored", ["image", "mask", "both"])
def test_a_bare_zarr_array_is_read_chunk_by_chunk_and_gives_numpy_arrays(stored, sizes_read):
    a, mask = scan(), scan(seed=1) > 40
    image = a if stored == "mask" else zarr.array(a, chunks=(3, 15, 41))
    selection = mask if stored == "image" else zarr.array(mask, chunks=(5, 9, 41))
    for axis in (None, (1, 2)):
        assert_same_in_every_function(image, a, mask, selection, axis)
    assert results(ci, image) == results(ci, a)
    assert type(ci.segment(image, mask=selection)) is type(ci.log(image)) is np.ndarray
    assert 0 < max(sizes_read) <= 3 * 15 * 41


def test_without_dask_a_zarr_array_is_loaded_with_a_warning(monkeypatch):
    monkeypatch.setitem(sys.modules, "dask", None)
    with pytest.warns(RuntimeWarning, match="Dask is not installed"):
        assert ci.threshold(zarr.array(scan())) == ci.threshold(scan())


def test_an_xarray_of_dask_chunks_keeps_its_labels():
    image = xr.DataArray(scan(), {"c": np.arange(9)}, ("c", "y", "x"))
    for function in (ci.threshold, ci.segment):
        assert function(image.chunk(8), axis=("y", "x")).compute().identical(function(image, axis=("y", "x")))


@pytest.fixture(scope="module")
def client():
    # CUDA and ITK's libraries take much of a worker's limit before it holds any data.
    limit = "1GiB" if os.environ.get("ITK_CUDA_EXECUTION") == "gpu" else "512MiB"
    with (
        dask.config.set({"distributed.worker.memory.target": False, "distributed.worker.memory.spill": False}),
        LocalCluster(2, threads_per_worker=1, memory_limit=limit, dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_a_zarr_array_larger_than_the_workers_memory_is_thresholded(client, tmp_path):
    limit = sum(worker["memory_limit"] for worker in client.scheduler_info()["workers"].values())
    tile = (scan(shape=(1, 1, 4096)) * 1.37).astype("float64")
    whole = np.broadcast_to(tile, (limit // 2**25 + 8, 1024, 4096))
    assert whole.nbytes > limit
    da.broadcast_to(tile, whole.shape, (1, 1024, 4096)).to_zarr(str(tmp_path / "big.zarr"))
    lazy = da.from_zarr(str(tmp_path / "big.zarr"))
    expected = ci.threshold(whole)
    assert ci.segment(lazy).sum().compute() == (tile > expected).sum() * (whole.size // tile.size)


def test_objects_are_stitched_on_the_cluster(client):
    assert_same_objects(da.from_array(scan(), 16).persist(), scan())


def test_a_persisted_array_is_read_again_in_each_pass(client):
    assert results(ci, da.from_array(scan(), 16).persist()) == results(ci, scan())


def test_a_slice_of_a_segment_keeps_the_persisted_chunks_that_the_caller_has_dropped(client):
    plane = client.compute(ci.segment((da.from_array(scan(), (1, -1, -1)) + 1).persist()[1:])[0])
    gc.collect()
    assert np.array_equal(plane.result(), ci.segment(scan()[1:] + 1)[0])


def test_a_lazy_mask_makes_its_further_passes_on_the_cluster(client):
    a = with_outliers()
    for lazy in (da.from_array(a, 16), da.from_array(a, 16).persist()):
        masks = dask.compute(*(ci.segment(lazy, method) for method in ("otsu", "li", "yen")))
        assert np.array_equal(masks[1], ci.segment(a, "li"))


def test_only_the_first_slice_reads_the_whole_array_on_a_cluster(client, tmp_path):
    assert_slices_read_only_their_chunks(tmp_path, client)


def test_a_file_that_has_changed_gets_a_new_threshold_on_a_cluster(client, tmp_path):
    assert_each_segment_has_its_own_threshold(tmp_path)


def test_optimized_rechunked_and_nested_graphs_work_on_a_cluster(client):
    a, lazy = scan(), da.from_array(scan(), 20)
    assert results(ci, dask.optimize(lazy * 2 + 1)[0]) == results(ci, a * 2 + 1)
    assert results(ci, lazy.rechunk((1, -1, -1), method="p2p")) == results(ci, a)
    assert np.array_equal(ci.segment(lazy, mask=ci.segment(lazy)).compute(), ci.segment(a, mask=ci.segment(a)))
    assert_same_in_every_function(da.from_array(a, (5, 15, 15)), a, axis=(1, 2))


def test_a_generated_array_larger_than_the_workers_memory_is_segmented(client):
    limit = sum(worker["memory_limit"] for worker in client.scheduler_info()["workers"].values())
    lazy = da.random.default_rng(0).integers(0, 2, (limit // 2**24 + 16, 2**21), chunks=(1, -1))
    assert ci.segment(lazy).sum().compute() == lazy.sum().compute()


def die_once(block, marker, block_id=None):
    if block_id == (4, 0, 0) and not Path(marker).exists():
        Path(marker).touch()
        os._exit(1)
    return block


def test_a_worker_killed_midway_changes_nothing(client, tmp_path):
    marker = tmp_path / "died"
    lazy = da.from_array(scan(), (1, -1, -1)).map_blocks(die_once, str(marker), meta=scan())
    assert np.array_equal(ci.histogram(lazy)[0], ci.histogram(scan())[0])
    assert marker.exists()
