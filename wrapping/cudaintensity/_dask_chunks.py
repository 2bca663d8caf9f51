"""Cuts an image and its mask into matching Dask chunks, and maps and reduces over them.

Only Dask's public API is used. Much of it, such as ``to_delayed``, is missing with ``array.query-planning``.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array
from dask.graph_manipulation import bind
from dask.optimization import cull
from numpy.typing import NDArray

from . import _memory
from ._libraries import is_a

#: A NumPy array with one Python object for each item of a batch. The pooled axes are kept, with size 1.
PerItem = NDArray[np.object_]

#: With ``array.query-planning``, an array is an expression, and its graph cannot be built or edited by hand.
PLANS_QUERIES = hasattr(da, "array_expr_enabled") and da.array_expr_enabled()

_FAN_IN = 8
#: A task returns up to 512 KiB of counts for each item that its chunk has a piece of.
_MOST_PIECES = 16


def any_lazy(*arrays: Any) -> bool:
    return any(isinstance(array, da.Array) for array in arrays)


class _Uncopied:
    """Hides an array's ``copy`` method from ``from_array``, which would call it."""

    def __init__(self, array: Any) -> None:
        self._array, self.shape, self.ndim, self.dtype = array, array.shape, array.ndim, array.dtype

    def __getitem__(self, index: Any) -> Any:
        return self._array[index]


def _cut(array: Any, chunks: Any, copy: bool) -> Any:
    if isinstance(array, da.Array):
        return array if array.chunks == chunks else array.rechunk(chunks)
    if is_a(array, "zarr", "Array"):
        return da.from_array(array, chunks, name=False)
    array = array if is_a(array, "cupy", "ndarray") else np.asanyarray(array)
    return da.from_array(array if copy else _Uncopied(array), chunks, name=False, asarray=False, meta=array)


def _is_stored_in_chunks(array: Any) -> bool:
    return isinstance(array, da.Array) or is_a(array, "zarr", "Array")


def _chunks_of(array: Any, mask: Any) -> Any:
    """The array's own chunks. One that is in memory takes those of its mask."""
    if _is_stored_in_chunks(array):
        return array.chunks
    shape = np.shape(array)
    _memory.check_mask_shape(shape, mask.shape)
    added = len(shape) - mask.ndim
    sizes = zip(shape[added:], mask.shape, mask.chunks, strict=True)
    return (-1,) * added + tuple(cut if own == size else -1 for size, own, cut in sizes)


def _cut_mask(mask: Any, array: Any, copy: bool) -> Any:
    """Each chunk of the mask broadcasts to the array's chunk."""
    if mask is None or (isinstance(mask, da.Array) and math.isnan(array.size)):
        return mask
    shape = mask.shape if isinstance(mask, da.Array) else np.shape(mask)
    _memory.check_mask_shape(array.shape, shape)
    cuts = zip(shape, array.chunks[array.ndim - len(shape) :], strict=True)
    return _cut(mask, tuple((1,) if size == 1 else cut for size, cut in cuts), copy)


def _cut_for_batch(array: Any, batch: Sequence[int], pooled: Sequence[int]) -> Any:
    """Gathers small items into chunks that hold them whole. Large ones stay spread, a few to a chunk."""
    if not batch or all(array.numblocks[axis] == 1 for axis in pooled):
        return array
    whole = dict.fromkeys(pooled, -1)
    if any(math.isnan(array.shape[axis]) for axis in batch):
        return array.rechunk(whole)
    largest = [max(cut) for cut in array.chunks]
    item_size = math.prod(array.shape[axis] for axis in pooled)
    small = item_size <= math.prod(largest)
    room = math.prod(largest) // max(item_size, 1) if small else _MOST_PIECES
    chunks: dict[int, Any] = whole if small else {}
    for axis in reversed(batch):
        if largest[axis] > room:
            chunks[axis] = max(room, 1)
        room //= max(largest[axis], 1)
    return array.rechunk(chunks) if chunks else array


