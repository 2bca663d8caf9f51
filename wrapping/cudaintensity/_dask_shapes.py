"""Smoothing, morphology and labels of Dask and Zarr arrays, with exactly the results of an array in memory.

A stencil sees each chunk with a halo. Labels take two passes: the first keeps only each chunk's faces and the sizes of
its fragments, from which the fragments are joined across the seams, and the second writes the result.
"""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array
from numpy.typing import NDArray

from . import _memory_shapes, _native
from ._dask import describe as describe
from ._dask_chunks import Chunked, PerItem, any_lazy, boxed, objects
from ._dask_once import Compute, once
from ._layout import of_numpy
from ._memory_shapes import Labelling

#: A fragment's tag is its chunk's number, shifted by this, and its label there.
_LABEL_BITS = 32


def _chunked(array: Any, other: Any = None) -> Chunked:
    """With no empty chunks, which would come between neighbours."""
    cut = Chunked(array, other)
    chunks = tuple(tuple(size for size in sizes if size > 0) or (0,) for sizes in cut.array.chunks)
    return cut if chunks == cut.array.chunks else Chunked(cut.array.rechunk(chunks), cut.mask)


def _like_input(result: Any, array: Any) -> Any:
    return result if any_lazy(array) else result.compute()


def _stencil(array: Any, function: Callable[[Any], Any], reach: Sequence[int], dtype: str) -> Any:
    cut = _chunked(array).array
    function(np.zeros([min(size, 2) for size in cut.shape], np.uint8))  # Refuses bad settings now.
    cut = cut.rechunk({axis: -1 for axis, size in enumerate(cut.shape) if reach[axis] >= size > 0})
    depth = {axis: reach[axis] if count > 1 else 0 for axis, count in enumerate(cut.numblocks)}
    meta = meta_from_array(cut, dtype=dtype)
    return _like_input(da.map_overlap(function, cut, depth=depth, boundary="none", dtype=dtype, meta=meta), array)


def median(array: Any, radius: Sequence[int]) -> Any:
    dtype = _memory_shapes.median_type(array.dtype.name)
    return _stencil(array, partial(_memory_shapes.median, radius=radius), radius, dtype)


def gaussian(array: Any, sigma: Sequence[float], spacing: Sequence[float]) -> Any:
    task = partial(_memory_shapes.gaussian, sigma=sigma, spacing=spacing)
    return _stencil(array, task, _native.gaussian_radius(sigma, spacing), _native.log_type(array.dtype.name))


def morph(mask: Any, operation: _native.Morphology, radius: Sequence[int]) -> Any:
    steps = 2 if operation in (_native.Morphology.opening, _native.Morphology.closing) else 1
    task = partial(_memory_shapes.morph, operation=operation, radius=radius)
    return _stencil(mask, task, [steps * each for each in radius], "bool")


class _Place(NamedTuple):
    """Where a chunk is."""

    number: int
    block: tuple[int, ...]
    start: tuple[int, ...]


def _places(array: Any) -> Any:
    """A Dask array with one ``_Place`` for each chunk."""
    starts = [(0, *itertools.accumulate(sizes)) for sizes in array.chunks]
    places = [
        _Place(number, block, tuple(own[at] for own, at in zip(starts, block, strict=True)))
        for number, block in enumerate(np.ndindex(*array.numblocks))
    ]
    return da.from_array(boxed(places, array.numblocks), 1, name=False)


def _one_result(function: Callable[..., Any], place: PerItem, *chunks: Any) -> PerItem:
    return boxed([function(*chunks, place.item())], place.shape)


def _for_each_chunk(function: Callable[..., Any], places: Any, *arrays: Any) -> Any:
    """A Dask array with one object for each chunk: ``function(*chunks, place)``."""
    return da.map_blocks(
        partial(_one_result, function), places, *arrays, chunks=places.chunks, meta=objects(places.ndim)
    )


class _Part(NamedTuple):
    """What the first pass keeps of a chunk."""

    place: _Place
    fragments: NDArray[np.uint64]
    #: For each axis, the labels of the first and the last layer.
    faces: list[tuple[NDArray[np.uint32], NDArray[np.uint32]]]

    def tags(self, towards: Sequence[int]) -> NDArray[np.uint64]:
        """Of the face, edge or corner that lies in a direction."""
        axis = next(axis for axis, step in enumerate(towards) if step)
        layers = tuple({-1: slice(1), 0: slice(None), 1: slice(-1, None)}[step] for step in towards)
        labels = self.faces[axis][towards[axis] > 0][layers].astype(np.uint64)
        return np.where(labels > 0, labels + np.uint64(self.place.number << _LABEL_BITS), labels)


