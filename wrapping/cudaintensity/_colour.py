"""``itk.Image``s of RGB and RGBA pixels, which count as their luminance, as colour files do in the command."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._layout import of_numpy


def is_colour(image: object) -> bool:
    return type(image).__name__.startswith("itkImageRGB") and "itk" in sys.modules


def _components(image: Any) -> NDArray[Any]:
    return np.asarray(sys.modules["itk"].array_view_from_image(image))


def luminance(image: Any) -> NDArray[Any]:
    colours = _components(image)
    result = np.empty(colours.shape[:-1], colours.dtype)
    _native.luminance(of_numpy(colours), of_numpy(result))
    return result


def not_black(image: Any) -> Any:
    """What a colour image selects as a mask."""
    return _components(image)[..., :3].any(-1)
