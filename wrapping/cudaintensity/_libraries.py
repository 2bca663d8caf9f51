"""Reads each library's arrays, and makes results of the same kind. It imports none: a caller's is already loaded."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._device_array import DeviceArray
from ._layout import HOST, Layout, await_on_host, name_of, of_cuda_interface, of_dlpack, of_numpy


def is_a(array: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(array, getattr(sys.modules[module], name))


class Operand:
    """A caller's array, kept alive and described. This class serves any library, by the exchange protocols."""

    layout: Layout
    #: True where a masked array hides a pixel.
    hidden: NDArray[np.bool_] | None = None

    def __init__(self, array: Any) -> None:
        self.array = array
        if hasattr(array, "__dlpack_device__"):
            self.layout, self._owner = of_dlpack(array)
            return
        try:
            self.layout = of_cuda_interface(array.__cuda_array_interface__)
        except ValueError:  # Where CUDA does not start for us, no pointer is known to be a GPU's.
            if not _native.why_not_open(0):
                raise
            self.layout = Layout(0, "", (), (), 0)

    def download(self) -> Any:
        """A copy on the host, made by the array's own library."""
        for name in ("copy_to_host", "get", "__array__"):
            if hasattr(self.array, name):
                return getattr(self.array, name)()
        return np.from_dlpack(self.array, device="cpu")

    def upload(self, values: NDArray[Any]) -> Any:
        """The reverse, where the library has a standard way."""
        namespace = getattr(self.array, "__array_namespace__", None)
        return namespace().asarray(values, device=self.array.device) if namespace else values

    def empty(self, shape: Sequence[int], dtype: str) -> Any:
        """A contiguous array to write, on the same device."""
        return np.empty(shape, dtype) if self.layout.device == HOST else DeviceArray(shape, dtype, self.layout.device)

    def transpose(self, result: Any, order: Sequence[int]) -> Any:
        return result.transpose(order)

    def like_input(self, result: Any) -> Any:
        """What ``empty`` made, with one value for each pixel, as the caller's kind of array."""
        return self._adopt(result)

    def from_numpy(self, values: NDArray[Any]) -> Any:
        """Values as the caller's kind of array, unless it would wrap them round, as JAX's 32-bit integers do."""
        result = values
        if self.layout.device != HOST:
            result = self.empty(values.shape, values.dtype.name)
            _native.copy(of_numpy(values), operand(result).layout)
        adopted = self._adopt(result)
        narrowed = isinstance(adopted.dtype, np.dtype) and adopted.dtype != values.dtype and values.dtype.kind in "iu"
        return values if narrowed and not np.array_equal(values.astype(adopted.dtype), values) else adopted

    def from_histogram(self, counts: NDArray[np.int64], edges: NDArray[np.float64]) -> tuple[Any, Any]:
        return self.from_numpy(counts), self.from_numpy(edges)

    def _adopt(self, result: Any) -> Any:
        namespace = getattr(self.array, "__array_namespace__", None)
        return namespace().from_dlpack(result) if namespace else result


class NumpyOperand(Operand):
    def __init__(self, array: Any) -> None:
        self.array = array
        # Numba's mapped and managed arrays are NumPy's too. A view of one does not say so, but its base does.
        owner = array
        while isinstance(owner, np.ndarray) and not hasattr(owner, "__cuda_array_interface__"):
            owner = owner.base
        if isinstance(owner, np.ndarray):
            await_on_host(owner.__cuda_array_interface__)  # type: ignore[attr-defined]
        pixels = np.asarray(array)
        self._pixels = pixels if pixels.dtype.isnative else pixels.astype(pixels.dtype.newbyteorder("="))
        self.layout = of_numpy(self._pixels)
        self._masked = is_a(array, "numpy.ma", "MaskedArray")
        if self._masked and array.mask is not np.ma.nomask:
            self.hidden = array.mask

    def like_input(self, result: Any) -> Any:
        return np.ma.MaskedArray(result, np.ma.getmask(self.array).copy()) if self._masked else result

    def _adopt(self, result: Any) -> Any:
        return result


