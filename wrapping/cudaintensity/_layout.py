"""Where an array's pixels are, from any of the protocols that say so."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native

HOST = -1
_LEGACY_STREAM = 1
_DLPACK_HOSTS = (1, 3)  # Ordinary and pinned memory.
_DLPACK_GPUS = (2, 13)  # CUDA's own and managed memory.


class Layout(NamedTuple):
    """What the extension needs to read or write an array. Whoever holds it must keep the array alive."""

    address: int
    dtype: str
    shape: Sequence[int]
    strides: Sequence[int]
    device: int = HOST
    stream: int | None = None

    def transposed(self, order: Sequence[int]) -> "Layout":
        shape, strides = [self.shape[axis] for axis in order], [self.strides[axis] for axis in order]
        return Layout(self.address, self.dtype, shape, strides, self.device, self.stream)

    def as_stored(self) -> "Layout":
        """Float16 as its bits, so that a copy does not widen it."""
        return self._replace(dtype="uint16") if self.dtype == "float16" else self

    def as_mask(self) -> "Layout":
        """Bools as their bytes, for work in which only zeros matter. That spares a check that each is 0 or 1."""
        return self._replace(dtype="uint8") if self.dtype == "bool" else self

    def broadcast_to(self, shape: Sequence[int]) -> "Layout":
        """The same pixels, repeated along new axes and along axes of size 1. The shapes must allow that."""
        own = [0 if size == 1 else stride for size, stride in zip(self.shape, self.strides, strict=True)]
        return self._replace(shape=shape, strides=[0] * (len(shape) - len(own)) + own)


def contiguous_strides(shape: Sequence[int], item_size: int) -> list[int]:
    return [item_size * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


@cache
def name_of(dtype: np.dtype[Any]) -> str:
    """NumPy works the name out afresh each time, which takes as long as a small kernel."""
    return dtype.name


def of_numpy(array: NDArray[Any]) -> Layout:
    return Layout(array.ctypes.data, name_of(array.dtype), array.shape, array.strides)


def of_dlpack(array: Any) -> tuple[Layout, object]:
    """The layout, and what keeps it valid. The producer orders its work before the stream that we name."""
    try:
        kind, device = array.__dlpack_device__()
        if kind not in _DLPACK_HOSTS + _DLPACK_GPUS:
            raise BufferError(f"it is on {kind!r}, which is neither the host nor a CUDA GPU")
        options = {"stream": _LEGACY_STREAM} if kind in _DLPACK_GPUS else {}
        try:  # Only version 1 can say that an array is read-only, so only it can carry one.
            capsule = array.__dlpack__(max_version=(1, 0), **options)
        except TypeError:
            capsule = array.__dlpack__(**options)
    except (BufferError, RuntimeError) as error:
        raise TypeError(f"cannot read this {type(array).__name__}: {error}") from error
    address, dtype, shape, strides, owner = _native.import_dlpack(capsule)
    if kind in _DLPACK_HOSTS:
        return Layout(address, dtype, shape, strides), owner
    return Layout(address, dtype, shape, strides, device, _LEGACY_STREAM), owner


def await_on_host(interface: dict[str, Any]) -> int:
    """Waits for the stream of host memory that a GPU can write, and gives the host's address. 0 for other memory."""
    return _native.await_on_host(interface["data"][0], interface.get("stream") or _LEGACY_STREAM)


def of_cuda_interface(interface: dict[str, Any]) -> Layout:
    try:
        address, shape, dtype = interface["data"][0], tuple(interface["shape"]), np.dtype(interface["typestr"])
    except KeyError as error:
        raise TypeError(f"__cuda_array_interface__ lacks {error}") from error
    if not dtype.isnative or interface.get("mask") is not None:
        raise TypeError("a __cuda_array_interface__ that is big-endian or has a mask is not supported")
    strides = interface.get("strides") or contiguous_strides(shape, dtype.itemsize)
    if 0 in shape:
        return Layout(0, name_of(dtype), shape, strides)
    reaches = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
    device = _native.device_of(address + sum(reach for reach in reaches if reach < 0))
    if device == HOST and (mapped := await_on_host(interface)):
        return Layout(mapped, name_of(dtype), shape, strides)
    if device == HOST or device != _native.device_of(address + sum(reach for reach in reaches if reach > 0)):
        raise ValueError("__cuda_array_interface__ does not point to the memory of a usable GPU")
    return Layout(address, name_of(dtype), shape, strides, device, interface.get("stream") or _LEGACY_STREAM)
