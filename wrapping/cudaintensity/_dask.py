"""The functions on Dask and Zarr arrays. Workers read their own chunks, and only extrema, sums and counts are merged.

A batch whose items each lie in one chunk needs no merging: the functions for memory run on each chunk.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import dask
import numpy as np
from numpy.typing import NDArray

from . import _memory, _native
from ._dask_chunks import Chunked, any_lazy, map_pixels, map_to_several, pieces
from ._dask_once import Compute, once
from ._memory import BiasSettings, Bounds, Settings

#: An item's thresholds, and the number of its outliers.
Choice = tuple[list[float], int]


def _compute(step: Any) -> Any:
    return step.compute()


def _items(compute: Compute, step: Any) -> list[Any]:
    """Computes a pass, and lists its result for each item."""
    return list(compute(step).flat)


def _merge_bounds(parts: Sequence[Bounds]) -> Bounds:
    return min(part[0] for part in parts), max(part[1] for part in parts)


def _bounds(compute: Compute, image: Chunked, finite: bool) -> list[Bounds]:
    return _items(compute, image.reduce(lambda piece, mask, _: _memory.extrema(piece, mask, finite), _merge_bounds))


def _counts(compute: Compute, image: Chunked, settings: Settings) -> tuple[list[NDArray[np.int64]], list[Bounds]]:
    """Each item's histogram, and the bounds that set its edges."""
    bounds = [settings.range] * math.prod(image.batch_shape) if settings.range else _bounds(compute, image, True)
    step = image.reduce(lambda piece, mask, own: _memory.count(piece, mask, settings, own), sum, bounds)
    return _items(compute, step), bounds


class _Progress(NamedTuple):
    """How far an item has come, in work of several passes."""

    #: What its passes have found so far.
    history: tuple[Any, ...] = ()
    #: Set when it needs no more passes.
    outcome: Any = None


class _Passes:
    """The steps of one pass of a threshold, as ``Chunked.reduce`` takes them.

    A piece's result is its measurement, and whether it has a mask. It is None for an item that is done.
    """

    def __init__(self, dtype: str, settings: Settings, in_batch: bool, for_segment: bool) -> None:
        self._dtype, self._settings, self._in_batch, self._for_segment = dtype, settings, in_batch, for_segment

    def measure(self, piece: Any, mask: Any, progress: _Progress) -> Any:
        if progress.outcome is not None:
            return None
        masked = mask is not None or np.ma.getmask(piece) is not np.ma.nomask
        return _memory.measure(piece, mask, self._settings, *progress.history), masked

    def merge(self, parts: Sequence[Any]) -> Any:
        if parts[0] is None:
            return None
        return _native.merge(self._dtype, [found for found, _ in parts]), any(masked for _, masked in parts)

    def finish(self, merged: Any, progress: _Progress) -> _Progress:
        """Chooses on the worker, so that the counts of many items never gather in one place."""
        if merged is None:
            return progress
        found, masked = merged
        history = (*progress.history, found)
        plan = _native.Plan(self._dtype, self._settings, history)
        if not plan.done:
            return _Progress(history)
        return _Progress(outcome=plan.choose(self._in_batch, masked and self._for_segment))


def _run_passes(image: Chunked, passes: Any, compute: Compute) -> list[Any]:
    """Each item's outcome. How many passes that takes depends on the pixels."""
    items: list[Any] = [_Progress()] * math.prod(image.batch_shape)
    while any(item.outcome is None for item in items):
        items = _items(compute, image.reduce(passes.measure, passes.merge, items, passes.finish))
    return [item.outcome for item in items]


def _choose(image: Chunked, settings: Settings, for_segment: bool, compute: Compute) -> list[Choice]:
    return _run_passes(image, _Passes(image.dtype, settings, bool(image.batch), for_segment), compute)


def threshold(array: Any, mask: Any, axis: Any, settings: Settings) -> Any:
    image = Chunked(array, mask, axis)
    _native.Plan(image.dtype, settings, ())  # Refuses bad settings before anything is read.
    if image.has_whole_items:
        return image.compute_whole_items(partial(_memory.threshold, axis=image.pooled, settings=settings))
    choices = _choose(image, settings, False, _compute)
    if not image.batch and settings.classes is None:
        return choices[0][0][0], choices[0][1]
    values = _memory.threshold_array(choices, image.dtype, settings)
    outliers = np.array([count for _, count in choices], "int64").reshape(image.batch_shape)
    return values.reshape(image.batch_shape + values.shape[1:]), outliers if image.batch else choices[0][1]


def _mark(
    batch: Sequence[int], settings: Settings, invert: bool, chunk: Any, mask: Any, numbers: Any, get_choices: Any
) -> Any:
    """A chunk of ``segment``. ``numbers`` says which items it has pieces of: none when Dask asks for its kind."""
    if numbers.size == 1:
        return _memory.mark(chunk, mask, get_choices()[numbers.item()][0], settings, invert)
    result = np.empty_like(chunk, settings.segment_type)
    for number, (index, piece, selected) in zip(numbers.flat, pieces(batch, chunk, mask), strict=False):
        result[index] = _memory.mark(piece, selected, get_choices()[number][0], settings, invert)
    return result


