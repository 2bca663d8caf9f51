"""Times the whole matrix, in C++, Python and on the command line, and prints each ratio beside its target."""

import argparse
import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

import targets


def time_cpp(programs: Path, environment: dict[str, str], pattern: str) -> dict[str, Any]:
    flags = ["--benchmark_format=json", "--benchmark_report_aggregates_only", f"--benchmark_filter={pattern}|^floor"]
    output = subprocess.check_output([programs / "CudaIntensityBenchmark", *flags], env=environment)
    report = json.loads(output)
    times: targets.Times = defaultdict(dict)
    wrong, transfers = set(), {}
    for entry in report["benchmarks"]:
        name = entry["name"].split("/iterations")[0]
        workload, _, way = name.rpartition("/")
        if entry.get("error_occurred"):
            wrong.add(name)
        elif entry.get("aggregate_name", "median") == "median":
            times[workload][way] = entry["real_time"]
            transfers[name] = (entry["uploads"], entry["downloads"])
    chains = {name: counts for name, counts in transfers.items() if re.fullmatch("(chain|branch)/.*/gpu", name)}
    return {"context": report["context"], "times": times, "wrong": sorted(wrong), "chains": chains}


def print_report(results: dict[str, Any]) -> None:
    context, times = results["context"], results["times"]
    print(f"{context['gpu']}, {context['num_cpus']} cores")
    print(f"first Otsu of 512x512x512 int16, with CUDA's start-up: {float(context['first_call_ms']):.0f} ms")
    for what in ("read", "copy", "upload", "download", "host copy"):
        ((size, ms),) = times[f"floor/{what}"].items()
        print(f"{what}: {int(size) / ms / 1e6:.0f} GB/s")
    for name, (uploads, downloads) in results["chains"].items():
        print(f"{name}: {uploads:.0f} upload, {downloads:.0f} download")
    if "import_s" in results:
        print(f"import cudaintensity: {results['import_s']:.2f} s (target 0.3)")
    rows = sorted(targets.rows(times), key=lambda row: row.group)
    for group, members in groupby(rows, key=lambda row: row.group):
        print(f"\n{group}", *members, sep="\n")
    targeted = [row for row in rows if row.target is not None]
    print(f"\n{sum(row.met for row in targeted)} of {len(targeted)} targets are met")
    for name in results["wrong"]:
        print(f"WRONG RESULT: {name}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"), help="the folder of the built programs")
    parser.add_argument("--libraries", default="", help="a library path for those programs")
    parser.add_argument("--filter", default="", help="time only the C++ workloads that match this expression")
    parser.add_argument("--save", type=Path, help="write the times to this JSON file")
    parser.add_argument("--load", type=Path, help="report saved times, and measure nothing")
    parser.add_argument("--chart", type=Path, help="draw the main results in this picture")
    options = parser.parse_args()

    environment = {**os.environ, "LD_LIBRARY_PATH": f"{options.libraries}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    measures_all = not options.load and not options.filter
    if options.load:
        results = json.loads(options.load.read_text())
    else:
        results = time_cpp(options.programs, environment, options.filter or ".")
    if measures_all and importlib.util.find_spec("cudaintensity"):
        import python_peers

        python_peers.measure(results)
    if options.save:
        options.save.write_text(json.dumps(results))
    print_report(results)
    if options.chart:
        import chart

        chart.draw(results, options.chart)
    if measures_all:
        with tempfile.TemporaryDirectory() as scratch:
            script = Path(__file__).with_name("command.py")
            sys.stdout.flush()
            arguments = [str(options.programs / "itk-cuda"), scratch, "--sizes", "1", "--formats", ".mha"]
            subprocess.check_call([sys.executable, script, *arguments], env=environment)
    return 1 if results["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
