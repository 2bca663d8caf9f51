"""The functions on Dask arrays. Workers read their own chunks, and only extrema and counts are merged."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import repeat
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.blockwise import Blockwise
from dask.graph_manipulation import bind

from . import _memory, _native
from ._libraries import is_a
from ._memory import Bounds, Settings

_FAN_IN = 8


def _align(array: Any, mask: Any) -> tuple[Any, Any]:
    array = da.asanyarray(array)
    if mask is None:
        return array, None
    if isinstance(mask, da.Array) and np.isnan(array.size):
        return array, mask
    _memory.check_mask_shape(array.shape, np.shape(mask))
    # The mask is cut like the array first, so that broadcasting it makes only views.
    own = zip(np.shape(mask), array.chunks[array.ndim - np.ndim(mask) :], strict=True)
    chunks = tuple((1,) if size == 1 and sum(cut) != 1 else cut for size, cut in own)
    mask = mask.rechunk(chunks) if isinstance(mask, da.Array) else da.from_array(mask, chunks)
    return array, da.broadcast_to(mask, array.shape, array.chunks)


def _after(step: Any, array: Any) -> Any:
    """The same chunks, read again once ``step`` is done. Otherwise Dask holds them all from the pass before.

    ``bind`` loses dependencies in other layers than these, such as a rechunk's.
    """
    if array is None:
        return None
    graph = array.dask
    plain = all(isinstance(layer, Blockwise) or not graph.dependencies[name] for name, layer in graph.layers.items())
    return bind(array, step) if plain else array


def _each_chunk(function: Callable[..., Any], array: Any, mask: Any, *arguments: Any) -> list[Any]:
    masks = repeat(None) if mask is None else mask.to_delayed().ravel()
    call = dask.delayed(function)
    return [call(*chunk, *arguments) for chunk in zip(array.to_delayed().ravel(), masks, strict=False)]


def _reduce(function: Callable[..., Any], merge: Callable[..., Any], array: Any, mask: Any, *arguments: Any) -> Any:
    parts = _each_chunk(function, array, mask, *arguments)
    while len(parts) > 1:
        parts = [dask.delayed(merge)(parts[first : first + _FAN_IN]) for first in range(0, len(parts), _FAN_IN)]
    return parts[0]


def _merge_bounds(parts: Sequence[Bounds]) -> Bounds:
    return min(part[0] for part in parts), max(part[1] for part in parts)


def _bounds(array: Any, mask: Any, finite: bool = True) -> Any:
    return _reduce(_memory.extrema, _merge_bounds, array, mask, finite)


def _checked(function: Callable[..., Any], dtype: str, chunk: Any, *arguments: Any) -> Any:
    """Dask does not check the type that an array declares, and the bins depend on it."""
    if chunk.dtype.name != dtype:
        raise TypeError(f"the Dask array declares {dtype}, but a chunk is {chunk.dtype.name}: correct its dtype")
    return function(chunk, *arguments)


def _merge(dtype: str, parts: Sequence[Any]) -> Any:
    """The extension's own function cannot be pickled."""
    return _native.merge(dtype, parts)


def _measure(array: Any, mask: Any, settings: Settings, history: Sequence[Any]) -> Any:
    """The pass of a threshold that follows those in ``history``."""
    dtype = array.dtype.name
    measure = partial(_checked, _memory.measure, dtype)
    return _reduce(measure, partial(_merge, dtype), array, mask, settings, *history)


def _compute_in_task(step: Any) -> Any:
    """A task that waits for others on its own threads could wait for ever. So on a cluster it gives up its thread, and
    elsewhere it brings threads of its own."""
    worker = None
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):
            worker = distributed.get_worker()
        if worker:
            with distributed.worker_client() as client:
                return client.compute(step).result()
    with ThreadPoolExecutor(dask.config.get("num_workers", None) or os.cpu_count()) as pool:
        return step.compute(scheduler="threads", pool=pool)


class _Chooser:
    """Makes whatever passes a threshold still needs, and chooses it.

    How many there are depends on the pixels, so a lazy graph holds the usual ones, and then this. It hides the array
    from Dask, which would otherwise read it for passes that only far outliers call for.
    """

    def __init__(self, array: Any, mask: Any, settings: Settings, masked: bool) -> None:
        self._array, self._mask, self._settings, self._masked = array, mask, settings, masked

    def __call__(self, compute: Callable[[Any], Any], *history: Any) -> tuple[list[float], int]:
        while not (plan := _native.Plan(self._array.dtype.name, self._settings, history)).done:
            history = (*history, compute(_measure(self._array, self._mask, self._settings, history)))
        return plan.choose(self._masked)


