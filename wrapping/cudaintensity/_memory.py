"""The functions on arrays that are all in memory, on the host or a GPU."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._layout import Layout
from ._libraries import operand

Settings = tuple[str, int | None, tuple[float, float] | None]
Bounds = tuple[float, float]


def check_mask_shape(shape: Sequence[int], mask_shape: Sequence[int]) -> None:
    if tuple(shape) != tuple(mask_shape):
        raise ValueError(f"the mask has shape {tuple(mask_shape)}, but the array has {tuple(shape)}")


def batch_axes(axis: Any, dimensions: int) -> list[int]:
    """The axes that ``axis`` does not pool."""
    if axis is None:
        return []
    pooled = np.lib.array_utils.normalize_axis_tuple(axis, dimensions, "axis")
    return [each for each in range(dimensions) if each not in pooled]


class Image:
    """An array and its mask, with the batch axes first and the others in the order of memory."""

    def __init__(self, array: Any, mask: Any = None, axis: Any = None) -> None:
        self.source = operand(array)
        self.layout = self.source.layout
        self._selection = None if mask is None else operand(mask)
        if self._selection is not None:
            check_mask_shape(self.layout.shape, self._selection.layout.shape)
        for part in (self._selection, self.source):
            if part is not None and part.hidden is not None:
                selected = ~part.hidden if mask is None else ~part.hidden & (np.asarray(mask) != 0)
                self._selection = operand(mask := selected)
        self.mask = None if self._selection is None else self._selection.layout

        strides = self.layout.strides
        self.batch = batch_axes(axis, len(strides))
        pooled = [each for each in range(len(strides)) if each not in self.batch]
        order = self.batch + sorted(pooled, key=lambda each: -abs(strides[each]))
        self._order = None if order == sorted(order) else order
        if self._order:
            self.layout = self.layout.transposed(order)
            self.mask = self.mask and self.mask.transposed(order)

    def write(self, dtype: str, fill: Callable[[Layout], object]) -> Any:
        """A result for each pixel, of the caller's kind."""
        result = self.source.empty(self.layout.shape, dtype)
        target = operand(result)
        fill(target.layout)
        if self._order:
            result = self.source.transpose(result, [self._order.index(each) for each in range(len(self._order))])
        return self.source.like_input(result)


def threshold(array: Any, mask: Any, axis: Any, settings: Settings) -> Any:
    image = Image(array, mask, axis)
    values = _native.threshold(image.layout, image.mask, len(image.batch), settings, None)
    if not image.batch:
        return values[0]
    shape = image.layout.shape[: len(image.batch)]
    return image.source.from_numpy(np.array(values, _native.computed_type(image.layout.dtype)).reshape(shape))


def segment(array: Any, mask: Any, axis: Any, settings: Settings) -> Any:
    image = Image(array, mask, axis)
    return image.write("bool", lambda to: _native.threshold(image.layout, image.mask, len(image.batch), settings, to))


def histogram(array: Any, mask: Any, settings: Settings) -> tuple[Any, Any]:
    image = Image(array, mask)
    return image.source.from_histogram(*_native.histogram(image.layout, image.mask, settings))


def log(array: Any) -> Any:
    image = Image(array)
    return image.write(_native.log_type(image.layout.dtype), lambda to: _native.log(image.layout, to))


def extrema(array: Any, mask: Any, finite: bool) -> Bounds:
    """Infinity and minus infinity if there are no values."""
    image = Image(array, mask)
    return _native.extrema(image.layout, image.mask, finite)


def count(array: Any, mask: Any, settings: Settings, bounds: Bounds, for_threshold: bool) -> NDArray[np.int64]:
    image = Image(array, mask)
    return _native.count(image.layout, image.mask, settings, bounds, for_threshold)


def above(array: Any, mask: Any, value: float) -> Any:
    image = Image(array, mask)
    return image.write("bool", lambda to: _native.above(image.layout, image.mask, value, to))


def describe(array: Any) -> tuple[Sequence[int], str]:
    """The shape and the type."""
    layout = operand(array).layout
    return layout.shape, layout.dtype
