"""Statistics, thresholds, smoothing, morphology, labels and bias correction of arrays, on the GPU.

The functions take NumPy, CuPy, PyTorch and Dask arrays, and anything else with DLPack or
``__cuda_array_interface__``. The ITK filters are in the ``itk`` package, as ``itk.CudaOtsuThresholdImageFilter`` and
so on.
"""

from . import _itk_version  # noqa: F401  (It must refuse before the extension is loaded.)
from ._accelerate import accelerate_itk
from ._device_array import DeviceArray
from ._functions import (
    Statistics,
    correct_bias,
    histogram,
    log,
    minmax,
    percentile,
    segment,
    statistics,
    threshold,
    to_device,
)
from ._native import (
    gpu_memory_usage,
    release_gpu_memory,
    reset_transfer_counters,
    set_device,
    set_gpu_memory_limit,
    transfer_counters,
    why_no_gpu,
)
from ._native import methods as METHODS
from ._native import version as __version__
from ._shapes import closing, dilate, erode, fill_holes, gaussian, label, measure, median, opening

__all__ = [
    "METHODS",
    "DeviceArray",
    "Statistics",
    "__version__",
    "accelerate_itk",
    "closing",
    "correct_bias",
    "dilate",
    "erode",
    "fill_holes",
    "gaussian",
    "gpu_memory_usage",
    "histogram",
    "label",
    "log",
    "measure",
    "median",
    "minmax",
    "opening",
    "percentile",
    "release_gpu_memory",
    "reset_transfer_counters",
    "segment",
    "set_device",
    "set_gpu_memory_limit",
    "statistics",
    "threshold",
    "to_device",
    "transfer_counters",
    "why_no_gpu",
]
