"""The functions on arrays that are all in memory, on the host or a GPU."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._device_array import DeviceArray
from ._layout import HOST, Layout
from ._libraries import is_a, operand

Bounds = tuple[float, float]


class Settings(NamedTuple):
    """What the caller asked of a threshold or a histogram, checked for its types."""

    method: str
    bins: int | None
    range: tuple[float, float] | None
    classes: int | None = None

    @property
    def segment_type(self) -> str:
        return "bool" if self.classes is None else "uint8"


class BiasSettings(NamedTuple):
    """What the caller asked of bias correction, checked for its types."""

    iterations: Sequence[int]
    convergence_threshold: float
    #: One for each axis of an item.
    control_points: Sequence[int]
    spline_order: int
    bins: int
    fwhm: float
    noise: float


def check_mask_shape(shape: Sequence[int], mask_shape: Sequence[int]) -> None:
    sizes = zip(reversed(shape), reversed(mask_shape), strict=False)
    if len(mask_shape) > len(shape) or any(own not in (1, size) for size, own in sizes):
        raise ValueError(f"the mask's shape, {tuple(mask_shape)}, does not broadcast to the array's, {tuple(shape)}")


def batch_axes(axis: Any, dimensions: int) -> list[int]:
    """The axes that ``axis`` does not pool."""
    if axis is None:
        return []
    pooled = np.lib.array_utils.normalize_axis_tuple(axis, dimensions, "axis")
    return [each for each in range(dimensions) if each not in pooled]


class Image:
    """An array and its mask, with the batch axes first and the others in the order of memory.

    With ``shaped``, those keep their own order, for work whose result depends on it. With ``long_rows``, any of one
    pixel come first, which changes no pixel's place in memory.
    """

    def __init__(
        self, array: Any, mask: Any = None, axis: Any = None, shaped: bool = False, long_rows: bool = False
    ) -> None:
        self.source = operand(array)
        self.layout = self.source.layout
        self._selection = None if mask is None else operand(mask)
        if self._selection is not None:
            check_mask_shape(self.layout.shape, self._selection.layout.shape)
        for part in (self._selection, self.source):
            if part is not None and part.hidden is not None:
                selected = ~part.hidden if mask is None else ~part.hidden & (np.asarray(mask) != 0)
                self._selection = operand(mask := selected)
        self.mask = None if self._selection is None else self._selection.layout.broadcast_to(self.layout.shape)

        strides = self.layout.strides
        self.batch = batch_axes(axis, len(strides))
        pooled = [each for each in range(len(strides)) if each not in self.batch]
        pooled = pooled if shaped else sorted(pooled, key=lambda each: -abs(strides[each]))
        order = self.batch + sorted(pooled, key=lambda each: long_rows and self.layout.shape[each] > 1)
        self._order = None if order == sorted(order) else order
        if self._order:
            self.layout = self.layout.transposed(order)
            self.mask = self.mask and self.mask.transposed(order)

    @property
    def batch_shape(self) -> Sequence[int]:
        return self.layout.shape[: len(self.batch)]

    def in_own_order(self, values: Sequence[Any]) -> Sequence[Any]:
        """One value for each of the caller's axes, in the order of ``layout``."""
        return [values[each] for each in self._order] if self._order else values

    def write(self, dtype: str, fill: Callable[[Layout], object]) -> Any:
        """A result for each pixel, of the caller's kind."""
        result = self.source.empty(self.layout.shape, dtype)
        target = operand(result)
        fill(target.layout)
        if self._order:
            result = self.source.transpose(result, [self._order.index(each) for each in range(len(self._order))])
        return self.source.like_input(result)

    def per_item(self, values: Any, dtype: str, *last: int) -> NDArray[Any]:
        """Each item's values, in the batch's shape."""
        return np.asarray(values, dtype).reshape(*self.batch_shape, *last)


def no_extrema(dtype: str) -> Bounds:
    """What stands for the least and the greatest of no values, in an array of this type."""
    return (math.nan, math.nan) if dtype.startswith("float") else (np.iinfo(dtype).max, np.iinfo(dtype).min)


