"""The work of shapes.py, by CuPy and cuCIM, on arrays that are on the GPU."""

import importlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

#: Calls that do the same work, by name. The quickest is the peer.
Ways = dict[str, Callable[[], Any]]


class Peers:
    def __init__(self) -> None:
        self.cupy, self.ndimage = map(importlib.import_module, ("cupy", "cupyx.scipy.ndimage"))
        self.filters, self.measure, self.morphology = (
            importlib.import_module(f"cucim.skimage.{name}") for name in ("filters", "measure", "morphology")
        )

    def finish(self, way: Callable[[], Any]) -> None:
        way()
        self.cupy.cuda.Device().synchronize()

    @cache  # noqa: B019  (There is one instance.)
    def ball(self, radius: int) -> Any:
        """ITK's, which reaches half a pixel further than its radius."""
        distances = np.indices([2 * radius + 1] * 3) - radius
        return self.cupy.asarray((distances**2).sum(0) <= (radius + 0.5) ** 2)

    def blur(self, array: Any, sigma: float) -> Ways:
        return {
            "CuPy": lambda: self.ndimage.gaussian_filter(array, sigma, output="float32", mode="nearest"),
            "cuCIM": lambda: self.filters.gaussian(array, sigma=sigma, mode="nearest", preserve_range=True),
        }

    def median(self, array: Any, size: int) -> Ways:
        return {
            "CuPy": lambda: self.ndimage.median_filter(array, size, mode="nearest"),
            "cuCIM": lambda: self.filters.median(array, (size,) * 3),
        }

    def close(self, mask: Any) -> Ways:
        ball = self.ball(3)
        return {
            "CuPy": lambda: self.ndimage.binary_closing(mask, ball),
            "cuCIM, distances": lambda: self.morphology.isotropic_closing(mask, 3.5),
        }

    def dilate(self, mask: Any) -> Ways:
        ball = self.ball(10)
        return {
            "CuPy": lambda: self.ndimage.binary_dilation(mask, ball),
            "cuCIM, distances": lambda: self.morphology.isotropic_dilation(mask, 10.5),
        }

    def fill(self, mask: Any) -> Ways:
        return {"CuPy": lambda: self.ndimage.binary_fill_holes(mask)}

    def label(self, mask: Any, connectivity: int) -> Ways:
        structure = self.ndimage.generate_binary_structure(3, connectivity)
        return {
            "CuPy": lambda: self.ndimage.label(mask, structure)[0],
            "cuCIM": lambda: self.measure.label(mask, connectivity=connectivity),
        }

    def relabel(self, labels: Any) -> Ways:
        def by_size() -> Any:
            sizes = self.cupy.bincount(labels.ravel())
            sizes[0] = labels.size
            return self.cupy.argsort(self.cupy.argsort(-sizes)).astype(labels.dtype)[labels]

        return {"CuPy": by_size}

    def table(self, labels: Any, intensity: Any) -> Ways:
        names = ("num_pixels", "bbox", "centroid", "intensity_min", "intensity_max", "intensity_mean", "intensity_std")
        return {"cuCIM": lambda: self.measure.regionprops_table(labels, intensity, names)}

    def head_mask(self, array: Any) -> Ways:
        def job(closing: str) -> Any:
            smooth = self.blur(array, 1.5)["CuPy"]()
            closed = self.close(smooth > self.filters.threshold_otsu(smooth))[closing]()
            labels = self.measure.label(self.ndimage.binary_fill_holes(closed), connectivity=1)
            return self.table((self.relabel(labels)["CuPy"]() == 1).view("uint8"), array)["cuCIM"]()

        return {"CuPy, cuCIM": lambda: job("CuPy"), "those, distances": lambda: job("cuCIM, distances")}