def segment(array: Any, mask: Any, axis: Any, settings: Settings, invert: bool) -> Any:
    image = Chunked(array, mask, axis)
    _native.Plan(image.dtype, settings, ())
    if image.has_whole_items:
        task = partial(_memory.segment, axis=image.pooled, settings=settings, invert=invert)
        inputs = [image.array, image.mask]
    else:
        choices = once(partial(_choose, image, settings, True), image.array, image.mask)
        task = partial(_mark, image.batch, settings, invert)
        inputs = [*image.after(choices), image.spread(range(math.prod(image.batch_shape))), choices]
    result = map_pixels(task, settings.segment_type, *inputs)
    return result if any_lazy(array, mask) else result.compute()


def histogram(array: Any, mask: Any, axis: Any, settings: Settings) -> Any:
    image = Chunked(array, mask, axis)
    size = len(_native.edges(image.dtype, settings, (0, 1)))
    if image.has_whole_items:
        return image.compute_whole_items(partial(_memory.histogram, axis=image.pooled, settings=settings))
    counts, bounds = _counts(_compute, image, settings)
    edges = [_native.edges(image.dtype, settings, own) for own in bounds]
    shape = image.batch_shape
    return np.array(counts, "int64").reshape(*shape, size - 1), np.array(edges).reshape(*shape, size)


def log(array: Any) -> Any:
    image = Chunked(array)
    result = map_pixels(_memory.log, _native.log_type(image.dtype), image.array)
    return result if any_lazy(array) else result.compute()


def correct_bias(array: Any, mask: Any, axis: Any, settings: BiasSettings, with_field: bool) -> tuple[Any, Any]:
    """The fit needs all of an item at once, so each is gathered in one chunk."""
    cut = Chunked(array, mask, axis)
    image = Chunked(cut.array.rechunk(dict.fromkeys(cut.pooled, -1)), cut.mask, axis)
    task = partial(_memory.correct_bias, axis=image.pooled, settings=settings, with_field=with_field)
    dtypes = [_native.log_type(image.dtype), "float32"]
    results = map_to_several(task, dtypes[: 1 + with_field], image.array, image.mask)
    corrected, *field = results if any_lazy(array, mask) else dask.compute(*results)
    return corrected, field[0] if with_field else None


def extrema(array: Any, mask: Any, finite: bool) -> Bounds:
    return _bounds(_compute, Chunked(array, mask), finite)[0]


def item_extrema(array: Any, mask: Any, axis: Any) -> Any:
    image = Chunked(array, mask, axis)
    if image.has_whole_items:
        return image.compute_whole_items(partial(_memory.item_extrema, axis=image.pooled))
    return _memory.extrema_arrays(_bounds(_compute, image, False), image.dtype, image.batch_shape)


def _summarize(dtype: str, in_batch: bool, sums: Any, _: None) -> Any:
    return _native.summarize(dtype, sums, in_batch)


def _merge_sums(dtype: str, parts: Sequence[Any]) -> Any:
    return _native.merge_sums(dtype, parts)


def statistics(array: Any, mask: Any, axis: Any) -> tuple[Any, ...]:
    image = Chunked(array, mask, axis)
    if image.has_whole_items:
        return image.compute_whole_items(partial(_memory.statistics, axis=image.pooled))
    merge, finish = partial(_merge_sums, image.dtype), partial(_summarize, image.dtype, bool(image.batch))
    step = image.reduce(lambda piece, own, _: _memory.sums(piece, own), merge, None, finish)
    return _memory.statistics_columns(_items(_compute, step), image.dtype, image.batch_shape)


class _PercentilePasses(NamedTuple):
    """As ``_Passes``, for percentiles. A piece's result is its counts."""

    dtype: str
    percents: list[float]
    pixels: int
    in_batch: bool

    def plan(self, history: Sequence[Any]) -> _native.PercentilePlan:
        return _native.PercentilePlan(self.dtype, self.percents, self.pixels, history)

    def measure(self, piece: Any, mask: Any, progress: _Progress) -> Any:
        return 0 if progress.outcome is not None else _memory.count_digits(piece, mask, self.plan(progress.history))

    def merge(self, parts: Sequence[Any]) -> Any:
        return sum(parts)

    def finish(self, counts: Any, progress: _Progress) -> _Progress:
        if progress.outcome is not None:
            return progress
        history = (*progress.history, counts)
        plan = self.plan(history)
        return _Progress(outcome=plan.values(self.in_batch)) if plan.done else _Progress(history)


def percentile(array: Any, mask: Any, axis: Any, percents: NDArray[np.float64]) -> Any:
    image = Chunked(array, mask, axis)
    pixels = math.prod(image.array.shape[each] for each in image.pooled)
    # An array whose chunks have unknown sizes is taken for a large one.
    passes = _PercentilePasses(
        image.dtype, percents.ravel().tolist(), 2**32 if math.isnan(pixels) else pixels, bool(image.batch)
    )
    passes.plan(())  # Refuses a bad percent before anything is read.
    if image.has_whole_items:
        (values,) = image.compute_whole_items(partial(_memory.item_percentiles, axis=image.pooled, percents=percents))
        return _memory.percents_first(values, values.shape[:-1], percents)
    return _memory.percents_first(_run_passes(image, passes, _compute), image.batch_shape, percents)


def describe(array: Any) -> tuple[Sequence[int], str]:
    return array.shape, array.dtype.name