def threshold_array(choices: Sequence[tuple[list[float], int]], dtype: str, settings: Settings) -> NDArray[Any]:
    """The thresholds of the items, with a last axis if there are classes. No pixel is above those of an empty item."""
    if settings.classes is not None:
        size = settings.classes - 1
        return np.array([values or [math.nan] * size for values, _ in choices], float).reshape(-1, size)
    dtype = _native.computed_type(dtype)
    missing = no_extrema(dtype)[0]
    return np.array([values[0] if values else missing for values, _ in choices], dtype)


def threshold(array: Any, mask: Any, axis: Any, settings: Settings) -> tuple[Any, Any]:
    """The thresholds, and the number of outliers: an int, or for a batch a NumPy array."""
    image = Image(array, mask, axis)
    choices = _native.threshold(image.layout, image.mask, len(image.batch), settings, None, False)
    if not image.batch and settings.classes is None:
        return choices[0][0][0], choices[0][1]
    values = threshold_array(choices, image.layout.dtype, settings)
    outliers = image.per_item([count for _, count in choices], "int64") if image.batch else choices[0][1]
    return image.source.from_numpy(image.per_item(values, values.dtype.name, *values.shape[1:])), outliers


def segment(array: Any, mask: Any, axis: Any, settings: Settings, invert: bool) -> Any:
    image = Image(array, mask, axis)
    return image.write(
        settings.segment_type,
        lambda to: _native.threshold(image.layout, image.mask, len(image.batch), settings, to, invert),
    )


def histogram(array: Any, mask: Any, axis: Any, settings: Settings) -> tuple[Any, Any]:
    image = Image(array, mask, axis)
    counts, edges = _native.histogram(image.layout, image.mask, len(image.batch), settings)
    if not image.batch:
        return image.source.from_histogram(counts, edges)
    size = len(_native.edges(image.layout.dtype, settings, (0, 1)))
    counts, edges = image.per_item(counts, "int64", size - 1), image.per_item(edges, "float64", size)
    return image.source.from_numpy(counts), image.source.from_numpy(edges)


def log(array: Any) -> Any:
    image = Image(array)
    return image.write(_native.log_type(image.layout.dtype), lambda to: _native.log(image.layout, to))


def correct_bias(array: Any, mask: Any, axis: Any, settings: BiasSettings, with_field: bool) -> tuple[Any, Any]:
    """The corrected array, and the field or None."""
    image = Image(array, mask, axis, shaped=True)
    correct = partial(_native.correct_bias, image.layout, image.mask, len(image.batch), settings, mask is None)
    fields = []

    def fill(to: Layout) -> None:
        fields.append(image.write("float32", partial(correct, to)) if with_field else correct(to, None))

    return image.write(_native.log_type(image.layout.dtype), fill), fields[0]


def extrema(array: Any, mask: Any, finite: bool) -> Bounds:
    """Infinity and minus infinity if there are no values."""
    image = Image(array, mask)
    return _native.extrema(image.layout, image.mask, 0, finite)[0]