def _describe(labelling: Labelling, shape: Sequence[int], chunk: Any, place: _Place) -> _Part:
    labels, fragments = _memory_shapes.describe_part(chunk, labelling, place.start, shape)
    return _Part(place, fragments, [(labels.take([0], axis), labels.take([-1], axis)) for axis in range(labels.ndim)])


def _join(fully: bool, around: PerItem, place: _Place) -> tuple[NDArray[np.uint64], bytes]:
    """A chunk's fragments, and the pairs of tags that touch across its seams with earlier chunks."""
    parts: list[_Part] = around.ravel().tolist()
    own = next(part for part in parts if part.place == place)
    joins = []
    for other in parts:
        towards = [theirs - ours for theirs, ours in zip(other.place.block, place.block, strict=True)]
        if other.place.number < place.number and (fully or np.count_nonzero(towards) == 1):
            near, far = own.tags(towards), other.tags([-step for step in towards])
            seam = np.zeros([2 if step else size for step, size in zip(towards, near.shape, strict=True)], np.uint64)
            for tags, side in ((near, -1), (far, 1)):
                seam[tuple({-1: slice(1), 0: slice(None), 1: slice(1, 2)}[side * step] for step in towards)] = tags
            joins.append(_native.find_joins(of_numpy(seam), fully))
    return own.fragments, b"".join(joins)


def _stitch(array: Any, labelling: Labelling, compute: Compute) -> list[list[int]]:
    """For each chunk, the result for each of its own labels."""
    places = _places(array)
    parts = _for_each_chunk(partial(_describe, labelling, array.shape), places, array)
    depth = {axis: int(count > 1) for axis, count in enumerate(array.numblocks)}
    around = da.overlap.overlap(parts, depth, "none")
    found = compute(_for_each_chunk(partial(_join, labelling.fully_connected), places, around))
    fragments, joins = zip(*found.flat, strict=True)

    firsts = np.cumsum([0, *map(len, fragments)], dtype=np.uint64)
    chunk, own = np.divmod(np.frombuffer(b"".join(joins), np.uint64), np.uint64(1 << _LABEL_BITS))
    results = _native.stitch(np.concatenate(fragments), firsts[chunk] + own - np.uint64(1), labelling)
    return [results[first:end].tolist() for first, end in itertools.pairwise(firsts)]


def _write(labelling: Labelling, dtype: str, chunk: Any, place: PerItem, get_results: Any) -> Any:
    return _memory_shapes.write_part(chunk, labelling, get_results()[place.item().number], dtype)


def label(mask: Any, labelling: Labelling) -> Any:
    image = _chunked(mask)
    dtype = labelling.result_type(image.array.shape)
    meta = meta_from_array(image.array, dtype=dtype)
    if max(image.array.numblocks) == 1 or 0 in image.array.shape:
        task = partial(_memory_shapes.label, labelling=labelling)
        return _like_input(da.map_blocks(task, image.array, meta=meta), mask)
    results = once(partial(_stitch, image.array, labelling), image.array)
    inputs = image.after(results)[0], _places(image.array), results
    written = da.map_blocks(partial(_write, labelling, dtype), *inputs, chunks=image.array.chunks, meta=meta)
    return _like_input(written, mask)


def _outline(labels: Any, intensity: Any, place: _Place) -> bytes:
    return _memory_shapes.outline(labels, intensity, place.start)


def _weigh(labels: Any, intensity: Any, outlines: PerItem, _: _Place) -> bytes:
    return _memory_shapes.weigh(labels, intensity, outlines.item())


def _merge(parts: Sequence[bytes]) -> bytes:
    return _native.merge_objects(parts)


def measure(labels: Any, intensity: Any, dtype: str) -> dict[str, NDArray[Any]]:
    image = _chunked(labels, intensity)
    places = _places(image.array)

    def run(function: Callable[..., bytes], *given: Any) -> bytes:
        parts = _for_each_chunk(function, places, image.array, image.mask, *given)
        merged: bytes = image.merged(parts, _merge).compute().item()
        return merged

    found = run(_outline)
    if intensity is not None:
        found = _merge([found, run(_weigh, image.spread([found]))])
    return _native.object_columns(found, dtype, range(image.array.ndim))
