#ifndef cudaintensity_Batch_h
#define cudaintensity_Batch_h

#include "Gil.h"

#include "cudaintensity/Extrema.h"
#include "cudaintensity/Float16.h"
#include "cudaintensity/Maps.h"

namespace cudaintensity::python
{

/** Python's `Layout`: address, type, shape, strides in bytes, device, and a stream to wait for. */
using Layout = std::tuple<std::uintptr_t,
                          std::string,
                          std::vector<std::size_t>,
                          std::vector<std::ptrdiff_t>,
                          int,
                          std::optional<std::uintptr_t>>;

/** The type in which pixels of NumPy's type `name` are processed. */
inline PixelType
TypeNamed(const std::string & name)
{
  for (int code = 0; code <= static_cast<int>(PixelType::Float64); ++code)
  {
    if (name == NameOf(static_cast<PixelType>(code)))
    {
      return static_cast<PixelType>(code);
    }
  }
  if (name == "bool" || name == "float16" || name == "bfloat16")
  {
    return name == "bool" ? PixelType::UInt8 : PixelType::Float32;
  }
  throw nb::type_error(("pixels must be bool, integers or floats of up to 64 bits, not " + name).c_str());
}

/** An array, as items that its first axes number. */
class Items
{
public:
  Items(const Layout & layout, std::size_t batchAxes)
  {
    const auto & [address, name, shape, strides, device, stream] = layout;
    // NOLINTBEGIN(performance-no-int-to-ptr)
    m_First = { reinterpret_cast<const void *>(address), TypeNamed(name), 1, {}, { device } };
    m_First.location.stream = stream ? std::optional(reinterpret_cast<Stream>(*stream)) : std::nullopt;
    // NOLINTEND(performance-no-int-to-ptr)
    for (std::size_t d = shape.size(); d-- > 0;)
    {
      (d < batchAxes ? m_Batch : m_First).axes.push_back({ shape[d], strides.at(d) });
    }
    m_Bools = name == "bool";
    if (name == "float16" || name == "bfloat16")
    {
      m_Float16 = name == "float16" ? Float16::Ieee : Float16::Brain;
    }
  }

  [[nodiscard]] std::size_t
  Count() const
  {
    return m_Batch.Count();
  }

  /** 16-bit floats, and bools of which a true one is some other byte than 1, are converted into a buffer that lasts
   * until the next call. A mask's bools need not be, since only their zeros matter. */
  View
  Read(std::size_t item, const Options & options, bool asMask = false)
  {
    View view = At(item);
    if (!m_Float16 && (!m_Bools || asMask))
    {
      return view;
    }
    const PixelType type = std::exchange(view.type, m_Float16 ? PixelType::UInt16 : view.type);
    const Location  location{ view.location.device };
    Pixels stored(view, {}, { location.OnDevice() ? Execution::Gpu : Execution::Host, {}, 0, false, options.progress });
    if (m_Bools && FindExtrema(OnePiece(stored), 1, Infinities::Keep)[0].maximum <= 1)
    {
      return view;
    }
    if (const std::size_t bytes = view.Count() * SizeOf(type); !m_Converted)
    {
      m_Converted = Allocate(location.device, bytes);
    }
    const Output converted{ m_Converted.get(), type, location };
    m_Float16 ? Widen(stored, *m_Float16, converted) : Threshold(stored, { 1 }, converted);
    return DenseLike(view, m_Converted.get(), type, location);
  }

  /** The item must be contiguous. */
  [[nodiscard]] Output
  Write(std::size_t item) const
  {
    const View view = At(item);
    return { const_cast<void *>(view.data), view.type, view.location };
  }

private:
  [[nodiscard]] View
  At(std::size_t item) const
  {
    View view = m_First;
    for (const Axis & axis : m_Batch.axes)
    {
      view.data = static_cast<const char *>(view.data) + static_cast<std::ptrdiff_t>(item % axis.size) * axis.stride;
      item /= axis.size;
    }
    return view;
  }

  View                   m_First;
  View                   m_Batch;
  std::optional<Float16> m_Float16;
  bool                   m_Bools = false;
  std::shared_ptr<void>  m_Converted;
};

/** Calls `visit(pixels, item)` for each item, without the GIL. Ctrl-C stops it. */
template <typename TVisit>
void
ForEachItem(const Layout &                array,
            const std::optional<Layout> & mask,
            std::size_t                   batchAxes,
            Options                       options,
            const TVisit &                visit)
{
  Items                items(array, batchAxes);
  std::optional<Items> masks = mask ? std::optional(Items(*mask, batchAxes)) : std::nullopt;
  StopCheck            stop;
  options.progress = [&stop](double) { stop(); };
  const WithoutGil released;
  for (std::size_t item = 0; item < items.Count(); ++item)
  {
    Pixels pixels(items.Read(item, options),
                  masks ? std::optional(Mask{ masks->Read(item, options, true) }) : std::nullopt,
                  options);
    visit(pixels, item);
  }
}

/** Makes one pass, which writes `output`. */
template <typename TOperation>
void
Write(const Layout &                array,
      const std::optional<Layout> & mask,
      const Layout &                output,
      Affinity                      affinity,
      const TOperation &            operation)
{
  const Output to = Items(output, 0).Write(0);
  Options      options{ DefaultExecution(), affinity };
  options.device = to.location.OnDevice() ? std::optional(to.location.device) : std::nullopt;
  ForEachItem(array, mask, 0, options, [&](Pixels & pixels, std::size_t) { operation(pixels, to); });
}

/** The result of `operation` on each item's pixels. */
template <typename TOperation>
auto
Reduce(const Layout &                array,
       const std::optional<Layout> & mask,
       std::size_t                   batchAxes,
       const Options &               options,
       const TOperation &            operation)
{
  std::vector<decltype(operation(Pieces()))> results;
  ForEachItem(array, mask, batchAxes, options, [&](Pixels & pixels, std::size_t) {
    results.push_back(operation(OnePiece(pixels)));
  });
  return results;
}

} // namespace cudaintensity::python

#endif
