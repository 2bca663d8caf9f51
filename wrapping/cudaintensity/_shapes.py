"""The public functions that see where a pixel is: their arguments, and the choice between memory and Dask."""

import math
import operator
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _colour, _memory, _memory_shapes, _native, _xarray
from ._functions import counts, prepare
from ._memory_shapes import Labelling

_MOST_DIMENSIONS = 4
_STATISTICS = ["minimum", "maximum", "mean", "sigma"]

Radius = int | Sequence[int]
Lengths = float | Sequence[float]


def _prepare(a: Any, other: Any = None) -> tuple[Any, Any, Any, tuple[int, ...]]:
    """The module that does the work, the bare arrays, and the first one's shape."""
    backend, array, second, _ = prepare(a, other)
    shape = tuple(backend.describe(array)[0])
    if not 1 <= len(shape) <= _MOST_DIMENSIONS:
        raise ValueError(f"the array must have 1 to {_MOST_DIMENSIONS} dimensions, but it has {len(shape)}")
    if any(math.isnan(size) for size in shape):
        raise ValueError("the Dask array's chunks have unknown sizes: call its compute_chunk_sizes()")
    return _memory_shapes if backend is _memory else import_module("._dask_shapes", __package__), array, second, shape


def _per_axis(name: str, values: list[Any], given: Any, shape: Sequence[int]) -> list[Any]:
    if np.ndim(given) > 0 and len(values) != len(shape):
        raise ValueError(f"{name} has {len(values)} numbers, but the array has {len(shape)} axes")
    return values if np.ndim(given) > 0 else values * len(shape)


def _radius(radius: Radius, shape: Sequence[int]) -> list[int]:
    return _per_axis("radius", counts("radius", radius), radius, shape)


def _lengths(name: str, lengths: Lengths, shape: Sequence[int]) -> list[float]:
    given = np.asarray(lengths)
    if given.ndim > 1 or given.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a number, or one for each axis, not {lengths!r}")
    return _per_axis(name, given.astype(float).ravel().tolist(), given, shape)


def _spacing(spacing: Lengths | None, shape: Sequence[int], *images: Any) -> list[float]:
    """As given; or else that of the first ``itk.Image``, whose axes are in the other order; or else 1."""
    if spacing is None:
        own = (tuple(image.GetSpacing())[::-1] for image in images if hasattr(image, "GetSpacing"))
        spacing = next(own, 1)
    lengths = _lengths("spacing", spacing, shape)
    if not all(0 < length < math.inf for length in lengths):
        raise ValueError(f"spacing must be finite and positive, but it is {spacing!r}")
    return lengths


def median(a: Any, radius: Radius = 1) -> Any:
    """The median of the box around each pixel, as an array of ``a``'s kind and type; for 16-bit floats, float32.

    ``radius`` is in pixels: one number, or one for each axis. Beyond the border, each pixel is the nearest one. NaN
    ranks above all numbers.
    """
    backend, array, _, shape = _prepare(a)
    return _xarray.per_pixel(backend.median(array, _radius(radius, shape)), a)


def gaussian(a: Any, sigma: Lengths, spacing: Lengths | None = None) -> Any:
    """A Gaussian blur: what ``scipy.ndimage.gaussian_filter(mode="nearest")`` gives, to the rounding of float32.

    Args:
        a: An array of 1 to 4 dimensions.
        sigma: One number, or one for each axis, in the unit of ``spacing``. An axis with 0 is left alone.
        spacing: Likewise. The default is an ``itk.Image``'s own, and otherwise 1.

    Returns:
        An array of ``a``'s kind: float64 for float64, and otherwise float32.
    """
    backend, array, _, shape = _prepare(a)
    return _xarray.per_pixel(backend.gaussian(array, _lengths("sigma", sigma, shape), _spacing(spacing, shape, a)), a)


def _morph(mask: Any, operation: _native.Morphology, radius: Radius) -> Any:
    backend, array, _, shape = _prepare(mask)
    return _xarray.per_pixel(backend.morph(array, operation, _radius(radius, shape)), mask)


def dilate(mask: Any, radius: Radius = 1) -> Any:
    """Grows the pixels that are not zero by ITK's ball, and returns a boolean array of ``mask``'s kind.

    ``radius`` is in pixels: one number, or one for each axis.
    """
    return _morph(mask, _native.Morphology.dilation, radius)


