"""Times smoothing, morphology, labelling and the head-mask job beside ITK, cuCIM, CuPy and cc3d, in one run.

It needs the package and ``itk``. Rows for a GPU, or for a peer, are left out if that is missing.
"""

import argparse
import importlib.util
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import itk
import numpy as np
from numpy.typing import NDArray
from shape_peers import Peers, Ways

import cudaintensity as ci

Array = NDArray[Any]
Shape = tuple[int, ...]


@cache
def _head(shape: Shape) -> Array:
    """A scalp and a brain with ventricles, in noise."""
    grid = np.ogrid[tuple(slice(-1, 1, size * 1j) for size in shape)]
    radius = np.sqrt(sum((axis * axis).astype("float32") for axis in grid))
    levels = np.array([300, 900, 200, 1100, 30], "float32")[np.digitize(radius, [0.15, 0.7, 0.76, 0.84])]
    return np.asarray(np.abs(levels + 80 * np.random.default_rng(1).standard_normal(shape, "float32")), "int16")


@cache
def _mask(kind: str, shape: Shape) -> Array:
    random = np.random.default_rng(2)
    if kind == "head":
        return (_head(shape) > 500).view("uint8")
    if kind == "noise":
        return random.integers(0, 2, shape, "uint8")
    if kind == "cells":
        return np.asarray(ci.dilate(random.random(shape, "float32") < 2e-4, 5)).view("uint8")
    # One thread, which winds through every other row of every other slice.
    spiral = np.zeros(shape, "uint8")
    spiral[::2, ::2] = spiral[::2, 1::4, -1] = spiral[::2, 3::4, 0] = spiral[1::4, -2:, 0] = spiral[3::4, 0, 0] = 1
    return spiral


def _run(name: str, image: Any, ours: bool, **settings: Any) -> Any:
    """Updates a new filter, and returns it."""
    filter_ = getattr(itk, f"{'Cuda' * ours}{name}ImageFilter").New(image, **settings)
    filter_.Update()
    return filter_


def _label_statistics(labels: Any, image: Any, ours: bool) -> None:
    """Ours is not in the ``itk`` package."""
    if not ours:
        itk.LabelStatisticsImageFilter[type(image), type(labels)].New(image, label_input=labels).Update()


def _ball(radius: int) -> Any:
    return itk.FlatStructuringElement[3].Ball(radius)


def _morph(name: str, radius: int, image: Any, ours: bool) -> Any:
    return _run(name, image, ours, kernel=_ball(radius), foreground_value=1)


def _head_mask_filters(image: Any, ours: bool) -> Any:
    def add(name: str, source: Any, types: Any = None, **settings: Any) -> Any:
        template = getattr(itk, f"{'Cuda' * ours}{name}ImageFilter")
        kind = template[type(source), itk.Image[types, 3]] if types else template
        filters.append(kind.New(source, release_data_flag=True, **settings))
        return filters[-1].GetOutput()

    filters: list[Any] = []
    smooth = add("SmoothingRecursiveGaussian", add("Cast", image, itk.F), sigma=1.5)
    bright = add("OtsuThreshold", smooth, itk.UC, inside_value=0, outside_value=255)
    filled = add("BinaryFillhole", add("BinaryMorphologicalClosing", bright, kernel=_ball(3)))
    ranked = add("RelabelComponent", add("ConnectedComponent", filled, itk.US), itk.US)
    head = add("BinaryThreshold", ranked, itk.UC, lower_threshold=1, upper_threshold=1)
    filters[-1].ReleaseDataFlagOff()
    filters[-1].Update()
    if ours:
        ci.measure(itk.array_view_from_image(head), itk.array_view_from_image(image))
    else:
        _label_statistics(head, image, False)
    return SimpleNamespace(GetOutput=filters[-1].GetOutput, filters=filters)  # The output needs its whole pipeline.


def _head_mask(array: Any) -> Any:
    head = ci.label(ci.fill_holes(ci.closing(ci.segment(ci.gaussian(array, 1.5)), 3)), largest=1)
    return head, ci.measure(head, array)


