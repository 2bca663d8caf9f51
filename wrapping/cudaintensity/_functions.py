"""The public array functions: their arguments, and the choice between memory and Dask."""

import math
import operator
import warnings
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from . import _colour, _memory, _native, _xarray
from ._libraries import is_a
from ._memory import BiasSettings, Settings

Range = tuple[float, float]
Axes = int | str | tuple[int | str, ...]


def _backend(array: Any, mask: Any) -> Any:
    """The module that does the work."""
    lazy = is_a(array, "dask.array", "Array") or is_a(mask, "dask.array", "Array")
    # Beside a tensor or a GPU array, a Zarr mask is loaded, so that the result is of the array's kind.
    stored = is_a(array, "zarr", "Array") or (is_a(mask, "zarr", "Array") and isinstance(array, np.ndarray))
    if stored and find_spec("dask") is None:
        message = "the Zarr array is loaded whole, because Dask is not installed: pip install 'dask[array]'"
        warnings.warn(message, RuntimeWarning, stacklevel=4)
        return _memory
    return import_module("._dask", __package__) if lazy or stored else _memory


def prepare(a: Any, mask: Any = None, axis: Axes | None = None) -> tuple[Any, Any, Any, Any]:
    """The module that does the work, the bare array and mask, and the numbers of the axes."""
    array = a.data if _xarray.is_labelled(a) else _colour.luminance(a) if _colour.is_colour(a) else a
    if mask is not None:
        if _xarray.is_labelled(mask):
            mask = _xarray.aligned_mask(mask, a)
        elif _colour.is_colour(mask):
            mask = _colour.not_black(mask)
    return _backend(array, mask), array, mask, _xarray.axis_numbers(a, axis)


def _whole_number(name: str, value: int | None, limit: int) -> int | None:
    """Clipped to what the extension can take, so that it is the one to say what is allowed."""
    if value is None:
        return None
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    return min(max(operator.index(value), 0), limit)


def _settings(method: str, bins: int | None, bounds: Range | None, classes: int | None = None) -> Settings:
    if not isinstance(method, str):
        raise TypeError(f"method must be a name, not {type(method).__name__}")
    if bounds is not None:
        try:
            lower, upper = map(float, bounds)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"range must be two numbers, not {bounds!r}") from error
        bounds = lower, upper
    return Settings(method, _whole_number("bins", bins, 2**63), bounds, _whole_number("classes", classes, 2**31))


def threshold(
    a: Any,
    method: str = "otsu",
    bins: int | None = None,
    range: Range | None = None,
    mask: Any = None,
    axis: Axes | None = None,
    *,
    classes: int | None = None,
    return_outliers: bool = False,
) -> Any:
    """The value that separates dark pixels from bright ones. NaN and infinities do not count.

    Args:
        a: An array of bools, integers or floats.
        method: One of ``METHODS``, in any letter case.
        bins: With a number, the result is that of ITK's filter. By default the bins suit the pixels, whatever their
            unit and type, and a few far outliers are set aside. Otsu of 8- and 16-bit values then equals scikit-image.
        range: Only pixels from the first value to the second count.
        mask: An array that broadcasts to ``a``'s shape. Only pixels where it is not zero count.
        axis: The axes to pool, as in NumPy, or by name for xarray. The default is all.
        classes: Find the thresholds between this many classes, by multi-Otsu.
        return_outliers: Also return the number of pixels that were set aside.

    Returns:
        An int or a float. If ``axis`` leaves some axes, an array of ``a``'s kind with one threshold for each item; that
        of an item with nothing in it is NaN, or the integer type's greatest value. With ``classes``, a float64 array
        whose last axis has the thresholds in order.
    """
    backend, array, mask, axes = prepare(a, mask, axis)
    values, outliers = backend.threshold(array, mask, axes, _settings(method, bins, range, classes))
    values = _xarray.per_item(values, a, axes, *(() if classes is None else ("threshold",)))
    return (values, _xarray.per_item(outliers, a, axes)) if return_outliers else values


