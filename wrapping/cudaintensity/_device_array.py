"""Arrays on the GPU, from ``to_device``, and for callers whose kind of array we cannot make."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._layout import Layout, contiguous_strides, of_numpy


class DeviceArray:
    """An array in GPU memory. Any library takes it through DLPack or ``__cuda_array_interface__`` with no copy, and
    ``numpy.asarray`` downloads it."""

    def __init__(self, shape: Sequence[int], dtype: DTypeLike, device: int) -> None:
        self.shape = tuple(shape)
        self.dtype = np.dtype(dtype)
        self.strides = tuple(contiguous_strides(shape, self.dtype.itemsize))
        self.device = device
        self._memory = _native.DeviceMemory(device, math.prod(shape) * self.dtype.itemsize)

    def transpose(self, order: Sequence[int]) -> "DeviceArray":
        """A view with its axes in another order."""
        view, layout = copy(self), self.layout.transposed(order)
        view.shape, view.strides = tuple(layout.shape), tuple(layout.strides)
        return view

    @property
    def layout(self) -> Layout:
        """Where the pixels are, for this package's own use."""
        return Layout(self._memory.address, self.dtype.name, self.shape, self.strides, self.device, 1)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        data = (self._memory.address, False)
        return {"version": 3, "data": data, "typestr": self.dtype.str, "shape": self.shape, "strides": self.strides}

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, self.device

    def __dlpack__(self, *, stream: object = None, **options: Any) -> object:
        """The results are complete, so no stream has to wait."""
        size = self.dtype.itemsize
        kind = self.dtype.name.rstrip("0123456789")
        tensor = self._memory.export(kind, 8 * size, self.shape, [stride // size for stride in self.strides])
        return tensor.__dlpack__(**options)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on the GPU cannot be viewed on the host")
        host = np.empty(self.shape, self.dtype)
        _native.copy(self.layout.as_stored(), of_numpy(host).as_stored())
        return np.asarray(host, dtype)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device})"