class _ViewingOperand(Operand):
    """Of a library that makes its own results, and can view them as another type."""

    _library: Any

    def from_histogram(self, counts: NDArray[np.int64], edges: NDArray[np.float64]) -> tuple[Any, Any]:
        """One upload, because each takes as long as the histogram of a slice."""
        both = self.from_numpy(np.concatenate((counts.view(np.float64), edges)))
        return both[: len(counts)].view(self._library.int64), both[len(counts) :]

    def _adopt(self, result: Any) -> Any:
        return result


class CupyOperand(_ViewingOperand):
    def __init__(self, array: Any) -> None:
        self.array = array
        self._library = sys.modules["cupy"]
        stream = self._library.cuda.get_current_stream(array.device.id).ptr
        self.layout = Layout(array.data.ptr, name_of(array.dtype), array.shape, array.strides, array.device.id, stream)

    def empty(self, shape: Sequence[int], dtype: str) -> Any:
        with self.array.device:
            return self._library.empty(shape, dtype)

    def from_numpy(self, values: NDArray[Any]) -> Any:
        result = self.empty(values.shape, name_of(values.dtype))
        with self.array.device:
            result.set(values)
        return result

    def upload(self, values: NDArray[Any]) -> Any:
        with self.array.device:
            return self._library.asarray(values)


class TorchOperand(_ViewingOperand):
    def __init__(self, array: Any) -> None:
        self._library = sys.modules["torch"]
        if (
            array.layout != self._library.strided
            or array.is_quantized
            or array.is_nested
            or not (array.is_cuda or array.is_cpu)
        ):
            raise TypeError(
                f"a tensor must be dense and on the CPU or a CUDA GPU, not {array.layout} on {array.device}"
            )
        self.array = array = array.resolve_neg()
        if array.numel() > 0 and array.data_ptr() == 0:
            raise TypeError(f"this {type(array).__name__} has no memory of its own")
        size = array.element_size()
        where = (
            (array.get_device(), self._library.cuda.current_stream(array.get_device()).cuda_stream)
            if array.is_cuda
            else ()
        )
        dtype = str(array.dtype).removeprefix("torch.")
        self.layout = Layout(array.data_ptr(), dtype, tuple(array.shape), [size * n for n in array.stride()], *where)

    def empty(self, shape: Sequence[int], dtype: str) -> Any:
        return self._library.empty(tuple(shape), dtype=getattr(self._library, dtype), device=self.array.device)

    def transpose(self, result: Any, order: Sequence[int]) -> Any:
        return result.permute(*order)

    def from_numpy(self, values: NDArray[Any]) -> Any:
        return self._library.from_numpy(values).to(self.array.device, non_blocking=True)

    def download(self) -> Any:
        return self.array.detach().cpu()

    upload = from_numpy


class DownloadedOperand(Operand):
    """Of a GPU that its own library can use and we cannot, as when the driver is older than our CUDA."""

    def __init__(self, on_gpu: Operand, reason: str) -> None:
        if os.environ.get("ITK_CUDA_EXECUTION", "").lower() == "gpu":
            raise RuntimeError(reason)
        self.array, self._on_gpu = on_gpu.array, on_gpu
        try:
            self._copy = _in_place(on_gpu.download())
        except (AttributeError, BufferError, TypeError) as error:
            name = type(self.array).__name__
            raise ValueError(f"copy this {name} from the GPU with its own library, because {reason}") from error
        self.layout = self._copy.layout

    def _adopt(self, result: Any) -> Any:
        return self._on_gpu.upload(result)


#: The devices on which CUDA has started for us.
_open_devices = {HOST}


def operand(array: Any) -> Operand:
    found = _in_place(array)
    if (device := found.layout.device) not in _open_devices:
        if reason := _native.why_not_open(device):
            return DownloadedOperand(found, reason)
        _open_devices.add(device)
    return found


def _in_place(array: Any) -> Operand:
    if isinstance(array, np.ndarray):
        return NumpyOperand(array)
    if is_a(array, "cupy", "ndarray"):
        return CupyOperand(array)
    if is_a(array, "torch", "Tensor"):
        return TorchOperand(array)
    if hasattr(array, "__dlpack_device__") or hasattr(array, "__cuda_array_interface__"):
        return Operand(array)
    if hasattr(array, "__array__"):
        return NumpyOperand(array)
    raise TypeError(f"expected an array, not {type(array).__name__}: convert it with numpy.asarray")
