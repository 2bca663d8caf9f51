"""The functions on Dask arrays. Workers read their own chunks, and only extrema and counts are merged."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.blockwise import Blockwise
from dask.graph_manipulation import bind

from . import _memory, _native
from ._memory import Bounds, Settings

_FAN_IN = 8


def _align(array: Any, mask: Any) -> tuple[Any, Any]:
    array = da.asanyarray(array)
    if mask is None:
        return array, None
    if isinstance(mask, da.Array) and np.isnan(array.size):
        return array, mask
    _memory.check_mask_shape(array.shape, np.shape(mask))
    return array, mask.rechunk(array.chunks) if isinstance(mask, da.Array) else da.from_array(mask, array.chunks)


def _after(step: Any, array: Any) -> Any:
    """The same chunks, read again once ``step`` is done. Otherwise Dask holds them all from the pass before.

    ``bind`` loses dependencies in other layers than these, such as a rechunk's.
    """
    if array is None:
        return None
    graph = array.dask
    plain = all(isinstance(layer, Blockwise) or not graph.dependencies[name] for name, layer in graph.layers.items())
    return bind(array, step) if plain else array


def _reduce(function: Callable[..., Any], merge: Callable[..., Any], array: Any, mask: Any, *arguments: Any) -> Any:
    masks = repeat(None) if mask is None else mask.to_delayed().ravel()
    call = dask.delayed(function)
    parts = [call(*chunk, *arguments) for chunk in zip(array.to_delayed().ravel(), masks, strict=False)]
    while len(parts) > 1:
        parts = [dask.delayed(merge)(parts[first : first + _FAN_IN]) for first in range(0, len(parts), _FAN_IN)]
    return parts[0]


def _merge_bounds(parts: Sequence[Bounds]) -> Bounds:
    return min(part[0] for part in parts), max(part[1] for part in parts)


def _bounds(array: Any, mask: Any, finite: bool = True) -> Any:
    return _reduce(_memory.extrema, _merge_bounds, array, mask, finite)


def _count_chunk(chunk: Any, mask: Any, dtype: str, *arguments: Any) -> Any:
    """Dask does not check the type that an array declares, and the bins depend on it."""
    if chunk.dtype.name != dtype:
        raise TypeError(f"the Dask array declares {dtype}, but a chunk is {chunk.dtype.name}: correct its dtype")
    return _memory.count(chunk, mask, *arguments)


def _counts(array: Any, mask: Any, settings: Settings, bounds: Any, for_threshold: bool) -> Any:
    return _reduce(_count_chunk, sum, array, mask, array.dtype.name, settings, bounds, for_threshold)


def _choose_unless_masked_out(dtype: str, settings: Settings, bounds: Bounds, counts: Any, masked: bool) -> float:
    return np.inf if masked and bounds[0] > bounds[1] else _native.choose(dtype, settings, bounds, counts)


def _map(function: Callable[..., Any], dtype: str, array: Any, *arguments: Any, drop_axis: Sequence[int] = ()) -> Any:
    meta = da.utils.meta_from_array(array, array.ndim - len(drop_axis), dtype)
    return da.map_blocks(function, array, *arguments, meta=meta, drop_axis=list(drop_axis))


def _whole_items(array: Any, mask: Any, batch: Sequence[int]) -> tuple[Any, Any, tuple[int, ...]]:
    """Chunks that hold whole items of a batch, and the pooled axes."""
    array = array.rechunk({axis: "auto" if axis in batch else -1 for axis in range(array.ndim)})
    return *_align(array, mask), tuple(axis for axis in range(array.ndim) if axis not in batch)


def threshold(array: Any, mask: Any, axis: Any, settings: Settings) -> Any:
    _native.check(array.dtype.name, settings, True)
    array, mask = _align(array, mask)
    if batch := _memory.batch_axes(axis, array.ndim):
        array, mask, pooled = _whole_items(array, mask, batch)
        dtype = _native.computed_type(array.dtype.name)
        return _map(_memory.threshold, dtype, array, mask, pooled, settings, drop_axis=pooled).compute()
    bounds = _bounds(array, mask).compute()
    return _native.choose(array.dtype.name, settings, bounds, _counts(array, mask, settings, bounds, True).compute())


def segment(array: Any, mask: Any, axis: Any, settings: Settings) -> Any:
    _native.check(array.dtype.name, settings, True)
    array, mask = _align(array, mask)
    if batch := _memory.batch_axes(axis, array.ndim):
        return _map(_memory.segment, "bool", *_whole_items(array, mask, batch), settings)
    bounds = _bounds(array, mask)
    counts = _counts(_after(bounds, array), _after(bounds, mask), settings, bounds, True)
    masked = mask is not None or np.ma.isMaskedArray(da.utils.meta_from_array(array))
    value = dask.delayed(_choose_unless_masked_out)(array.dtype.name, settings, bounds, counts, masked)
    return _map(_memory.above, "bool", _after(value, array), _after(value, mask), value)


def histogram(array: Any, mask: Any, settings: Settings) -> tuple[Any, Any]:
    _native.check(array.dtype.name, settings, False)
    array, mask = _align(array, mask)
    bounds = settings[2] or _bounds(array, mask).compute()
    return _counts(array, mask, settings, bounds, False).compute(), _native.edges(array.dtype.name, settings, bounds)


def log(array: Any) -> Any:
    return _map(_memory.log, _native.log_type(array.dtype.name), array)


def extrema(array: Any, mask: Any, finite: bool) -> Any:
    return _bounds(array, mask, finite).compute()


def describe(array: Any) -> tuple[Sequence[int], str]:
    return array.shape, array.dtype.name
