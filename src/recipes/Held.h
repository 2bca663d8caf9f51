#ifndef cudaintensity_recipes_Held_h
#define cudaintensity_recipes_Held_h

#include "cudaintensity/Pixels.h"

namespace cudaintensity::recipes
{

/** Adjacent scalar pixels that pass from one step of a job to the next. */
class Held
{
public:
  /** Room for a result with the extents and the start of `shape`: on `device` if it fits there, or else on the host. */
  Held(const View & shape, PixelType type, int device = Location::Host)
    : m_Memory(device != Location::Host ? TryAllocate(device, shape.Count() * SizeOf(type)) : nullptr)
  {
    const Location location{ m_Memory ? device : Location::Host };
    m_Memory = m_Memory ? m_Memory : Allocate(Location::Host, shape.Count() * SizeOf(type));
    m_View = DenseLike(shape, m_Memory.get(), type, location);
  }

  /** Someone else's pixels. */
  explicit Held(View view)
    : m_View(std::move(view))
  {}

  [[nodiscard]] const View &
  GetView() const
  {
    return m_View;
  }

  [[nodiscard]] Output
  GetOutput() const
  {
    return { m_Memory.get(), m_View.type, m_View.location };
  }

private:
  std::shared_ptr<void> m_Memory{};
  View                  m_View{};
};

} // namespace cudaintensity::recipes

#endif