def _after(step: Any, array: Any) -> Any:
    """The same chunks, read only once ``step`` is done. Otherwise Dask reads them all meanwhile, and holds them.

    Where ``bind`` cannot arrange that, the array is returned as it is.
    """
    if array is None or PLANS_QUERIES:
        return array
    bound = bind(array, step)
    # bind renames every task, but in some graphs, such as a rechunk's, leaves references to the old names.
    graph = dict(bound.__dask_graph__())
    needed, _ = cull({**array.__dask_graph__(), **graph}, bound.__dask_keys__())
    return bound if needed.keys() <= graph.keys() else array


def objects(dimensions: int) -> PerItem:
    """The ``meta`` of a Dask array of Python objects."""
    return np.empty((0,) * dimensions, object)


def map_pixels(function: Callable[..., Any], dtype: str, array: Any, *others: Any) -> Any:
    """A lazy array of ``function(chunk, *other chunks)``, whose chunks are of the same kind as the array's."""
    # Dask learns that kind from a call with empty chunks. With no dimensions it would make up a pixel instead.
    meta = None if array.ndim else np.empty((), dtype)
    return da.map_blocks(function, array, *others, dtype=np.dtype(dtype), meta=meta)


def map_to_several(function: Callable[..., Any], dtypes: Sequence[str], array: Any, *others: Any) -> list[Any]:
    """As ``map_pixels``, for a function that gives a tuple of chunks, and cannot be tried on empty ones."""
    tuples = da.map_blocks(function, array, *others, meta=objects(array.ndim))
    metas = [meta_from_array(array, dtype=dtype) for dtype in dtypes]
    return [da.map_blocks(itemgetter(place), tuples, meta=meta) for place, meta in enumerate(metas)]


def pieces(batch: Sequence[int], chunk: Any, mask: Any) -> Iterator[tuple[tuple[Any, ...], Any, Any]]:
    """For each item that a chunk has a piece of: the index of that piece, its pixels and its mask."""
    if not batch:
        yield (...,), chunk, mask
        return
    for place in np.ndindex(*(size if axis in batch else 1 for axis, size in enumerate(chunk.shape))):
        index = tuple(slice(at, at + 1) if axis in batch else slice(None) for axis, at in enumerate(place))
        if mask is None or mask.ndim == 0:
            yield index, chunk[index], mask
        else:
            own = zip(mask.shape, index[-mask.ndim :], strict=True)
            yield index, chunk[index], mask[tuple(slice(None) if size == 1 else part for size, part in own)]


def boxed(values: Sequence[Any], shape: Sequence[int]) -> PerItem:
    """Unlike ``np.array``, this does not look inside the values."""
    return np.fromiter(values, object, len(values)).reshape(shape)


def _measure_pieces(
    measure: Callable[..., Any], batch: Sequence[int], dtype: str, chunk: Any, mask: Any, given: PerItem
) -> PerItem:
    # Dask does not check the type that an array declares, and the bins depend on it.
    if chunk.dtype.name != dtype:
        raise TypeError(f"the Dask array declares {dtype}, but a chunk is {chunk.dtype.name}: correct its dtype")
    each = zip(pieces(batch, chunk, mask), given.flat, strict=True)
    return boxed([measure(piece, selected, known) for (_, piece, selected), known in each], given.shape)


def _merge_pieces(merge: Callable[..., Any], parts: PerItem, axis: tuple[int, ...], keepdims: bool) -> PerItem:
    if parts.size == 0:
        return parts
    shape = [1 if each in axis else size for each, size in enumerate(parts.shape)]
    rows = np.moveaxis(parts, axis, range(-len(axis), 0)).reshape(math.prod(shape), -1)
    return boxed([merge(list(row)) for row in rows], shape)


def _unchanged(parts: PerItem, axis: tuple[int, ...], keepdims: bool) -> PerItem:
    return parts


def _finish_items(finish: Callable[..., Any], merged: PerItem, given: PerItem) -> PerItem:
    return boxed([finish(*each) for each in zip(merged.flat, given.flat, strict=True)], given.shape)