def segment(
    a: Any,
    method: str = "otsu",
    bins: int | None = None,
    range: Range | None = None,
    mask: Any = None,
    axis: Axes | None = None,
    *,
    classes: int | None = None,
    invert: bool = False,
) -> Any:
    """A boolean array of ``a``'s kind, true where a pixel is above ``threshold``, or with ``invert`` at or below it.

    With ``classes``, it has uint8 labels from 0, darkest first. NaN and pixels outside the mask are always 0.
    """
    if invert and classes is not None:
        raise ValueError("invert is for a mask, and cannot be used with classes")
    backend, array, mask, axes = prepare(a, mask, axis)
    settings = _settings(method, bins, range, classes)
    return _xarray.per_pixel(backend.segment(array, mask, axes, settings, bool(invert)), a)


def histogram(
    a: Any, bins: int = 256, range: Range | None = None, mask: Any = None, axis: Axes | None = None
) -> tuple[Any, Any]:
    """The int64 counts and the ``bins + 1`` float64 edges of ITK's histogram, as arrays of ``a``'s kind.

    The default range is the whole type for 8-bit pixels, and bools fill the first two bins. For others it is the finite
    minimum and maximum, with a margin of a hundredth of a bin above. ``mask`` and ``axis`` are as in ``threshold``.
    Each item of a batch has its own counts and edges, on the last axis.
    """
    backend, array, mask, axes = prepare(a, mask, axis)
    found, edges = backend.histogram(array, mask, axes, _settings("otsu", bins, range))
    return _xarray.per_item(found, a, axes, "bin"), _xarray.per_item(edges, a, axes, "edge")


def minmax(a: Any, mask: Any = None, axis: Axes | None = None) -> tuple[Any, Any]:
    """The least and the greatest pixel, as ints or floats. NaN is skipped, and is the result if there is no other.

    ``mask`` and ``axis`` are as in ``threshold``. A batch gives two arrays, in which an item with no pixels has NaN, or
    for integers a minimum that is above its maximum.
    """
    backend, array, mask, axes = prepare(a, mask, axis)
    if axes is not None and _memory.batch_axes(axes, len(backend.describe(array)[0])):
        least, greatest = backend.item_extrema(array, mask, axes)
        return _xarray.per_item(least, a, axes), _xarray.per_item(greatest, a, axes)
    least, greatest = backend.extrema(array, mask, False)
    if least <= greatest:
        return least, greatest
    shape, dtype = backend.describe(array)
    if 0 in shape or not _native.computed_type(dtype).startswith("float"):
        raise ValueError("the array is empty or all masked, so it has no minimum or maximum")
    return math.nan, math.nan


class Statistics(NamedTuple):
    """What ``statistics`` finds: numbers, or for a batch an array of each."""

    #: The selected pixels that are not NaN.
    count: Any
    minimum: Any
    maximum: Any
    mean: Any
    #: The standard deviation, with ``count - 1`` as the divisor.
    sigma: Any


def statistics(a: Any, mask: Any = None, axis: Axes | None = None) -> Statistics:
    """The count, extrema, mean and standard deviation, in one read. NaN is skipped.

    The sums are exact, so the result is the same on the host and the GPU, and for any chunks. ``mask`` and ``axis`` are
    as in ``threshold``. An item of a batch that has no pixels has the extrema that ``minmax`` gives it, and a NaN mean.
    """
    backend, array, mask, axes = prepare(a, mask, axis)
    return Statistics(*(_xarray.per_item(each, a, axes) for each in backend.statistics(array, mask, axes)))


def percentile(a: Any, q: Any, mask: Any = None, axis: Axes | None = None) -> Any:
    """Exact percentiles: what ``numpy.nanpercentile`` gives for the pixels as float64. Nothing is sorted.

    Args:
        a: An array of bools, integers or floats.
        q: A number from 0 to 100, or a sequence of them.
        mask: As in ``threshold``.
        axis: Likewise.

    Returns:
        A float, or a float64 array of ``a``'s kind. As in NumPy, its first axis is that of a sequence ``q``. An item of
        a batch that has no pixels has NaN.
    """
    given = np.asarray(q)
    if given.dtype.kind not in "iuf" or given.ndim > 1:
        raise TypeError(f"q must be a number from 0 to 100, or a sequence of them, not {q!r}")
    percents = given.astype(float)
    backend, array, mask, axes = prepare(a, mask, axis)
    return _xarray.per_percent(backend.percentile(array, mask, axes, percents), a, axes, percents)


