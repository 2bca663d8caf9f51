#include "cudaintensity/PixelMap.cuh"
#include "operations/Numbers.h"
#include "runtime/Layout.h"
#include "runtime/Sweeper.h"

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

/** Keeps what operations ask of a mask: 0 stays 0, the value that selects becomes 1, and the rest become 2. */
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
  if (sizeof(T) == 1 && value)
  {
    operands.mask = Simplify(mask.view);
    operands.selection = { nullptr, static_cast<std::uint8_t>(*value), mask.value.has_value() };
    return nullptr;
  }

  const bool            onDevice = mask.view.location.OnDevice() && options.execution != Execution::Host;
  const Location        location{ onDevice ? mask.view.location.device : Location::Host };
  const std::size_t     count = mask.view.Count();
  std::shared_ptr<void> bytes =
    onDevice ? Allocate(location.device, count)
             : std::shared_ptr<void>(::operator new(count), [](void * memory) { ::operator delete(memory); });
  Pixels pixels(mask.view, {}, { onDevice ? Execution::Gpu : Execution::Host, {}, options.workUnits });
  Map(pixels,
      MakePixelMap<T, std::uint8_t>(MaskRule<T>{ value.value_or(0) }),
      { bytes.get(), PixelType::UInt8, location });
  operands.mask = DenseView(bytes.get(), PixelType::UInt8, count, 1, location);
  operands.selection = { nullptr, mask.value.value_or(0) != 0, mask.value.has_value() };
  return bytes;
}

} // namespace

Pixels::Pixels(const View & view, const std::optional<Mask> & mask, const Options & options)
{
  if (view.components == 0)
  {
    throw InvalidArgument("a pixel must have at least one component");
  }
  Operands operands{ Simplify(view) };
  if (mask)
  {
    if (mask->view.Count() != view.Count() || mask->view.components != 1)
    {
      throw InvalidArgument("the mask must have one value for each of the image's " + std::to_string(view.Count()) +
                            " pixels, but has " + std::to_string(mask->view.Count() * mask->view.components));
    }
    m_ByteMask =
      Dispatch(mask->view.type, [&](auto zero) { return UseMask<decltype(zero)>(*mask, options, operands); });
  }
  m_Sweeper = ChooseSweeper(std::move(operands), options);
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
  return m_Sweeper->GetDevice();
}

const View &
Pixels::GetView() const
{
  return m_Sweeper->Input();
}

void
Pixels::Prefault(void * data, std::size_t bytes)
{
  m_Sweeper->Prefault(data, bytes);
}

} // namespace cudaintensity
