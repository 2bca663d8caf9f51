"""Draws Otsu's time on a 512³ volume, ours beside each peer's."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import targets

_PANELS = {
    "Host to host": {
        "gpu": "CudaIntensity",
        "cuCIM on host": "cuCIM",
        "CuPy on host": "CuPy",
        "itk": "ITK, all cores",
        "scikit-image on host": "scikit-image",
    },
    "Pixels stay on the GPU": {
        "resident": "CudaIntensity",
        "cub": "CUB calls",
        "CuPy on gpu": "CuPy",
        "PyTorch on gpu": "PyTorch",
        "cuCIM on gpu": "cuCIM",
    },
}


def draw(results: dict[str, Any], path: Path) -> None:
    figure, axes = plt.subplots(2, 3, figsize=(9, 3.8), sharey="row", sharex="row", layout="constrained")
    for row, (place, names) in zip(axes, _PANELS.items(), strict=True):
        for plot, dtype in zip(row, ("uint8", "int16", "float32"), strict=True):
            ways = results["times"][f"otsu/{dtype}/{targets.VOLUME}/scan/0/plain"]
            times = {label: ways[way] for way, label in names.items() if way in ways}
            colours = ["#0072B2" if label == "CudaIntensity" else "#B0B0B0" for label in times]
            bars = plot.barh(list(times), list(times.values()), color=colours)
            plot.bar_label(bars, [f"{ms:.2g}" if ms < 10 else f"{ms:.0f}" for ms in times.values()], padding=3)
            plot.set(title=f"{place}, {dtype}", xticks=[], xmargin=0.2)
            plot.title.set_fontsize(10)
            plot.spines[["top", "right", "bottom"]].set_visible(False)
        row[0].invert_yaxis()
    figure.suptitle(f"Otsu of 512³ pixels, in milliseconds ({results['context']['gpu']})")
    figure.savefig(path, dpi=110)
