"""xarray's names and coordinates: taken off the arguments, and put back on the results."""

from typing import Any

from ._libraries import is_a
from ._memory import batch_axes


def is_labelled(array: Any) -> bool:
    return is_a(array, "xarray", "DataArray")


def axis_numbers(array: Any, axis: Any) -> Any:
    """``axis``, with the number of each dimension that it names."""
    if axis is None:
        return None
    parts = axis if isinstance(axis, tuple | list) else (axis,)
    names = array.dims if is_labelled(array) else ()
    for part in parts:
        if isinstance(part, str) and part not in names:
            known = f"whose dimensions are {', '.join(map(str, names))}" if names else "which is no xarray.DataArray"
            raise ValueError(f"axis names {part!r}, which is not in this array, {known}")
    return tuple(names.index(part) if isinstance(part, str) else part for part in parts)


def aligned_mask(mask: Any, array: Any, role: str = "the mask") -> Any:
    """A labelled mask's pixels, in the order of the array's dimensions and coordinates, ready to broadcast."""
    if not is_labelled(array):
        return mask.data
    if extra := [str(name) for name in mask.dims if name not in array.dims]:
        raise ValueError(f"{role} has dimensions that the array has not: {', '.join(extra)}")
    for name in mask.dims:
        if name in mask.indexes and name in array.indexes and not mask.indexes[name].equals(array.indexes[name]):
            if not mask.indexes[name].is_unique:
                raise ValueError(f"{role} cannot be aligned with the array: its coordinates along {name} repeat")
            places = mask.indexes[name].get_indexer(array.indexes[name])
            if (places < 0).any():
                raise ValueError(f"{role} has no pixels at {name} = {array.indexes[name][places < 0][0]}")
            mask = mask.isel({name: places})
    mask = mask.transpose(*(name for name in array.dims if name in mask.dims))
    return mask.data[tuple(slice(None) if name in mask.dims else None for name in array.dims)]


def per_pixel(result: Any, array: Any) -> Any:
    if not is_labelled(array):
        return result
    labelled = type(array)(result, array.coords, array.dims)
    labelled.name = None  # Otherwise xarray names it after a Dask array's tasks.
    return labelled


def per_item(result: Any, array: Any, axis: Any, *last: str, first: tuple[str, ...] = ()) -> Any:
    """Labels the axes of a batch, if there is one. ``first`` and ``last`` name the result's axes around those."""
    if not is_labelled(array) or not (batch := batch_axes(axis, array.ndim)):
        return result
    names = [array.dims[each] for each in batch]
    coordinates = {name: value for name, value in array.coords.items() if set(value.dims) <= set(names)}
    return type(array)(result, coordinates, (*first, *names, *last))


def per_percent(result: Any, array: Any, axis: Any, percents: Any) -> Any:
    """As ``per_item``, for a result that has the axis of ``percents`` first, if they have one."""
    if percents.ndim == 0:
        return per_item(result, array, axis)
    labelled = per_item(result, array, axis, first=("percentile",))
    return labelled.assign_coords(percentile=percents) if is_labelled(labelled) else labelled
