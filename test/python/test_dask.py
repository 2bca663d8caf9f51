"""Dask arrays give exactly the in-memory results."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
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
    assert ci.threshold(lazy[lazy > 20]) == ci.threshold(scan(shape=500)[scan(shape=500) > 20])


def test_a_batch_is_thresholded_item_by_item():
    a, mask = scan("uint8"), scan(seed=1) > 20
    for function in (ci.threshold, ci.segment):
        assert np.array_equal(
            np.asarray(function(da.from_array(a, 8), mask=mask, axis=(0, 2))), function(a, mask=mask, axis=(0, 2))
        )


def test_every_function_takes_an_axis_classes_and_a_mask_that_broadcasts():
    a, mask = scan(), scan(shape=(30, 1), seed=1) > 40
    lazy = da.from_array(a, (2, 8, 20))
    for axis in (None, 1, (0, 2)):
        for call in (
            lambda x, **options: ci.threshold(x, classes=3, return_outliers=True, **options),
            lambda x, **options: (ci.segment(x, classes=3, **options), ci.segment(x, invert=True, **options)),
            ci.histogram,
            ci.minmax,
        ):
            with dask.config.set({"array.chunk-size": "2KiB"}):
                found = call(lazy, mask=da.from_array(mask, 7) if axis == 1 else mask, axis=axis)
            for part, expected in zip(found, call(a, mask=mask, axis=axis), strict=True):
                assert np.array_equal(np.asarray(part), expected, equal_nan=True)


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


def test_a_persisted_array_is_read_again_in_each_pass(client):
    assert results(ci, da.from_array(scan(), 16).persist()) == results(ci, scan())


def test_a_lazy_mask_makes_its_further_passes_on_the_cluster(client):
    a = with_outliers()
    for lazy in (da.from_array(a, 16), da.from_array(a, 16).persist()):
        masks = dask.compute(*(ci.segment(lazy, method) for method in ("otsu", "li", "yen")))
        assert np.array_equal(masks[1], ci.segment(a, "li"))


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
