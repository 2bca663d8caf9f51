#ifndef cudaintensity_Conversions_h
#define cudaintensity_Conversions_h

#include "Batch.h"

#include "recipes/Request.h"

#include <nanobind/ndarray.h>

/** \file
 * Python's arguments as the core's, and the core's results as Python's. */

namespace cudaintensity::python
{

using OptionalLayout = std::optional<Layout>;
/** Python's `Settings`: method, bins, range and classes. */
using Settings = std::
  tuple<std::string, std::optional<std::size_t>, std::optional<std::pair<double, double>>, std::optional<unsigned int>>;
/** Extrema, as ints or floats. */
using Bounds = std::pair<nb::object, nb::object>;
using CountArray = nb::ndarray<const std::int64_t, nb::c_contig, nb::device::cpu>;

/** The request for pixels of NumPy's type `dtype`. */
inline recipes::Request
ToRequest(const std::string & dtype, const Settings & settings)
{
  const auto & [method, bins, range, classes] = settings;
  recipes::Request request{ method, bins, {}, classes };
  if (range)
  {
    request.range = { range->first, range->second };
  }
  else if (bins && dtype == "bool") // False is in the first bin, and true in the second.
  {
    request.range = { -0.5, static_cast<double>(std::max<std::size_t>(*bins, 2)) - 0.5 };
  }
  return request;
}

inline PixelType
TypeOf(const Layout & array)
{
  return TypeNamed(std::get<1>(array));
}

inline nb::object
ToPython(Number value, PixelType type)
{
  if (!IsInteger(type) || !std::isfinite(value))
  {
    return nb::float_(static_cast<double>(value));
  }
  return value < 0 ? nb::int_(static_cast<std::int64_t>(value)) : nb::int_(static_cast<std::uint64_t>(value));
}

inline Number
ToNumber(nb::handle value)
{
  if (!nb::isinstance<nb::int_>(value))
  {
    return nb::cast<double>(value);
  }
  return value < nb::int_(0) ? Number(nb::cast<std::int64_t>(value)) : Number(nb::cast<std::uint64_t>(value));
}

inline Bounds
ToPython(const Extrema & extrema, PixelType type)
{
  return { ToPython(extrema.minimum, type), ToPython(extrema.maximum, type) };
}

inline Extrema
ToExtrema(const Bounds & bounds)
{
  return { ToNumber(bounds.first), ToNumber(bounds.second) };
}

/** A NumPy array of `TElement`, which has the bits of `T`. */
template <typename TElement, typename T>
nb::object
ToNumpy(const std::vector<T> & values)
{
  return nb::ndarray<nb::numpy, TElement>(const_cast<T *>(values.data()), { values.size() }).cast(nb::rv_policy::copy);
}

/** One number for each of an array's axes, in the core's order. Axes that it lacks are `missing`. */
inline Index
ToIndex(const std::vector<std::ptrdiff_t> & numbers, std::ptrdiff_t missing = 0)
{
  Index index{ { missing, missing, missing, missing } };
  std::copy_n(numbers.rbegin(), std::min<std::size_t>(numbers.size(), BoxAxes), index.along);
  return index;
}

inline Options
OptionsFor(Affinity affinity, bool reuse = false)
{
  return { DefaultExecution(), affinity, 0, reuse };
}

} // namespace cudaintensity::python

#endif
