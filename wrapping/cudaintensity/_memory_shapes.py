"""Smoothing, morphology and labels of arrays that are all in memory, on the host or a GPU."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._layout import Layout, of_numpy
from ._libraries import Operand, is_a, operand
from ._memory import Image
from ._memory import describe as describe


class Labelling(NamedTuple):
    """What is to be made of a mask's components."""

    fully_connected: bool
    #: Fill its holes, and number nothing.
    fills: bool
    min_size: int = 0
    largest: int | None = None

    def result_type(self, shape: Sequence[int]) -> str:
        """At most every other pixel is an object."""
        return "bool" if self.fills else "int32" if math.prod(shape) < 2**32 - 1 else "int64"


def _filled(array: Any) -> Any:
    """What a masked array hides is background."""
    return array.filled(0) if is_a(array, "numpy.ma", "MaskedArray") else array


def _to_smooth(array: Any, shaped: bool) -> Image:
    image = Image(array, shaped=shaped, long_rows=True)
    if image.source.hidden is not None and image.source.hidden.any():
        raise TypeError("smoothing cannot leave out the pixels that a masked array hides: fill them first")
    return image


def median_type(dtype: str) -> str:
    return dtype if dtype == "bool" else _native.computed_type(dtype)


def median(array: Any, radius: Sequence[int]) -> Any:
    image = _to_smooth(array, False)
    own = image.in_own_order(radius)
    return image.write(median_type(image.layout.dtype), lambda to: _native.median(image.layout, own, to))


def gaussian(array: Any, sigma: Sequence[float], spacing: Sequence[float]) -> Any:
    image = _to_smooth(array, True)  # The rounding depends on the order of the axes.
    sigma, spacing = image.in_own_order(sigma), image.in_own_order(spacing)
    return image.write(
        _native.log_type(image.layout.dtype), lambda to: _native.gaussian(image.layout, sigma, spacing, to)
    )


def morph(mask: Any, operation: _native.Morphology, radius: Sequence[int]) -> Any:
    image = Image(_filled(mask), long_rows=True)
    own = image.in_own_order(radius)
    return image.write("bool", lambda to: _native.morph(image.layout.as_mask(), operation, own, to))


def label(mask: Any, labelling: Labelling) -> Any:
    image = Image(_filled(mask), shaped=not labelling.fills, long_rows=True)  # The order of the pixels settles ties.
    dtype = labelling.result_type(image.layout.shape)
    return image.write(dtype, lambda to: _native.label(image.layout.as_mask(), labelling, to))


def describe_part(
    mask: Any, labelling: Labelling, start: Sequence[int], shape: Sequence[int]
) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
    """A chunk's own labels, on the host, and a row for each that ``_native.stitch`` takes."""
    source = operand(_filled(mask))
    labels = np.empty(source.layout.shape, np.uint32)
    fragments = _native.describe_part(source.layout.as_mask(), labelling, start, shape, of_numpy(labels))
    return labels, np.frombuffer(fragments, np.uint64).reshape(-1, 3)


def write_part(mask: Any, labelling: Labelling, results: Sequence[int], dtype: str) -> Any:
    """A chunk of the result, given that for each of its own labels."""
    image, values = Image(_filled(mask), shaped=True), np.array(results, np.uint64)
    return image.write(dtype, lambda to: _native.write_part(image.layout.as_mask(), labelling, values, to))


def _measured(labels: Any, intensity: Any) -> tuple[list[Layout], list[Operand]]:
    """The layouts, as the extension takes them, and what keeps them valid."""
    if is_a(intensity, "numpy.ma", "MaskedArray"):
        intensity = intensity.astype(float).filled(math.nan)
    owners = [operand(each) for each in (intensity, _filled(labels)) if each is not None]
    return [owner.layout for owner in owners], owners


def measure(labels: Any, intensity: Any, dtype: str) -> dict[str, NDArray[Any]]:
    layouts, owners = _measured(labels, intensity)
    shape, strides = owners[-1].layout.shape, owners[-1].layout.strides
    order = sorted(range(len(shape)), key=lambda axis: (shape[axis] > 1, -abs(strides[axis])))
    return _native.measure([layout.transposed(order) for layout in layouts], dtype, order)


def outline(labels: Any, intensity: Any, start: Sequence[int]) -> bytes:
    """A chunk's part of the first pass of ``measure``."""
    layouts, _owners = _measured(labels, intensity)
    return _native.outline(layouts, start)


def weigh(labels: Any, intensity: Any, outlines: bytes) -> bytes:
    """Its part of the second."""
    layouts, _owners = _measured(labels, intensity)
    return _native.weigh(layouts, outlines)