def to_device(a: Any) -> Any:
    """A copy of ``a`` on the GPU, as a ``DeviceArray``, so that the results of the other functions stay there too.

    It is ``a`` itself if that is a ``DeviceArray`` already, or if the functions would run on the host anyway.
    """
    return _memory.to_device(prepare(a)[1], _native.upload_device(), a)


def log(a: Any) -> Any:
    """The natural logarithm, as an array of ``a``'s kind: float64 for float64, and otherwise float32."""
    backend, array, _, _ = prepare(a)
    return _xarray.per_pixel(backend.log(array), a)


def counts(name: str, values: Any) -> list[int]:
    """One whole number, or a sequence of them."""
    given = np.asarray(values)
    if given.ndim > 1 or (given.size > 0 and given.dtype.kind not in "iu"):
        raise TypeError(f"{name} must be given in whole numbers, not {values!r}")
    if (given < 0).any():
        raise ValueError(f"{name} cannot be negative, but is {values!r}")
    return [min(int(each), 2**31) for each in given.flat]


def correct_bias(
    a: Any,
    mask: Any = None,
    axis: Axes | None = None,
    *,
    iterations: int | Sequence[int] = (50, 50, 50, 50),
    convergence_threshold: float = 0.001,
    control_points: int | Sequence[int] = 4,
    spline_order: int = 3,
    bins: int = 200,
    fwhm: float = 0.15,
    noise: float = 0.01,
    return_field: bool = False,
) -> Any:
    """N4 bias correction: ``a``, divided by a smooth field that is fitted to it. The defaults are SimpleITK's.

    Args:
        a: An image of 2 to 4 dimensions, or with ``axis`` a batch of them.
        mask: The field is fitted to the positive, finite pixels where this is not zero. The default is ``segment(a)``.
            Every pixel is corrected.
        axis: The axes of one image, as in ``threshold``. An item with no pixel to fit is left as it is.
        iterations: The most at each level. Each level has half the knot spacing of the one before.
        convergence_threshold: A level ends when the field's change varies by this little. 0 runs every iteration.
        control_points: At the first level: one number, or one for each axis of an image, in the order of ``axis``.
        spline_order: The degree of the B-spline.
        bins: For the histogram of the pixels' logarithms.
        fwhm: The full width at half maximum of the blur that the field has added to that histogram.
        noise: The noise term of the Wiener filter that removes the blur.
        return_field: Also return the field, as float32.

    Returns:
        An array of ``a``'s kind: float64 for float64, and otherwise float32.
    """
    backend, array, mask, axes = prepare(a, mask, axis)
    rank = len(backend.describe(array)[0])
    pooled = np.lib.array_utils.normalize_axis_tuple(tuple(range(rank)) if axes is None else axes, rank, "axis")
    points = counts("control_points", control_points) * (1 if np.ndim(control_points) else len(pooled))
    if len(points) != len(pooled):
        raise ValueError(f"control_points has {len(points)} numbers, but an image has {len(pooled)} axes")
    settings = BiasSettings(
        counts("iterations", iterations),
        float(convergence_threshold),
        [count for _, count in sorted(zip(pooled, points, strict=True))],
        counts("spline_order", [spline_order])[0],
        counts("bins", [bins])[0],
        float(fwhm),
        float(noise),
    )
    _native.check_bias(settings)  # Before anything is read.
    corrected, field = backend.correct_bias(array, mask, axes, settings, bool(return_field))
    corrected = _xarray.per_pixel(corrected, a)
    return (corrected, _xarray.per_pixel(field, a)) if return_field else corrected
