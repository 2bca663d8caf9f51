"""The public array functions: their arguments, and the choice between memory and Dask."""

import math
import operator
from importlib import import_module
from typing import Any

from . import _memory, _native
from ._libraries import is_a
from ._memory import Settings

Range = tuple[float, float]
Axes = int | tuple[int, ...]


def _unlabelled(array: Any) -> Any:
    return array.data if is_a(array, "xarray", "DataArray") else array


def _labelled(result: Any, array: Any) -> Any:
    return type(array)(result, array.coords, array.dims) if is_a(array, "xarray", "DataArray") else result


def _prepare(array: Any, mask: Any = None) -> tuple[Any, Any, Any]:
    """The module that does the work, the array and the mask."""
    if is_a(mask, "xarray", "DataArray") and is_a(array, "xarray", "DataArray"):
        mask = mask.transpose(*array.dims)
    array, mask = _unlabelled(array), _unlabelled(mask)
    lazy = is_a(array, "dask.array", "Array") or is_a(mask, "dask.array", "Array")
    return import_module("._dask", __package__) if lazy else _memory, array, mask


def _settings(method: str, bins: int | None, bounds: Range | None) -> Settings:
    if not isinstance(method, str):
        raise TypeError(f"method must be a name, not {type(method).__name__}")
    if bins is not None:
        if not hasattr(bins, "__index__"):
            raise TypeError(f"bins must be a whole number, not {type(bins).__name__}")
        bins = min(max(operator.index(bins), 0), 2**63)
    if bounds is not None:
        try:
            lower, upper = map(float, bounds)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"range must be two numbers, not {bounds!r}") from error
        bounds = lower, upper
    return method, bins, bounds


def threshold(
    a: Any,
    method: str = "otsu",
    bins: int | None = None,
    range: Range | None = None,
    mask: Any = None,
    axis: Axes | None = None,
) -> Any:
    """The value that separates dark pixels from bright ones. NaN and infinities do not count.

    Args:
        a: An array of bools, integers or floats.
        method: One of ``METHODS``, in any letter case.
        bins: With a number, the result is that of ITK's filter. The default is 256, but Otsu gives integers one bin for
            each value if 65,536 suffice, and then equals scikit-image.
        range: Only pixels from the first value to the second count.
        mask: An array of the same shape. Only pixels where it is not zero count.
        axis: The axes to pool, as in NumPy. The default is all.

    Returns:
        An int or a float. If ``axis`` leaves some axes, an array of ``a``'s kind with one threshold for each item.
    """
    backend, array, mask = _prepare(a, mask)
    return backend.threshold(array, mask, axis, _settings(method, bins, range))


def segment(
    a: Any,
    method: str = "otsu",
    bins: int | None = None,
    range: Range | None = None,
    mask: Any = None,
    axis: Axes | None = None,
) -> Any:
    """A boolean array of ``a``'s kind, true where a pixel is above ``threshold`` and inside the mask."""
    backend, array, mask = _prepare(a, mask)
    return _labelled(backend.segment(array, mask, axis, _settings(method, bins, range)), a)


def histogram(a: Any, bins: int = 256, range: Range | None = None, mask: Any = None) -> tuple[Any, Any]:
    """The int64 counts and the ``bins + 1`` float64 edges of ITK's histogram, as arrays of ``a``'s kind.

    The default range is the whole type for 8-bit pixels. For others it is the finite minimum and maximum, with a
    margin of a hundredth of a bin above. ``mask`` is as in ``threshold``.
    """
    backend, array, mask = _prepare(a, mask)
    counts, edges = backend.histogram(array, mask, _settings("otsu", bins, range))
    return counts, edges


def minmax(a: Any) -> tuple[Any, Any]:
    """The least and the greatest pixel, as ints or floats. NaN is skipped, and is the result if there is no other."""
    backend, array, _ = _prepare(a)
    least, greatest = backend.extrema(array, None, False)
    if least <= greatest:
        return least, greatest
    shape, dtype = backend.describe(array)
    if 0 in shape or not _native.computed_type(dtype).startswith("float"):
        raise ValueError("the array is empty or all masked, so it has no minimum or maximum")
    return math.nan, math.nan


def log(a: Any) -> Any:
    """The natural logarithm, as an array of ``a``'s kind: float64 for float64, and otherwise float32."""
    backend, array, _ = _prepare(a)
    return _labelled(backend.log(array), a)
