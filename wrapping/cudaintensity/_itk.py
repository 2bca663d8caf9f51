"""Builds ``itk.Cuda...`` from the twins' own proxies. Only ``itk`` imports this, when one is first used."""

import inspect
from collections.abc import Callable
from typing import Any

import itk
from itk.Configuration.CudaIntensityConfig import TWINS, depends
from itk.support import base, helpers, template_class

from . import _native


class _Filter:
    """What every CUDA filter adds to its twin."""

    this: Any
    _twin: Any

    @classmethod
    def __New_orig__(cls) -> Any:
        return cls._adopt(_native.new_filter(cls._twin.__New_orig__))

    @classmethod
    def New(cls, *args: Any, **kwargs: Any) -> Any:
        """Create the filter. Arguments set its inputs, and keywords call its setters."""
        return template_class.New(cls.__New_orig__(), *args, **kwargs)

    @classmethod
    def cast(cls, other: Any) -> Any:
        """The same filter, as this class."""
        return cls._adopt(cls._twin.cast(other))

    @classmethod
    def _adopt(cls, proxy: Any) -> Any:
        _native.last_execution(int(proxy.this))  # Raises unless the filter is ours.
        proxy.__class__ = cls
        return proxy

    def Clone(self) -> Any:
        """A new filter of the same class."""
        return self._adopt(self._twin.Clone(self))

    def SetExecution(self, execution: str) -> None:
        """Choose "auto", "gpu" or "host". The default is ITK_CUDA_EXECUTION, or "auto"."""
        _native.set_execution(int(self.this), execution)

    def GetExecution(self) -> str:
        """The executor that was asked for."""
        return _native.execution(int(self.this))

    def GetLastExecution(self) -> str:
        """Where the last update ran: "gpu" or "host"."""
        return _native.last_execution(int(self.this))


class _TwoStep(_Filter):
    def SetNumberOfStreamDivisions(self, divisions: int) -> None:
        """Read the input in this many pieces, and never whole."""
        _native.set_divisions(int(self.this), divisions)

    def GetNumberOfStreamDivisions(self) -> int:
        """As set."""
        return _native.divisions(int(self.this))


def _per_component(name: str, convert: Callable[[Any], Any]) -> Callable[..., None]:
    """Keywords reach a setter unpacked, and a bare number there would abort the interpreter."""

    def setter(self: Any, *values: Any) -> None:
        sequence = values[0] if len(values) == 1 and hasattr(values[0], "__len__") else values
        getattr(self._twin, name)(self, [convert(sequence[i]) for i in range(len(sequence))])

    setter.__name__, setter.__doc__ = name, "Takes one value for each component."
    return setter


class _Histogram(_Filter):
    SetHistogramSize = _per_component("SetHistogramSize", int)
    SetHistogramBinMinimum = _per_component("SetHistogramBinMinimum", float)
    SetHistogramBinMaximum = _per_component("SetHistogramBinMaximum", float)


def _additions(twin: Any) -> type | None:
    """What our filter adds to a twin of these types. None if it is not compiled for them."""
    trial = _native.new_filter(twin.__New_orig__)
    if not _native.is_cuda(int(trial.this)):
        return None
    if hasattr(twin, "SetHistogramSize"):
        return _Histogram
    return _TwoStep if _native.has_divisions(int(trial.this)) else _Filter


def _template(twin_name: str) -> Any:
    template = template_class.itkTemplate(f"itk::Cuda{twin_name}")
    twins = {twin.__name__: twin for twin in getattr(itk, twin_name).values()}
    for module in depends:
        for feature in base.itk_base_global_module_data[module].get_all_template_features():
            twin = twins.get(feature.get_swig_class_name())
            if twin is not None and (additions := _additions(twin)):
                doc = f"{twin_name} on the GPU.\n{twin.__doc__}"
                members = {"_twin": twin, "__doc__": doc, "__module__": "itk.CudaIntensityPython"}
                proxy = type(twin)(twin.__name__.replace("itk", "itkCuda", 1), (additions, twin), members)
                template.__add__(feature.get_template_parameters(), proxy)
    return template


def _function(template: Any, twin: Any) -> Any:
    def run(*args: Any, **kwargs: Any) -> Any:
        return template.New(*args, **kwargs).__internal_call__()

    function = helpers.accept_array_like_xarray_torch(run)
    function.__name__ = function.__qualname__ = f"cuda_{twin.__name__}"
    function.__module__ = "itk"
    function.__doc__ = template.values()[0].__doc__
    function.__signature__ = inspect.signature(twin)
    function.process_object = template
    return function


def members() -> dict[str, Any]:
    """What ITK's loader expects of a module."""
    found: dict[str, Any] = {}
    for twin_name, function_name in TWINS.items():
        template = found[f"Cuda{twin_name}"] = _template(twin_name)
        found[f"cuda_{function_name}"] = _function(template, getattr(itk, function_name))
        found[f"cuda_{function_name}_init_docstring"] = lambda: None
    return found
