"""The module that ITK's lazy loader runs when a script first uses ``itk.Cuda...``."""

from cudaintensity._itk import members as _members

swig: dict[str, object] = {}
globals().update(_members())