class Work(NamedTuple):
    name: str
    inputs: Callable[[Shape], tuple[Array, ...]]
    #: ``filters(*images, ours)`` gives the last filter. Ours is not timed if it has no twin in the package.
    filters: Callable[..., Any]
    arrays: Callable[..., Any] | None
    #: ``peer(peers, *arrays)`` gives the ways in which the peers can do it.
    peer: Callable[..., Ways]
    #: The least speed-ups: of the host executor over ITK, and on the GPU over the peer.
    over_itk: float = 2
    over_peer: float | None = None
    #: For a filter with no array function: the arguments of the TimeResident program.
    resident: str = ""


def _floats(shape: Shape) -> tuple[Array]:
    return (_head(shape).astype("float32"),)


def _cells(shape: Shape) -> tuple[Array]:
    return (np.asarray(ci.label(_mask("cells", shape))).astype("uint16"),)


def _works() -> Iterator[Work]:
    discrete = partial(_run, "DiscreteGaussian", variance=2.25)
    yield Work("gaussian 1.5", _floats, discrete, partial(ci.gaussian, sigma=1.5), partial(Peers.blur, sigma=1.5), 2, 2)
    for sigma, target in ((1.5, 1.3), (10.0, 8)):
        recursive = partial(_run, "SmoothingRecursiveGaussian", sigma=sigma)
        yield Work(
            f"recursive {sigma}",
            _floats,
            recursive,
            None,
            partial(Peers.blur, sigma=sigma),
            2,
            target,
            f"recursive {sigma}",
        )
    yield Work(
        "median 1",
        lambda shape: (_head(shape),),
        partial(_run, "Median", radius=1),
        ci.median,
        partial(Peers.median, size=3),
        20,
        4,
    )
    yield Work(
        "median 2",
        lambda shape: (_head(shape),),
        partial(_run, "Median", radius=2),
        partial(ci.median, radius=2),
        partial(Peers.median, size=5),
        20,
    )
    for kind in ("cells", "head", "noise", "spiral"):
        yield from _mask_works(kind)
    yield Work("relabel", _cells, partial(_run, "RelabelComponent"), None, Peers.relabel, 2, 3, "relabel")
    yield Work(
        "table",
        lambda shape: (*_cells(shape), *_floats(shape)),
        _label_statistics,
        ci.measure,
        Peers.table,
        2,
        5,
    )
    yield Work("head mask", lambda shape: (_head(shape),), _head_mask_filters, _head_mask, Peers.head_mask, 20, 6)


def _mask_works(kind: str) -> Iterator[Work]:
    def mask(shape: Shape) -> tuple[Array]:
        return (_mask(kind, shape),)

    def components(fully: bool, image: Any, ours: bool) -> Any:
        filter_ = getattr(itk, f"{'Cuda' * ours}ConnectedComponentImageFilter")[type(image), itk.Image[itk.UL, 3]]
        filter_ = filter_.New(image, fully_connected=fully)
        filter_.Update()
        return filter_

    close = partial(_morph, "BinaryMorphologicalClosing", 3)
    yield Work(f"closing 3, {kind}", mask, close, partial(ci.closing, radius=3), Peers.close, 20, 25)
    yield Work(
        f"dilation 10, {kind}",
        mask,
        partial(_morph, "BinaryDilate", 10),
        partial(ci.dilate, radius=10),
        Peers.dilate,
        20,
        4,
    )
    yield Work(
        f"fill holes, {kind}",
        mask,
        partial(_run, "BinaryFillhole", foreground_value=1),
        ci.fill_holes,
        Peers.fill,
        2,
        5,
    )
    for fully, reach, target in ((False, 1, 3), (True, 3, 5)):
        yield Work(
            f"components {'fully' if fully else 'by faces'}, {kind}",
            mask,
            partial(components, fully),
            partial(ci.label, fully_connected=fully),
            partial(Peers.label, connectivity=reach),
            2,
            target,
        )


def _time(call: Callable[[], Any]) -> tuple[float, Any]:
    """The median in ms of up to 9 runs after a warm-up, and the last result. One of over 2 s is run just once."""
    times: list[float] = []
    result = None
    while len(times) < 10 and sum(times) < 2000:
        result = None
        start = time.perf_counter()
        result = call()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:] or times), result


