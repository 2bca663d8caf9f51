"""Swaps ITK's own filters for ours."""

from contextlib import ExitStack

from . import _native


def accelerate_itk(enable: bool = True) -> ExitStack:
    """Make ``itk.OtsuThresholdImageFilter`` and its family create CUDA filters from now on.

    ``accelerate_itk(False)`` undoes it. So does leaving a ``with accelerate_itk():`` block. Filters that exist stay as
    they are.
    """
    undo = ExitStack()
    undo.callback(_native.swap_all, _native.swap_all(bool(enable)))
    return undo