def _mark(chunk: Any, mask: Any, choice: tuple[list[float], int], settings: Settings, invert: bool) -> Any:
    return _memory.mark(chunk, mask, choice[0], settings, invert)


def _map(function: Callable[..., Any], dtype: str, array: Any, *arguments: Any) -> Any:
    return da.map_blocks(function, array, *arguments, meta=da.utils.meta_from_array(array, dtype=dtype))


def _whole_items(array: Any, mask: Any, batch: Sequence[int]) -> tuple[Any, Any, tuple[int, ...]]:
    """Chunks that hold whole items of a batch, and the pooled axes."""
    array = array.rechunk({axis: "auto" if axis in batch else -1 for axis in range(array.ndim)})
    return *_align(array, mask), tuple(axis for axis in range(array.ndim) if axis not in batch)


def _per_item(function: Callable[..., Any], array: Any, mask: Any, batch: Sequence[int], *arguments: Any) -> Any:
    """Computes a function that gives a pair of arrays, whose first axes are those of the batch."""
    array, mask, pooled = _whole_items(array, mask, batch)
    parts = dask.compute(*_each_chunk(partial(_on_host, function), array, mask, pooled, *arguments))

    def join(blocks: Sequence[Any], axis: int = 0) -> Any:
        if axis == len(batch):
            return blocks[0]
        size = len(blocks) // array.numblocks[batch[axis]]
        return np.concatenate([join(blocks[i : i + size], axis + 1) for i in range(0, len(blocks), size)], axis)

    return tuple(join(blocks) for blocks in zip(*parts, strict=True))


def _on_host(function: Callable[..., Any], *arguments: Any) -> list[Any]:
    return [part.get() if is_a(part, "cupy", "ndarray") else np.asarray(part) for part in function(*arguments)]


def threshold(array: Any, mask: Any, axis: Any, settings: Settings) -> Any:
    _native.Plan(array.dtype.name, settings, ())
    array, mask = _align(array, mask)
    if batch := _memory.batch_axes(axis, array.ndim):
        return _per_item(_memory.threshold, array, mask, batch, settings)
    values, outliers = choice = _Chooser(array, mask, settings, False)(lambda step: step.compute())
    plain = settings.classes is None
    return values[0] if plain else _memory.threshold_array([choice], array.dtype.name, settings)[0], outliers


def segment(array: Any, mask: Any, axis: Any, settings: Settings, invert: bool) -> Any:
    passes = _native.Plan(array.dtype.name, settings, ()).usual_passes
    array, mask = _align(array, mask)
    if batch := _memory.batch_axes(axis, array.ndim):
        return _map(_memory.segment, settings.segment_type, *_whole_items(array, mask, batch), settings, invert)
    history = [_measure(array, mask, settings, ())]
    while len(history) < passes:
        history.append(_measure(_after(history[-1], array), _after(history[-1], mask), settings, history))
    masked = mask is not None or np.ma.isMaskedArray(da.utils.meta_from_array(array))
    choice = dask.delayed(_Chooser(array, mask, settings, masked))(_compute_in_task, *history)
    return _map(_mark, settings.segment_type, _after(choice, array), _after(choice, mask), choice, settings, invert)


def histogram(array: Any, mask: Any, axis: Any, settings: Settings) -> Any:
    dtype = array.dtype.name
    _native.edges(dtype, settings, (0, 1))
    array, mask = _align(array, mask)
    if batch := _memory.batch_axes(axis, array.ndim):
        return _per_item(_memory.histogram, array, mask, batch, settings)
    bounds = settings.range or _bounds(array, mask).compute()
    counts = _reduce(partial(_checked, _memory.count, dtype), sum, array, mask, settings, bounds)
    return counts.compute(), _native.edges(dtype, settings, bounds)


def log(array: Any) -> Any:
    return _map(_memory.log, _native.log_type(array.dtype.name), array)


def extrema(array: Any, mask: Any, finite: bool) -> Any:
    return _bounds(*_align(array, mask), finite).compute()


def item_extrema(array: Any, mask: Any, axis: Any) -> Any:
    array, mask = _align(array, mask)
    return _per_item(_memory.item_extrema, array, mask, _memory.batch_axes(axis, array.ndim))


def describe(array: Any) -> tuple[Sequence[int], str]:
    return array.shape, array.dtype.name