class _Bench:
    """Times works, and prints their rows."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.has_gpu = not ci.why_no_gpu()
        self.peers = Peers() if self.has_gpu and importlib.util.find_spec("cucim") else None
        self.met: list[bool] = []
        self.wrong: list[str] = []

    def report(self, work: Work, way: str, ms: float, peer: str, peer_ms: float, target: float | None) -> None:
        verdict = ""
        if target is not None:
            self.met.append(peer_ms / ms >= target)
            verdict = f">= {target:g}" + " SHORT" * (not self.met[-1])
        print(
            f"{work.name:30}{way:18}{ms:10.2f} ms {peer_ms / ms:8.1f}x {peer:16}{peer_ms:10.2f} ms  {verdict}",
            flush=True,
        )

    def beside_itk(self, work: Work, inputs: tuple[Array, ...]) -> None:
        """From the host to the host, on each executor."""
        images = [itk.image_view_from_array(each) for each in inputs]
        for ours in (False, True):  # The first use of a filter loads its module.
            work.filters(*(itk.image_from_array(each[:8, :8, :8].copy()) for each in inputs), ours)
        itk_ms, twin = _time(lambda: work.filters(*images, False))
        for executor in ("host", "gpu") if self.has_gpu else ("host",):
            os.environ["ITK_CUDA_EXECUTION"] = executor
            target = work.over_itk if executor == "host" else 800 if work.name == "head mask" else None
            ms, filter_ = _time(lambda: work.filters(*images, True))
            if filter_ is not None:
                self.report(work, f"filters, {executor}", ms, "ITK", itk_ms, target)
                if not np.array_equal(*(itk.array_view_from_image(each.GetOutput()) for each in (filter_, twin))):
                    self.wrong.append(f"{work.name}, {executor}")
            if work.arrays:
                ms, _ = _time(partial(work.arrays, *inputs))
                self.report(work, f"arrays, {executor}", ms, "ITK", itk_ms, target if filter_ is None else None)
            if executor == "host" and work.name.startswith("components") and importlib.util.find_spec("cc3d"):
                label = partial(importlib.import_module("cc3d").connected_components, *inputs, binary_image=True)
                cc3d_ms, _ = _time(partial(label, connectivity=26 if "fully" in work.name else 6))
                self.report(work, "arrays, host", ms, "cc3d", cc3d_ms, 1)

    def beside_peers(self, work: Work, inputs: tuple[Array, ...], peers: Peers) -> None:
        """With the inputs and the results on the GPU."""
        resident = [peers.cupy.asarray(each) for each in inputs]
        times = {}
        for name, way in work.peer(peers, *resident).items():
            peers.finish(way)  # It compiles its kernels.
            times[name], _ = _time(partial(peers.finish, way))
        best = min(times, key=times.__getitem__)
        if work.arrays:
            ms, _ = _time(partial(work.arrays, *resident))
        else:
            command = [self.options.programs / "TimeResident", *map(str, inputs[0].shape[::-1]), *work.resident.split()]
            environment = {**os.environ, "LD_LIBRARY_PATH": self.options.libraries}
            ms = float(subprocess.check_output(command, input=inputs[0].tobytes(), env=environment))
        self.report(work, "on the GPU", ms, best, times[best], work.over_peer)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"), help="the folder of the built programs")
    parser.add_argument("--libraries", default=os.environ.get("LD_LIBRARY_PATH", ""), help="a library path for those")
    parser.add_argument("--filter", default="", help="time only the works that match this expression")
    parser.add_argument("--itk", default="", help="of those, time only these beside ITK, which takes minutes for all")
    parser.add_argument("--shape", type=int, nargs=3, default=(512, 512, 512), help="of the volumes")
    options = parser.parse_args()
    bench = _Bench(options)
    for work in _works():
        if re.search(options.filter, work.name):
            inputs = work.inputs(tuple(options.shape))
            if re.search(options.itk, work.name):
                bench.beside_itk(work, inputs)
            if bench.peers:
                bench.beside_peers(work, inputs, bench.peers)
    print(f"{sum(bench.met)} of {len(bench.met)} targets are met")
    for name in bench.wrong:
        print(f"WRONG RESULT: {name}")
    return 1 if bench.wrong else 0


if __name__ == "__main__":
    raise SystemExit(main())
