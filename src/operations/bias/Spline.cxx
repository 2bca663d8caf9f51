#include "operations/bias/Spline.h"

#include "cudaintensity/Bias.h"

#include <cmath>
#include <numeric>

namespace cudaintensity::bias
{

double
Spline::PlaceOf(std::uint32_t pixel) const
{
  // The last pixel is moved a thousandth of a pixel in from the last knot, as in ITK, so that it lies in a span.
  const double last = m_Pixels - 1;
  return last == 0 ? 0 : std::min<double>(pixel, last - 1e-3) * (m_Points - m_Order) / last;
}

void
Spline::WeightsOf(std::uint32_t pixel, Use use, float * weights) const
{
  // De Boor's recurrence, which raises the degree by one in each turn.
  const double                               within = PlaceOf(pixel) - SpanOf(pixel);
  std::array<double, MaximumSplineOrder + 1> basis{ 1 };
  for (unsigned int degree = 1; degree <= m_Order; ++degree)
  {
    for (unsigned int k = degree + 1; k-- > 0;)
    {
      const double rising = k > 0 ? (within + degree - k) * basis[k - 1] : 0;
      basis[k] = (rising + (k + 1 - within) * basis[k]) / degree;
    }
  }
  const double squares = std::inner_product(basis.begin(), basis.end(), basis.begin(), 0.0);
  std::transform(basis.begin(), basis.begin() + m_Order + 1, weights, [=](double b) {
    const double weight = use == Use::Evaluate ? b : use == Use::Weigh ? b * b : b * b * b / squares;
    return weight < 1e-20 ? 0 : static_cast<float>(weight); // Products of tinier ones are subnormal, and slow.
  });
}

Matrix
Spline::MatrixFor(Use use) const
{
  Matrix                                    matrix(use == Use::Evaluate ? m_Pixels : m_Points);
  std::array<float, MaximumSplineOrder + 1> weights{};
  for (std::uint32_t pixel = 0; pixel < m_Pixels; ++pixel)
  {
    WeightsOf(pixel, use, weights.data());
    for (std::uint32_t k = 0, point = SpanOf(pixel); k <= m_Order; ++k, ++point)
    {
      use == Use::Evaluate ? matrix[pixel].push_back({ point, weights[k] })
                           : matrix[point].push_back({ pixel, weights[k] });
    }
  }
  return matrix;
}

Matrix
Spline::Refinement() const
{
  // A basis function is the sum of `order + 2` that are half as wide, weighted by binomial coefficients.
  Matrix matrix(2 * m_Points - m_Order);
  for (std::uint32_t point = 0; point < m_Points; ++point)
  {
    double weight = std::ldexp(1, -static_cast<int>(m_Order));
    for (unsigned int k = 0; k <= m_Order + 1; ++k)
    {
      if (const std::uint32_t row = 2 * point + k - m_Order; row < matrix.size())
      {
        matrix[row].push_back({ point, static_cast<float>(weight) });
      }
      weight = weight * (m_Order + 1 - k) / (k + 1);
    }
  }
  return matrix;
}

} // namespace cudaintensity::bias
