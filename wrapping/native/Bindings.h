#ifndef cudaintensity_Bindings_h
#define cudaintensity_Bindings_h

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace cudaintensity::python
{

namespace nb = nanobind;

/** What `itk.Cuda...` needs beyond the twins' own proxies. */
void
BindFilters(nb::module_ & module);

/** Histograms, extrema and maps of arrays. */
void
BindArrays(nb::module_ & module);

/** Thresholds of arrays, whole and in the steps that Dask runs apart. */
void
BindThresholds(nb::module_ & module);

/** Statistics and percentiles of arrays, whole and in the steps that Dask runs apart. */
void
BindStatistics(nb::module_ & module);

/** Bias correction of arrays. */
void
BindBias(nb::module_ & module);

/** Smoothing and morphology of arrays. */
void
BindShapes(nb::module_ & module);

/** Labelling, hole filling and measuring of arrays, whole and in the steps that Dask runs apart. */
void
BindLabels(nb::module_ & module);

/** DLPack, and GPU memory for results. */
void
BindExchange(nb::module_ & module);

} // namespace cudaintensity::python

#endif
