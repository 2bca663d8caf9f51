"""Times `itk-cuda threshold` on large files, beside reading each twice and writing its mask once.

Prints a Markdown table of the best of three runs. The scratch folder needs room for 1.5 times the largest size.
"""

import argparse
import gzip
import json
import os
import random
import shutil
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SIDE = 2048
SLICE_BYTES = 2 * SIDE * SIDE
GIB = 1 << 30
REPEATS = 3


def make_slice() -> bytes:
    """Noisy int16 pixels: a bright band on a dark ground."""
    generator = random.Random(0)

    def row(mean: float) -> bytes:
        return struct.pack(f"<{SIDE}h", *(round(generator.gauss(mean, 40)) for _ in range(SIDE)))

    dark, bright = ([row(mean) for _ in range(32)] for mean in (200, 900))
    return b"".join((bright if SIDE // 3 < y < 2 * SIDE // 3 else dark)[y % 32] for y in range(SIDE))


def meta_header(slices: int) -> bytes:
    return f"NDims = 3\nDimSize = {SIDE} {SIDE} {slices}\nElementType = MET_SHORT\nElementDataFile = LOCAL\n".encode()


def nifti_header(slices: int) -> bytes:
    header = bytearray(352)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, 3, SIDE, SIDE, slices, 1, 1, 1, 1)
    struct.pack_into("<2h", header, 70, 4, 16)  # int16
    struct.pack_into("<9f", header, 76, *[1] * 8, len(header))
    header[344:347] = b"n+1"
    return bytes(header)


def mrc_header(slices: int) -> bytes:
    header = bytearray(1024)
    size = (SIDE, SIDE, slices)
    struct.pack_into("<10i6f3i", header, 0, *size, 1, 0, 0, 0, *size, *size, 90, 90, 90, 1, 2, 3)
    header[208:214] = b"MAP DD"
    return bytes(header)


def tiff_header(slices: int) -> bytes:
    """A BigTIFF with all its directories before its pixels."""
    tags = {256: SIDE, 257: SIDE, 258: 16, 259: 1, 262: 1, 273: 0, 278: SIDE, 279: SLICE_BYTES, 339: 2}
    size = 16 + 20 * len(tags)
    header = struct.pack("<2s3hq", b"II", 43, 8, 0, 16)
    for page in range(slices):
        tags[273] = 16 + slices * size + page * SLICE_BYTES
        header += struct.pack("<q", len(tags))
        header += b"".join(struct.pack("<2h2q", tag, 16, 1, value) for tag, value in tags.items())
        header += struct.pack("<q", 0 if page == slices - 1 else 16 + (page + 1) * size)
    return header


HEADERS: dict[str, Callable[[int], bytes]] = {
    ".mha": meta_header,
    ".mrc": mrc_header,
    ".nii": nifti_header,
    ".nii.gz": nifti_header,
    ".tif": tiff_header,
}


def write_input(path: Path, kind: str, slices: int, pixels: bytes) -> list[Path]:
    """Returns the files that it wrote."""
    if kind == "folder":
        path.mkdir()
        return [write_input(path / f"{index}.tif", ".tif", 1, pixels)[0] for index in range(slices)]
    header = HEADERS[kind](slices)
    if kind == ".nii.gz":
        header, pixels = gzip.compress(header), gzip.compress(pixels, 1)
    with path.open("wb") as file:
        file.write(header)
        for _ in range(slices):
            file.write(pixels)
    return [path]


def time_plain_io(inputs: list[Path], output: Path, slices: int) -> float:
    os.sync()
    buffer = bytearray(SLICE_BYTES)
    mask = bytes(SIDE * SIDE)
    start = time.perf_counter()
    for path in 2 * inputs:
        with path.open("rb", buffering=0) as source:
            while source.readinto(buffer):
                pass
    with output.open("wb") as target:
        for _ in range(slices):
            target.write(mask)
    seconds = time.perf_counter() - start
    output.unlink()
    return seconds


@dataclass(order=True)
class Run:
    seconds: float
    peak_bytes: int
    executor: str


def time_command(command: list[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            raise SystemExit(f"failed: {' '.join(command)}")
        return Run(seconds, usage.ru_maxrss * 1024, json.loads(process.communicate()[0])["executor"])


def measure(program: str, scratch: Path, kind: str, gib: float, options: list[str], pixels: bytes) -> str:
    slices = max(round(gib * GIB / SLICE_BYTES), 1)
    suffix = "" if kind == "folder" else kind
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        inputs = write_input(folder / f"in{suffix}", kind, slices, pixels)
        output = folder / "out" / f"mask{suffix}"
        floors, runs = [], []
        for _ in range(REPEATS):
            output.parent.mkdir()
            floors.append(time_plain_io(inputs, output, slices))
            os.sync()
            runs.append(time_command([program, "threshold", f"{folder}/in{suffix}", str(output), *options]))
            shutil.rmtree(output.parent)
    floor, run = min(floors), min(runs)
    ratio = "" if kind == ".nii.gz" else f"{run.seconds / floor:.2f}"
    peak = f"{run.peak_bytes >> 20} MiB"
    cells = [" ".join([kind, *options]), f"{gib:g} GiB", run.executor, f"{run.seconds / gib:.2f}", peak, ratio]
    return f"| {' | '.join(cells)} |"


def time_start_up(program: str, scratch: Path, pixels: bytes) -> float:
    """The median time to threshold a 512 x 512 slice."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        small = Path(name) / "in.mha"
        small.write_bytes(meta_header(1).replace(b"%d" % SIDE, b"512") + pixels[: 2 * 512 * 512])
        runs = [time_command([program, "threshold", str(small), "-o", f"{name}/out.mha"]) for _ in range(21)]
    return sorted(run.seconds for run in runs)[len(runs) // 2]


def main() -> None:
    kinds = [*HEADERS, "folder"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of itk-cuda")
    parser.add_argument("scratch", type=Path, help="a folder on the disk to measure")
    parser.add_argument("--sizes", type=float, nargs="+", default=[1, 10], help="in GiB")
    parser.add_argument("--formats", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--memory", help="passed to itk-cuda")
    arguments = parser.parse_args()
    options = ["--memory", arguments.memory] if arguments.memory else []

    pixels = make_slice()
    print(f"A 512 x 512 slice takes {1000 * time_start_up(arguments.program, arguments.scratch, pixels):.0f} ms.\n")
    print("| format | size | executor | seconds per GiB | peak memory | time / plain IO |\n" + "| --- " * 6 + "|")
    for kind in arguments.formats:
        for gib in arguments.sizes:
            print(measure(arguments.program, arguments.scratch, kind, gib, options, pixels), flush=True)


if __name__ == "__main__":
    main()
