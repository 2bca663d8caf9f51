"""Tells ITK's lazy loader our names. Every ``import itk`` runs this, so it loads nothing."""

import re

#: The build fills this in.
_FILTERS = "@twins@"

#: Each twin's class and function.
TWINS = {name: re.sub("(?<!^)(?=[A-Z])", "_", name).lower() for name in _FILTERS.split()}

depends = (
    "ITKPyBase",
    "ITKStatistics",
    "ITKImageFilterBase",
    "ITKImageStatistics",
    "ITKImageIntensity",
    "ITKThresholding",
    "ITKBiasCorrection",
    "ITKSmoothing",
    "ITKBinaryMathematicalMorphology",
    "ITKLabelMap",
    "ITKConnectedComponents",
)
templates = tuple((f"Cuda{name}", f"itk::Cuda{name}", f"Cuda{name}", True) for name in TWINS)
