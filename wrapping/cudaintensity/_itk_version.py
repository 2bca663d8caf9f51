"""Refuses an itk of another minor version, whose libraries would crash the extension."""

from importlib.metadata import version

_installed = version("itk-core")
if _installed.split(".")[:2] != ["5", "4"]:
    raise ImportError(
        f"itk-cudaintensity is built for itk 5.4, but itk {_installed} is installed: pip install 'itk==5.4.*'"
    )
