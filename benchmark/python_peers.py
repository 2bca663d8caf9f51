"""Times the two Python front ends beside their peers, on the pixels that the C++ benchmark calls a scan."""

import ctypes
import ctypes.util
import importlib.util
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

import cudaintensity

#: A way's name, and what sets up one timed call.
Way = tuple[str, Callable[[], Callable[[], Any]]]
_RANGES = {"uint8": (0, 256), "int16": (-32768, 32768), "float32": (0, 1000)}


def _has(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def _scan(dtype: str, depth: int) -> NDArray[Any]:
    """A flat background around two noisy tissues."""
    radius = np.hypot(*np.meshgrid(*[np.arange(512) / 256 - 1] * 2))
    noise = np.random.default_rng(1).random((2, min(depth, 32), 512, 512), "float32").sum(0)
    unit = np.where(radius > 0.8, 0.01, np.where(radius > 0.5, 0.25, 0.55) + 0.1 * noise)
    lower, upper = _RANGES[dtype]
    return np.tile((lower + unit * (upper - lower)).astype(dtype), (max(depth // 32, 1), 1, 1)).squeeze()


def _median_ms(set_up: Callable[[], Callable[[], Any]]) -> float:
    """After a warm-up, of up to 15 runs; a slow peer gets one. Results are freed off the clock."""
    times: list[float] = []
    while len(times) < 16 and (sum(times[1:]) < 300 or len(times) < 2):
        run = set_up()
        start = time.perf_counter()
        result = run()
        times.append(1000 * (time.perf_counter() - start))
        del result, run
    return statistics.median(times[1:])


def _each(name: str, function: Callable[[Any], Any], *inputs: Any, wait: Callable[[], Any] = lambda: None) -> Way:
    turns = cycle(inputs)

    def set_up() -> Callable[[], Any]:
        given = next(turns)
        return lambda: (function(given), wait())

    return name, set_up


def _itk_ways(operation: str, array: NDArray[Any]) -> Iterator[Way]:
    import itk

    image = itk.image_view_from_array(array)
    name = {"otsu": "OtsuThresholdImageFilter", "histogram": "ImageToHistogramFilter"}[operation]
    types = (type(image), itk.Image[itk.UC, array.ndim])[: 2 if operation == "otsu" else 1]
    ours, twin = (getattr(itk, prefix + name)[types] for prefix in ("Cuda", ""))
    yield "itk.Cuda", lambda: ours.New(image).Update
    yield "itk on host", lambda: twin.New(image).Update


def _host_ways(operation: str, array: NDArray[Any]) -> Iterator[Way]:
    from skimage.exposure import histogram
    from skimage.filters import threshold_otsu

    otsu = operation == "otsu"
    # With 256 bins, ours does the C++ filter's job. By default integers get one bin for each value, as the peers' do.
    yield _each("numpy", (lambda a: cudaintensity.segment(a, bins=256)) if otsu else cudaintensity.histogram, array)
    if otsu:
        yield _each("numpy default", cudaintensity.segment, array)
    yield _each("scikit-image on host", (lambda a: a > threshold_otsu(a)) if otsu else histogram, array)
    if otsu and array.dtype.kind != "f" and _has("cv2"):
        import cv2

        rows = array.reshape(-1, 512)
        unsigned = rows.view("uint16") ^ 0x8000 if array.dtype == "int16" else rows
        yield _each("OpenCV on host", lambda a: cv2.threshold(a, 0, 255, cv2.THRESH_OTSU), unsigned)


def _otsu_of(library: Any, counts: Any, centres: Any) -> Any:
    weights, moments = library.cumsum(counts, 0), library.cumsum(counts * centres, 0)
    spread = (moments[-1] * weights - moments * weights[-1]) ** 2 / (weights * (weights[-1] - weights) + 1e-9)
    return centres[library.argmax(spread)]


def _cupy_histogram(a: Any) -> tuple[Any, Any]:
    import cupy

    counts, edges = cupy.histogram(a, 256, (0, 256) if a.dtype == "uint8" else None)
    return counts.astype(float), edges[1:].astype(float)


def _torch_histogram(a: Any) -> tuple[Any, Any]:
    import torch

    values = a.float()
    lower, upper = (bound.item() for bound in torch.aminmax(values))
    return torch.histc(values, 256, lower, upper).double(), torch.linspace(lower, upper, 257, device=a.device)[1:]


def _npp_histogram(example: Any) -> Callable[[Any], Any]:
    """NPP's even histogram takes 8- and 16-bit pixels, over a range that it is given."""
    import cupy

    class Context(ctypes.Structure):
        _fields_ = (
            ("stream", ctypes.c_void_p),
            ("device", ctypes.c_int * 4),
            ("shared", ctypes.c_size_t),
            ("capability", ctypes.c_int * 4),
        )

    class Size(ctypes.Structure):
        _fields_ = (("width", ctypes.c_int), ("height", ctypes.c_int))

    npp, has = ctypes.CDLL("libnppist.so"), cupy.cuda.Device().attributes
    limits = (0, has["MultiProcessorCount"], has["MaxThreadsPerMultiProcessor"], has["MaxThreadsPerBlock"])
    context = Context(
        None, limits, has["MaxSharedMemoryPerBlock"], divmod(int(cupy.cuda.Device().compute_capability), 10)
    )
    kind, size, needed = (
        {"uint8": "8u", "int16": "16s"}[example.dtype.name],
        Size(512, example.size // 512),
        ctypes.c_size_t(),
    )
    getattr(npp, f"nppiHistogramEvenGetBufferSize_{kind}_C1R_Ctx")(size, 257, ctypes.byref(needed), context)
    scratch, counts = cupy.empty(needed.value, "uint8"), cupy.empty(256, "int32")
    count = getattr(npp, f"nppiHistogramEven_{kind}_C1R_Ctx")

    def run(a: Any) -> Any:
        pixels, results, buffer = (ctypes.c_void_p(each.data.ptr) for each in (a, counts, scratch))
        if count(pixels, 512 * a.itemsize, size, results, 257, *_RANGES[a.dtype.name], buffer, context) < 0:
            raise RuntimeError("NPP refused the histogram")
        return counts

    return run


def _gpu_ways(operation: str, array: NDArray[Any]) -> Iterator[Way]:
    import cupy

    otsu, wait = operation == "otsu", cupy.cuda.Device().synchronize
    copies = [cupy.asarray(array) for _ in range(4)]
    ours = (lambda a: cudaintensity.segment(a, bins=256)) if otsu else cudaintensity.histogram
    yield _each("cupy", ours, *copies)
    peers: dict[str, Callable[[Any], Any]] = {
        "CuPy": (lambda a: a > _otsu_of(cupy, *_cupy_histogram(a))) if otsu else lambda a: _cupy_histogram(a)[0]
    }
    if otsu:
        yield _each("cupy default", cudaintensity.segment, *copies)
    elif array.dtype.kind != "f" and ctypes.util.find_library("nppist"):
        yield _each("NPP on gpu", _npp_histogram(array), *copies, wait=wait)
    if _has("cucim"):
        from cucim.skimage.exposure import histogram
        from cucim.skimage.filters import threshold_otsu

        peers["cuCIM"] = (lambda a: a > threshold_otsu(a)) if otsu else lambda a: histogram(a)[0]
    for name, peer in peers.items():
        yield _each(f"{name} on gpu", peer, *copies, wait=wait)
        yield _each(f"{name} on host", lambda a, peer=peer: peer(cupy.asarray(a)).get(), array)  # type: ignore[misc]
    if _has("torch"):
        import torch

        tensors = [torch.from_dlpack(each) for each in copies]
        yield _each("torch", ours, *tensors)
        job = (lambda a: a > _otsu_of(torch, *_torch_histogram(a))) if otsu else _torch_histogram
        yield _each("PyTorch on gpu", job, *tensors, wait=wait)


def _statistics_ways(operation: str, array: NDArray[Any]) -> Iterator[Way]:
    def peer(library: Any) -> Callable[[Any], Any]:
        if operation == "percentile":
            return lambda a: library.percentile(a, [1, 99])
        return lambda a: (a.min(), a.max(), a.mean(dtype=float), a.std(dtype=float, ddof=1))

    ours = (lambda a: cudaintensity.percentile(a, [1, 99])) if operation == "percentile" else cudaintensity.statistics
    yield _each("numpy", ours, array)
    yield _each("NumPy on host", peer(np), array)
    if _has("cupy"):
        import cupy

        copies = [cupy.asarray(array) for _ in range(4)]
        yield _each("cupy", ours, *copies)
        yield _each("CuPy on gpu", peer(cupy), *copies, wait=cupy.cuda.Device().synchronize)


def measure_statistics(results: dict[str, Any]) -> None:
    """Adds the statistics and two percentiles of a volume and of a slice."""
    for dtype, depth in (("float32", 512), ("int16", 512), ("float32", 1)):
        array = _scan(dtype, depth)
        part = array[:8]
        if not np.array_equal(cudaintensity.percentile(part, [1, 99]), np.percentile(part.astype(float), [1, 99])):
            results["wrong"].append(f"Python's percentiles of {part.shape} {dtype}")
        for operation in ("statistics", "percentile"):
            ways = results["times"].setdefault(f"{operation}/{dtype}/512x512x{depth}/scan/0/plain", {})
            ways.update({name: _median_ms(set_up) for name, set_up in _statistics_ways(operation, array)})


def _agrees_with_itk(array: NDArray[Any]) -> bool:
    """On one tile of a volume, which has the whole one's threshold."""
    import itk

    tile = array[:32] if array.ndim == 3 else array
    expected = itk.otsu_threshold_image_filter(tile) == 0
    found = cudaintensity.segment(array, bins=256), itk.cuda_otsu_threshold_image_filter(array) == 0
    return all(np.array_equal(each[-len(tile) :], expected) for each in found)


def measure(results: dict[str, Any]) -> None:
    """Adds to the C++ benchmark's results."""
    code = "import time; t = time.perf_counter(); import cudaintensity; print(time.perf_counter() - t)"
    results["import_s"] = min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3))
    measure_statistics(results)
    kinds = [_host_ways, _itk_ways, *([_gpu_ways] if _has("cupy") else [])]
    for dtype in _RANGES:
        for depth in (512, 1):
            array = _scan(dtype, depth)
            if not _agrees_with_itk(array):
                results["wrong"].append(f"Python's Otsu of {array.shape} {dtype}")
            for operation in ("otsu", "histogram"):
                ways = results["times"].setdefault(f"{operation}/{dtype}/512x512x{depth}/scan/0/plain", {})
                ways.update({name: _median_ms(set_up) for kind in kinds for name, set_up in kind(operation, array)})
