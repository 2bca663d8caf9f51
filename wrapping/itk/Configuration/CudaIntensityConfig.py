"""Tells ITK's lazy loader our names. Every ``import itk`` runs this, so it loads nothing."""

import re

_METHODS = (
    "Histogram",
    "Huang",
    "Intermodes",
    "IsoData",
    "KittlerIllingworth",
    "Li",
    "MaximumEntropy",
    "Moments",
    "Otsu",
    "RenyiEntropy",
    "Shanbhag",
    "Triangle",
    "Yen",
)
_FILTERS = (
    *(f"{method}ThresholdImageFilter" for method in _METHODS),
    "BinaryThresholdImageFilter",
    "ExpImageFilter",
    "ImageToHistogramFilter",
    "LogImageFilter",
    "MaskedImageToHistogramFilter",
    "MinimumMaximumImageFilter",
    "OtsuMultipleThresholdsImageFilter",
)

#: Each twin's class and function.
TWINS = {name: re.sub("(?<!^)(?=[A-Z])", "_", name).lower() for name in _FILTERS}

depends = ("ITKPyBase", "ITKStatistics", "ITKImageStatistics", "ITKImageIntensity", "ITKThresholding")
templates = tuple((f"Cuda{name}", f"itk::Cuda{name}", f"Cuda{name}", True) for name in TWINS)
