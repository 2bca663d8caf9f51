#ifndef cudaintensity_Phantom_h
#define cudaintensity_Phantom_h

#include <cstddef>
#include <cstdint>

namespace cudaintensity::command
{

/** The side of the phantom's cube. */
constexpr double PhantomMillimetres = 230;

/** Draws one axial slice of a head like a noisy T1 MRI's, `size` pixels on each side. The axes point left, back and
 * up, as ITK's do. Every call gives the same pixels. */
void
DrawPhantomSlice(std::size_t size, std::size_t slice, std::int16_t * pixels);

} // namespace cudaintensity::command

#endif