def _on_host(function: Callable[..., Any], chunk: Any, mask: Any) -> PerItem:
    parts = [part.get() if is_a(part, "cupy", "ndarray") else np.asarray(part) for part in function(chunk, mask)]
    return boxed([parts], (1,) * chunk.ndim)


class Chunked:
    """An image and its mask as Dask arrays with matching chunks, and the items that ``axis`` makes of them.

    With no batch, the whole image is the one item.
    """

    def __init__(self, array: Any, mask: Any = None, axis: Any = None) -> None:
        copy = any_lazy(array, mask)  # The caller may change an array in memory before a lazy result is computed.
        array = array if isinstance(array, da.Array) else _cut(array, _chunks_of(array, mask), copy)
        self.dtype: str = array.dtype.name
        self.batch = _memory.batch_axes(axis, array.ndim)
        self.pooled = tuple(each for each in range(array.ndim) if each not in self.batch)
        self.array = _cut_for_batch(array, self.batch, self.pooled)
        self.mask = _cut_mask(mask, self.array, copy)
        self._split = [each for each in self.pooled if self.array.numblocks[each] > 1]

    @property
    def has_whole_items(self) -> bool:
        """Whether this is a batch in which no item spans chunks."""
        return bool(self.batch) and not self._split

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return tuple(self.array.shape[axis] for axis in self.batch)

    def after(self, step: Any) -> tuple[Any, Any]:
        """The array and the mask, read only once ``step`` is done."""
        return _after(step, self.array), _after(step, self.mask)

    def spread(self, values: Sequence[Any]) -> Any:
        """A Dask array of one value for each item, whose chunks go with the image's."""
        chunks = tuple(cut if axis in self.batch else (1,) for axis, cut in enumerate(self.array.chunks))
        return da.from_array(boxed(values, [sum(cut) for cut in chunks]), chunks, name=False)

    def reduce(
        self,
        measure: Callable[[Any, Any, Any], Any],
        merge: Callable[[list[Any]], Any],
        given: Sequence[Any] | None = None,
        finish: Callable[[Any, Any], Any] | None = None,
    ) -> Any:
        """One pass over the chunks, as a lazy array with an object for each item.

        ``measure(pixels, mask, known)`` runs on each piece of an item, and ``merge`` joins a list of its results.
        ``finish(merged, known)`` then runs once for the item. ``known`` is the item's entry in ``given``.
        """
        known = self.spread([None] * math.prod(self.batch_shape) if given is None else given)
        meta = objects(self.array.ndim)
        chunks = [cut if axis in self.batch else (1,) * len(cut) for axis, cut in enumerate(self.array.chunks)]
        task = partial(_measure_pieces, measure, self.batch, self.dtype)
        parts = da.map_blocks(task, self.array, self.mask, known, chunks=chunks, meta=meta)
        parts = self.merged(parts, merge)
        return da.map_blocks(partial(_finish_items, finish), parts, known, meta=meta) if finish else parts

    def merged(self, parts: Any, merge: Callable[[list[Any]], Any]) -> Any:
        """Joins the objects of each item's pieces, a few at a time."""
        if not self._split:
            return parts
        options = {"axis": tuple(self._split), "keepdims": True, "split_every": _FAN_IN, "meta": objects(parts.ndim)}
        return da.reduction(parts, _unchanged, partial(_merge_pieces, merge), dtype=object, **options)

    def compute_whole_items(self, function: Callable[[Any, Any], Any]) -> tuple[Any, ...]:
        """Computes ``function(chunk, mask)``, which gives arrays whose first axes are the batch's, and joins them."""
        ones = [(1,) * count for count in self.array.numblocks]
        blocks = da.map_blocks(partial(_on_host, function), self.array, self.mask, chunks=ones, meta=objects(len(ones)))

        def join(grid: Any, axis: int) -> Any:
            if axis == len(self.batch):
                return grid
            rows = [join(row, axis + 1) for row in grid]
            return tuple(np.concatenate(parts, axis) for parts in zip(*rows, strict=True))

        return tuple(join(blocks.compute().squeeze(self.pooled), 0))
