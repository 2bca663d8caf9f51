#include "cudaintensity/PixelMap.cuh"
#include "passes/Executor.h"
#include "passes/Numbers.h"

namespace cudaintensity
{
namespace
{

/** `value` as a `T`, if it is one. */
template <typename T>
std::optional<T>
Exactly(Number value)
{
  const T cast = Saturate<T>(value);
  return static_cast<Number>(cast) == value ? std::optional(cast) : std::nullopt;
}

/** Narrows a mask to a byte that still tells Keep::NonZero from Keep::Selected: 0 stays 0, the mask's value becomes 1,
 * and any other becomes 2. */
template <typename T>
struct MaskRule
{
  T value;

  CUDAINTENSITY_RULE std::uint8_t
                     operator()(T pixel) const
  {
    return pixel == 0 ? 0 : 2 - (pixel == value);
  }
};

/** Gives `operands` the mask as bytes. Returns their owner, unless they are the mask's own. */
template <typename T>
std::shared_ptr<void>
UseMask(const Mask & mask, const Options & options, Operands & operands)
{
  const std::optional<T> value = Exactly<T>(mask.value.value_or(0));
  const bool             equal = mask.value.has_value() != mask.inverted;
  if (sizeof(T) == 1 && value)
  {
    operands.mask = mask.view;
    operands.selection = { nullptr, static_cast<std::uint8_t>(*value), equal };
    return nullptr;
  }

  const bool            onDevice = mask.view.location.OnDevice() && options.execution != Execution::Host;
  const Location        location{ onDevice ? mask.view.location.device : Location::Host };
  const std::size_t     count = mask.view.Count();
  std::shared_ptr<void> bytes = Allocate(location.device, count);
  Pixels                pixels(mask.view, {}, { onDevice ? Execution::Gpu : Execution::Host, {}, options.workUnits });
  Map(pixels,
      MakePixelMap<T, std::uint8_t>(MaskRule<T>{ value.value_or(0) }),
      { bytes.get(), PixelType::UInt8, location });
  operands.mask = DenseLike(mask.view, bytes.get(), PixelType::UInt8, location);
  operands.selection = { nullptr, mask.value.value_or(0) != 0, equal };
  return bytes;
}

/** Such as "3 x 2". */
std::string
ExtentsText(const View & view)
{
  std::string text;
  for (const Axis & axis : view.axes)
  {
    text += (text.empty() ? "" : " x ") + std::to_string(axis.size);
  }
  return text.empty() ? "1" : text;
}

void
CheckExtents(const std::string & subject, const View & view, const View & image)
{
  const auto same = [](const Axis & a, const Axis & b) { return a.size == b.size; };
  if (!std::equal(view.axes.begin(), view.axes.end(), image.axes.begin(), image.axes.end(), same))
  {
    throw InvalidArgument(subject + " is " + ExtentsText(view) + " pixels, but the image is " + ExtentsText(image));
  }
}

} // namespace

Pixels::Pixels(const View & view, const std::optional<Mask> & mask, const Options & options)
  : Pixels(std::vector<View>(1, view), mask, options)
{}

Pixels::Pixels(std::vector<View> views, const std::optional<Mask> & mask, const Options & options)
{
  if (views.empty() || views.size() > MostInputs)
  {
    throw InvalidArgument("a pass reads from 1 to 4 images, not " + std::to_string(views.size()));
  }
  for (const View & view : views)
  {
    if (view.components == 0)
    {
      throw InvalidArgument("a pixel must have at least one component");
    }
    CheckExtents("another input", view, views[0]);
  }
  Operands operands{ std::move(views) };
  if (mask)
  {
    if (mask->view.components != 1)
    {
      throw InvalidArgument("the mask must be scalar, but has " + std::to_string(mask->view.components) +
                            " components");
    }
    CheckExtents("the mask", mask->view, operands.inputs[0]);
    m_ByteMask =
      Dispatch(mask->view.type, [&](auto zero) { return UseMask<decltype(zero)>(*mask, options, operands); });
  }
  m_Executor = ChooseExecutor(std::move(operands), options);
}

Pixels::~Pixels() = default;

Execution
Pixels::GetExecution() const
{
  return GetDevice() == Location::Host ? Execution::Host : Execution::Gpu;
}

int
Pixels::GetDevice() const
{
  return m_Executor->GetDevice();
}

const View &
Pixels::GetView() const
{
  return m_Executor->Input();
}

const Options &
Pixels::GetOptions() const
{
  return m_Executor->GetOptions();
}

void
Pixels::Prefault(void * data, std::size_t bytes)
{
  m_Executor->Prefault(data, bytes);
}

} // namespace cudaintensity
