"""Turns times into ratios, and sets each beside its target."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

VOLUME = "512x512x512"
_BYTES = {"uint8": 1, "int16": 2, "int32": 4, "int64": 8, "float32": 4, "float64": 8}
_OVER_ITK = {
    "otsu": {"uint8": 50, "int16": 50, "float32": 30},
    "histogram": {"uint8": 100, "int16": 80, "float32": 45},
    "minmax": {"uint8": 2, "int16": 2, "float32": 2},
    "log": {"uint8": 5, "int16": 5, "float32": 5},
}
#: How many times its floor each intensity filter may take on floats.
_INTENSITY = {"statistics": 1.2, "rescale": 1.2, "window": 1.2, "cast": 1.2, "mask": 1.2, "matching": 1.5}

#: Milliseconds, by workload and then by way.
Times = dict[str, dict[str, float]]


@dataclass
class Row:
    group: str
    workload: str
    ms: float
    #: What it is compared with, and that one's time.
    peer: str
    peer_ms: float
    #: The least speed-up over the peer, or below 1 the share of a limit that must be reached.
    target: float | None
    #: Meeting this other comparison is enough.
    excused: bool = False

    @property
    def ratio(self) -> float:
        return self.peer_ms / self.ms

    @property
    def met(self) -> bool:
        return self.target is None or self.ratio >= self.target or self.excused

    def __str__(self) -> str:
        limit = self.peer in ("floor", "C++", "in memory", "plain copy")
        ratio = f"{1 / self.ratio:.2f}x the time of" if limit else f"{self.ratio:.1f}x faster than"
        target = "" if self.target is None else f"<= {1 / self.target:.2f}" if limit else f">= {self.target:g}"
        comparison = "" if math.isnan(self.peer_ms) else f"{ratio:>21} {self.peer:13}{self.peer_ms:10.3f} ms"
        return f"{self.workload:56}{self.ms:10.3f} ms {comparison} {target:8}{'' if self.met else 'SHORT'}"


def floor_ms(workload: str, times: Times) -> float:
    """The time to move the fewest bytes in GPU memory, at the bandwidths of this run."""
    operation, dtype, size, _, _, variant = workload.split("/")
    count, width = math.prod(map(int, size.split("x"))), _BYTES[dtype]
    read, copied = count * width * (2 if variant == "joint" else 1) + (count if variant == "masked" else 0), 0
    if operation == "otsu":
        read, copied = read * (1 if width <= 2 else 2), count * (width + 1)
    elif operation == "log":
        read, copied = 0, count * (width + (8 if dtype == "float64" else 4))
    elif operation in _INTENSITY and operation != "statistics":
        # Matching reads the source and the reference twice each, and its output once for that one's histogram.
        read = count * {"rescale": width, "mask": 1, "matching": 5 * width}.get(operation, 0)
        copied = count * (6 if operation == "cast" else 2 * width)
    gibibyte = 2**30
    return (read * times["floor/read"][str(gibibyte)] + copied / 2 * times["floor/copy"][str(gibibyte)]) / gibibyte


def _resident(workload: str, ways: dict[str, float], times: Times) -> Iterator[Row]:
    operation, dtype, _, _, bins, variant = workload.split("/")
    ms, floor, cub = ways["resident"], floor_ms(workload, times), ways.get("cub")
    group = f"{operation} on the GPU"
    within: float | None
    over_cub: float | None
    if operation == "histogram" and (bins == "65536" or variant != "plain"):
        group, within, over_cub = "65,536 bins, joint or masked, on the GPU", 1.5, 3
    elif operation in _INTENSITY:
        within, over_cub = _INTENSITY[operation] if dtype == "float32" else None, None
    elif operation == "otsu":
        within, over_cub = (None, 2) if dtype == "int16" else (1.3, None)
    else:
        within, over_cub = 1.25 if operation == "histogram" else 1.1, None
    either = bool(within and over_cub and cub and (ms <= within * floor or cub >= over_cub * ms))
    yield Row(group, workload, ms, "floor", floor, within and 1 / within, either)
    if cub:
        yield Row(group, workload, ms, "CUB", cub, over_cub, either)


def _host_images(workload: str, ways: dict[str, float], times: Times) -> Iterator[Row]:
    operation, dtype, size, _, _, variant = workload.split("/")
    usual = size == VOLUME and variant == "plain"
    if "itk" in ways:
        if "gpu" in ways and size == VOLUME:
            target = _OVER_ITK.get(operation, {}).get(dtype) if usual else None
            yield Row(f"{operation}, host to host", workload, ways["gpu"], "ITK", ways["itk"], target)
        if "host" in ways and usual and operation in ("otsu", "histogram"):
            yield Row("host executor", workload, ways["host"], "ITK", ways["itk"], 10)
        elif "host" in ways and usual and operation in _INTENSITY:
            # The copy reads and writes 4 bytes for each pixel. A cast writes 2, and a mask reads 1 more.
            (copy,) = times["floor/host copy"].values()
            copy *= {"cast": 6 / 8, "mask": 9 / 8}.get(operation, 1)
            is_map = operation in ("window", "cast", "mask")
            yield Row(
                "host executor", workload, ways["host"], "ITK", ways["itk"], 2, is_map and ways["host"] <= 1.2 * copy
            )
            if is_map:
                yield Row("host executor", workload, ways["host"], "plain copy", copy, None)
        if "auto" in ways:
            yield Row("default settings", workload, ways["auto"], "ITK", ways["itk"], 1)
    for way in ("capped", "streamed"):
        if way in ways and "gpu" in ways:
            # An image that is not kept crosses the bus once for each pass.
            passes = (1 if _BYTES[dtype] <= 2 else 2) + (operation == "otsu")
            yield Row("larger than GPU memory", f"{workload} {way}", ways[way] / passes, "in memory", ways["gpu"], 0.7)


def _correction(workload: str, ways: dict[str, float]) -> Iterator[Row]:
    on_gpu = 150 if workload.endswith("/ants") else 1000 if "176x256x256" in workload else None
    for way, target in (("gpu", on_gpu), ("host", 100), ("auto", 1)):
        if way in ways:
            yield Row(
                "N4, host to host",
                f"{workload} {way}",
                ways[way],
                "ITK",
                ways.get("itk", math.nan),
                target if "itk" in ways else None,
            )


def _python(workload: str, ways: dict[str, float]) -> Iterator[Row]:
    otsu = workload.startswith("otsu/") and VOLUME in workload
    for ours, cpp in (("itk.Cuda", "auto"), ("numpy", "auto"), ("cupy", "resident"), ("torch", "resident")):
        if ours in ways and cpp in ways:
            allowed = ways[cpp] / (1.1 * ways[cpp] + 0.05)
            yield Row("Python beside C++", f"{workload} {ours}", ways[ours], "C++", ways[cpp], allowed)
    for peer, ms in ways.items():
        name, _, place = peer.partition(" on ")
        for ours in {"host": ("numpy", "numpy default", "itk.Cuda"), "gpu": ("cupy", "cupy default")}.get(place, ()):
            if ours in ways:
                stated = {"CuPy on host": 6, "cuCIM on host": 6, "CuPy on gpu": 5, "cuCIM on gpu": 10}
                least = 1 if name in ("itk", "scikit-image", "cuCIM") else None
                target = stated.get(peer, least) if otsu else least
                target = 5 if workload.startswith("percentile/") and VOLUME in workload and place == "gpu" else target
                yield Row("Python beside its peers", f"{workload} {ours}", ways[ours], name, ms, target)


def _only_for_python(workload: str) -> bool:
    """Slices, and histograms with an automatic range, are timed on the GPU just to be set beside Python."""
    operation, _, size, _, bins, _ = workload.split("/")
    return size.endswith("x1") or (operation, bins) == ("histogram", "0")


def rows(times: Times) -> Iterator[Row]:
    for workload, ways in times.items():
        if workload.startswith("floor/"):
            continue
        if workload.startswith("n4/"):
            yield from _correction(workload, ways)
            continue
        if "resident" in ways and not _only_for_python(workload):
            yield from _resident(workload, ways, times)
        if workload.startswith("multiotsu/"):
            yield Row("default settings", workload, ways["auto"], "limit", 50, 1)
        yield from _host_images(workload, ways, times)
        yield from _python(workload, ways)
