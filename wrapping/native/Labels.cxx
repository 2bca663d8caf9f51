#include "Conversions.h"

#include "cudaintensity/Objects.h"
#include "recipes/Stitching.h"

namespace cudaintensity::python
{

namespace
{

using Place = std::vector<std::ptrdiff_t>;
using Axes = std::vector<unsigned int>;
using Words = nb::ndarray<const std::uint64_t, nb::c_contig, nb::device::cpu>;
/** Python's `Labelling`: full connectivity; whether it fills holes instead; the least size; and how many to keep. */
using Labelling = std::tuple<bool, bool, std::uint64_t, std::optional<std::uint64_t>>;

recipes::Stitching
ToStitching(const Labelling & labelling)
{
  const auto & [fully, fills, minimumSize, largest] = labelling;
  return fills ? recipes::Stitching{ fully, {}, 1 }
               : recipes::Stitching{ fully, Ranking{ true, minimumSize, largest } };
}

/** Values that Dask passes between tasks as bytes. */
template <typename T>
nb::bytes
ToBytes(const std::vector<T> & values)
{
  return nb::bytes(values.data(), values.size() * sizeof(T));
}

template <typename T>
std::vector<T>
FromBytes(const void * data, std::size_t bytes)
{
  std::vector<T> values(bytes / sizeof(T));
  std::copy_n(static_cast<const char *>(data), values.size() * sizeof(T), reinterpret_cast<char *>(values.data()));
  return values;
}

Objects
ToObjects(const nb::bytes & bytes)
{
  return FromBytes<Object>(bytes.data(), bytes.size());
}

/** Calls `use` with some arrays that start at `start` in a larger one, bound to an executor, and without the GIL. */
template <typename TUse>
auto
WithPixels(const std::vector<Layout> & arrays, const Place & start, Options options, const TUse & use)
{
  std::vector<Items> items;
  items.reserve(arrays.size());
  for (const Layout & array : arrays)
  {
    items.emplace_back(array, 0);
  }
  StopCheck stop;
  options.progress = [&stop](double) { stop(); };
  const WithoutGil  released;
  std::vector<View> views;
  views.reserve(items.size());
  for (Items & each : items)
  {
    views.emplace_back(each.Read(0, options)).start = ToIndex(start);
  }
  Pixels pixels(views, {}, options);
  return use(pixels);
}

/** Writes a chunk's labels to a contiguous uint32 array on the host, and gives its fragments. */
nb::bytes
DescribePart(const Layout &    mask,
             const Labelling & labelling,
             const Place &     start,
             const Place &     shape,
             const Layout &    labels)
{
  const Output output = Items(labels, 0).Write(0);
  return ToBytes(WithPixels({ mask }, start, {}, [&](Pixels & pixels) {
    const recipes::Part part(pixels, ToStitching(labelling));
    Transfer(part.GetLabels(), output);
    return part.Describe(ToIndex(shape, 1));
  }));
}

/** `axes` has the number that the names give to each of the objects' axes, in NumPy's order. */
nb::dict
ColumnsOf(const Objects & objects, const std::string & labelType, const Axes & axes)
{
  nb::dict   columns;
  const auto add = [&](const std::string & name, auto zero) {
    nb::object column =
      nb::module_::import_("numpy").attr("empty")(objects.size(), NameOf(PixelTypeOf<decltype(zero)>()));
    columns[name.c_str()] = column;
    return nb::cast<nb::ndarray<decltype(zero)>>(column, false).data();
  };
  struct AxisColumns
  {
    double *       centroid;
    std::int64_t * start;
    std::int64_t * stop;
  };
  std::vector<AxisColumns> along;
  for (auto axis = axes.rbegin(); axis != axes.rend() && along.size() < BoxAxes; ++axis)
  {
    const std::string suffix = "_" + std::to_string(*axis);
    along.push_back({ add("centroid" + suffix, 0.0), add("start" + suffix, 0L), add("stop" + suffix, 0L) });
  }
  std::int64_t * const count = add("count", 0L);
  const std::array     intensities{ add("minimum", 0.0), add("maximum", 0.0), add("mean", 0.0), add("sigma", 0.0) };
  Dispatch(TypeNamed(labelType), [&](auto zero) {
    std::transform(objects.begin(), objects.end(), add("label", zero), [](const Object & object) {
      return static_cast<decltype(zero)>(object.label);
    });
  });
  for (std::size_t row = 0; row < objects.size(); ++row)
  {
    const Object & object = objects[row];
    count[row] = static_cast<std::int64_t>(object.count);
    for (unsigned int axis = 0; axis < along.size(); ++axis)
    {
      along[axis].centroid[row] = object.Centroid(axis);
      along[axis].start[row] = object.first[axis];
      along[axis].stop[row] = object.last[axis] + 1;
    }
    const Statistics found = object.Intensities();
    intensities[0][row] = static_cast<double>(found.extrema.minimum);
    intensities[1][row] = static_cast<double>(found.extrema.maximum);
    intensities[2][row] = found.mean;
    intensities[3][row] = found.sigma;
  }
  return columns;
}

} // namespace

void
BindLabels(nb::module_ & module)
{
  module.def("label", [](const Layout & mask, const Labelling & labelling, const Layout & output) {
    Write(mask, {}, output, Affinity::BySize, [&](Pixels & pixels, const Output & to) {
      LabelOrFill(pixels, ToStitching(labelling), to);
    });
  });
  module.def("describe_part", DescribePart);
  module.def("find_joins", [](const Layout & tags, bool fully) {
    return ToBytes(WithPixels({ tags }, {}, { Execution::Host }, [fully](Pixels & pixels) {
      return recipes::FindJoins(pixels.GetView(), fully);
    }));
  });
  module.def("stitch", [](const Words & fragments, const Words & joins, const Labelling & labelling) {
    return ToNumpy<std::uint64_t>(Stitch(FromBytes<recipes::Fragment>(fragments.data(), fragments.nbytes()),
                                         FromBytes<recipes::Join>(joins.data(), joins.nbytes()),
                                         ToStitching(labelling))
                                    .results);
  });
  module.def("write_part",
             [](const Layout & mask, const Labelling & labelling, const Words & results, const Layout & output) {
               Write(mask, {}, output, Affinity::BySize, [&](Pixels & pixels, const Output & to) {
                 recipes::Part(pixels, ToStitching(labelling)).Write(results.data(), results.size(), to);
               });
             });

  module.def("measure", [](const std::vector<Layout> & arrays, const std::string & labelType, const Axes & axes) {
    const auto measure = [](Pixels & pixels) { return MeasureObjects(OnePiece(pixels)); };
    return ColumnsOf(WithPixels(arrays, {}, OptionsFor(Affinity::Host, true), measure), labelType, axes);
  });
  module.def("outline", [](const std::vector<Layout> & arrays, const Place & start) {
    return ToBytes(
      WithPixels(arrays, start, OptionsFor(Affinity::Host), [](Pixels & pixels) { return OutlineObjects(pixels); }));
  });
  module.def("weigh", [](const std::vector<Layout> & arrays, const nb::bytes & outlines) {
    const Objects objects = ToObjects(outlines);
    return ToBytes(WithPixels(
      arrays, {}, OptionsFor(Affinity::Host), [&](Pixels & pixels) { return WeighObjects(pixels, objects); }));
  });
  module.def("merge_objects", [](const std::vector<nb::bytes> & parts) {
    Objects objects;
    std::for_each(parts.begin(), parts.end(), [&](const nb::bytes & part) { MergeObjects(objects, ToObjects(part)); });
    return ToBytes(objects);
  });
  module.def("object_columns", [](const nb::bytes & objects, const std::string & labelType, const Axes & axes) {
    return ColumnsOf(ToObjects(objects), labelType, axes);
  });
}

} // namespace cudaintensity::python
