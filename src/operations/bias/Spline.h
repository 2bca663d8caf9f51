#ifndef cudaintensity_Spline_h
#define cudaintensity_Spline_h

#include <cstdint>
#include <vector>

namespace cudaintensity::bias
{

/** One nonzero of a Matrix. */
struct alignas(8) Term
{
  std::uint32_t column;
  float         weight;
};

/** A sparse matrix, as the terms of each row. */
using Matrix = std::vector<std::vector<Term>>;

/** What the B-spline's basis is used for. With `b` a pixel's basis values, each gives a different weight. */
enum class Use : std::uint8_t
{
  /** `b`: the field at a pixel, from the control points. */
  Evaluate,
  /** `b^3 / sum(b^2)`: the numerator of a control point's move, from the pixels' residuals. */
  Pull,
  /** `b^2`: its denominator, from the pixels' weights. */
  Weigh
};

/** A uniform B-spline over a line of pixels, whose knots are on the first pixel and the last. */
class Spline
{
public:
  Spline(std::uint32_t pixels, std::uint32_t points, unsigned int order)
    : m_Pixels(pixels)
    , m_Points(points)
    , m_Order(order)
  {}

  /** The first of the `order + 1` control points that a pixel depends on. */
  [[nodiscard]] std::uint32_t
  SpanOf(std::uint32_t pixel) const
  {
    return static_cast<std::uint32_t>(PlaceOf(pixel));
  }

  /** Writes the pixel's `order + 1` weights. */
  void
  WeightsOf(std::uint32_t pixel, Use use, float * weights) const;

  /** For Evaluate, a row for each pixel. Otherwise a row for each control point. */
  [[nodiscard]] Matrix
  MatrixFor(Use use) const;

  /** The control points of the same curve, with half the knot spacing. */
  [[nodiscard]] Matrix
  Refinement() const;

private:
  /** In knot spacings. */
  [[nodiscard]] double
  PlaceOf(std::uint32_t pixel) const;

  std::uint32_t m_Pixels;
  std::uint32_t m_Points;
  unsigned int  m_Order;
};

} // namespace cudaintensity::bias

#endif