def extrema_arrays(found: Sequence[Bounds], dtype: str, shape: Sequence[int]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The minima and the maxima of a batch."""
    dtype = _native.computed_type(dtype)
    nothing = no_extrema(dtype)
    both = np.array([each if each[0] <= each[1] else nothing for each in found], dtype).reshape(*shape, 2)
    return both[..., 0].copy(), both[..., 1].copy()


def item_extrema(array: Any, mask: Any, axis: Any) -> tuple[Any, Any]:
    image = Image(array, mask, axis)
    found = _native.extrema(image.layout, image.mask, len(image.batch), False)
    least, greatest = extrema_arrays(found, image.layout.dtype, image.batch_shape)
    return image.source.from_numpy(least), image.source.from_numpy(greatest)


def statistics_columns(
    rows: Sequence[tuple[int, Bounds, float, float]], dtype: str, shape: Sequence[int]
) -> tuple[Any, ...]:
    """The count, minimum, maximum, mean and sigma: numbers, or for a batch of this shape NumPy arrays."""
    if not shape:
        count, bounds, mean, sigma = rows[0]
        return count, *bounds, mean, sigma

    def column(place: int, kind: str) -> NDArray[Any]:
        return np.array([row[place] for row in rows], kind).reshape(shape)

    least, greatest = extrema_arrays([row[1] for row in rows], dtype, shape)
    return column(0, "int64"), least, greatest, column(2, "float64"), column(3, "float64")


def statistics(array: Any, mask: Any, axis: Any) -> tuple[Any, ...]:
    image = Image(array, mask, axis)
    rows = _native.statistics(image.layout, image.mask, len(image.batch))
    columns = statistics_columns(rows, image.layout.dtype, image.batch_shape)
    return tuple(map(image.source.from_numpy, columns)) if image.batch else columns


def sums(array: Any, mask: Any) -> Any:
    image = Image(array, mask)
    return _native.sums(image.layout, image.mask)


def percents_first(values: Any, shape: Sequence[int], percents: NDArray[np.float64]) -> Any:
    """Each item's percentiles in turn, as NumPy arranges them: a float, or an array with the batch's axes last."""
    rows = np.reshape(values, (math.prod(shape), percents.size))
    result = rows.T.reshape((*percents.shape, *shape)).copy()
    return result if result.ndim else result.item()


def _percentiles(image: Image, percents: NDArray[np.float64]) -> NDArray[np.float64]:
    return _native.percentiles(image.layout, image.mask, len(image.batch), percents.ravel().tolist())


def percentile(array: Any, mask: Any, axis: Any, percents: NDArray[np.float64]) -> Any:
    image = Image(array, mask, axis)
    result = percents_first(_percentiles(image, percents), image.batch_shape, percents)
    return result if isinstance(result, float) else image.source.from_numpy(result)


def item_percentiles(array: Any, mask: Any, axis: Any, percents: NDArray[np.float64]) -> tuple[NDArray[np.float64]]:
    """As ``percentile``, but on the host and with the batch's axes first, so that chunks can be joined."""
    image = Image(array, mask, axis)
    return (image.per_item(_percentiles(image, percents), "float64", percents.size),)


def count_digits(array: Any, mask: Any, plan: _native.PercentilePlan) -> NDArray[np.int64]:
    """A chunk's part of a plan's next pass."""
    image = Image(array, mask)
    return plan.measure(image.layout, image.mask)


def to_device(array: Any, device: int, otherwise: Any) -> Any:
    """The array on ``device``, or ``otherwise`` if that is the host. An array in memory is checked either way."""
    lazy = is_a(array, "dask.array", "Array")
    if isinstance(array, DeviceArray) or (device == HOST and (lazy or is_a(array, "zarr", "Array"))):
        return otherwise
    source = operand(array.compute() if lazy else array)
    if source.hidden is not None and source.hidden.any():
        raise TypeError("a DeviceArray has no mask: upload a.data and ~a.mask, and give the second as mask")
    layout = source.layout
    computed = _native.computed_type(layout.dtype)
    if device == HOST:
        return otherwise
    dtype = computed if layout.dtype == "bfloat16" else layout.dtype  # NumPy has no such type.
    result = DeviceArray(layout.shape, dtype, device if layout.device == HOST else layout.device)
    _native.copy(layout.as_stored(), result.layout.as_stored())
    return result


def count(array: Any, mask: Any, settings: Settings, bounds: Bounds) -> NDArray[np.int64]:
    image = Image(array, mask)
    return _native.count(image.layout, image.mask, settings, bounds)


def measure(array: Any, mask: Any, settings: Settings, *history: Any) -> Any:
    """A chunk's part of the pass that follows those in ``history``."""
    image = Image(array, mask)
    return _native.Plan(image.layout.dtype, settings, history).measure(image.layout, image.mask)


def mark(array: Any, mask: Any, thresholds: Sequence[float], settings: Settings, invert: bool) -> Any:
    image = Image(array, mask)
    labels = settings.classes is not None
    return image.write(
        settings.segment_type, lambda to: _native.mark(image.layout, image.mask, thresholds, labels, invert, to)
    )


def describe(array: Any) -> tuple[Sequence[int], str]:
    """The shape and the type."""
    layout = operand(array).layout
    return layout.shape, layout.dtype