def erode(mask: Any, radius: Radius = 1) -> Any:
    """As ``dilate``, but it shrinks them. Nothing is eroded from the array's border."""
    return _morph(mask, _native.Morphology.erosion, radius)


def opening(mask: Any, radius: Radius = 1) -> Any:
    """``erode`` and then ``dilate``, which removes what the ball does not fit in."""
    return _morph(mask, _native.Morphology.opening, radius)


def closing(mask: Any, radius: Radius = 1) -> Any:
    """``dilate`` and then ``erode``, which fills the gaps that the ball does not fit in, as if zeros lay all around."""
    return _morph(mask, _native.Morphology.closing, radius)


def fill_holes(mask: Any, fully_connected: bool = False) -> Any:
    """A boolean array of ``mask``'s kind, true but for the zeros from which other zeros lead to the border.

    With ``fully_connected``, they may lead through an edge or a corner. An axis of one pixel is all border.
    """
    backend, array, _, _ = _prepare(mask)
    return _xarray.per_pixel(backend.label(array, Labelling(bool(fully_connected), True)), mask)


def _size(name: str, value: Any) -> int:
    if not hasattr(value, "__index__") or np.ndim(value) > 0:
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if value < 0:
        raise ValueError(f"{name} cannot be negative, but is {value}")
    return min(operator.index(value), 2**63)


def label(mask: Any, fully_connected: bool = False, min_size: int = 0, largest: int | None = None) -> Any:
    """Numbers the connected objects from 1, largest first. Of equal ones, that with the earlier pixel comes first.

    Args:
        mask: An array of 1 to 4 dimensions. Objects are made of its pixels that are not zero.
        fully_connected: Pixels that share only an edge or a corner are connected too.
        min_size: Objects with fewer pixels are dropped.
        largest: Only this many are kept.

    Returns:
        An array of ``mask``'s kind: int32, or int64 from 2**32 - 1 pixels on.
    """
    backend, array, _, _ = _prepare(mask)
    most = None if largest is None else _size("largest", largest)
    labelling = Labelling(bool(fully_connected), False, _size("min_size", min_size), most)
    return _xarray.per_pixel(backend.label(array, labelling), mask)


def measure(labels: Any, intensity: Any = None, spacing: Lengths | None = None) -> dict[str, NDArray[Any]]:
    """A table with a row for each label other than 0, as NumPy columns that ``pandas.DataFrame`` takes.

    Args:
        labels: An array of integers or bools.
        intensity: An array of the same shape. Its NaN are skipped.
        spacing: One number, or one for each axis. The default is an ``itk.Image``'s own, and otherwise 1.

    Returns:
        ``label``, ``count`` and ``volume``. For each axis ``n``, ``centroid_n`` in the unit of ``spacing``, from the
        first pixel's centre; and the bounding box as a slice of pixels, ``start_n`` and ``stop_n``. With ``intensity``,
        its ``minimum``, ``maximum``, ``mean`` and ``sigma``, as in ``statistics``.
    """
    if _xarray.is_labelled(intensity):
        intensity = _xarray.aligned_mask(intensity, labels, "intensity")
    elif _colour.is_colour(intensity):
        intensity = _colour.luminance(intensity)
    if _colour.is_colour(labels):
        raise TypeError("labels must be bools or integers, not colours")
    backend, array, values, shape = _prepare(labels, intensity)
    lengths = _spacing(spacing, shape, labels, intensity)
    dtype = backend.describe(array)[1]
    if _native.computed_type(dtype).startswith("float"):
        raise TypeError(f"labels must be bools or integers, not {dtype}")
    if values is not None and (other := tuple(values.shape if hasattr(values, "shape") else np.shape(values))) != shape:
        raise ValueError(f"intensity has the shape {other}, but labels has {shape}")

    found = backend.measure(array, values, dtype)
    table = {"label": found["label"], "count": found["count"], "volume": found["count"] * math.prod(lengths)}
    table |= {f"centroid_{axis}": found[f"centroid_{axis}"] * length for axis, length in enumerate(lengths)}
    rest = [f"{end}_{axis}" for axis in range(len(shape)) for end in ("start", "stop")]
    return table | {name: found[name] for name in rest + ([] if values is None else _STATISTICS)}
