#include "Phantom.h"

#include <cmath>
#include <numeric>
#include <random>

namespace cudaintensity::test
{

Phantom::Phantom(const std::vector<std::size_t> & extents, std::uint64_t seed)
  : size(extents)
  , pixels(PixelType::Float32, std::accumulate(extents.begin(), extents.end(), std::size_t{ 1 }, std::multiplies<>()))
  , field(pixels)
  , mask(PixelType::UInt8, pixels.Count())
{
  std::mt19937_64 random(seed);
  const auto      centred = [&random] { return static_cast<double>(random() >> 11) * 0x1p-52 - 1; };
  const double    phase = centred();
  for (std::size_t i = 0; i < pixels.Count(); ++i)
  {
    double      squaredRadius = 0;
    double      logField = 0;
    double      folds = 0;
    std::size_t rest = i;
    for (std::size_t axis = 0; axis < size.size(); rest /= size[axis++])
    {
      const double place = (2 * static_cast<double>(rest % size[axis]) + 1) / static_cast<double>(size[axis]) - 1;
      squaredRadius += place * place;
      logField += size[axis] > 1
                    ? 0.25 * std::sin(1.3 * place + phase * static_cast<double>(axis)) / static_cast<double>(axis + 2)
                    : 0;
      folds += std::sin(17 * place);
    }
    const int tissue = squaredRadius > 0.9 ? 0 : folds > 0 ? 1 : 2;
    mask.Set(i, tissue);
    field.Set(i, std::exp(logField));
    pixels.Set(i, (std::array{ 8, 50, 85 }[tissue] + 3 * (centred() + centred())) * field[i]);
  }
}

View
Phantom::Shaped(const View & flat) const
{
  View shape;
  for (const std::size_t length : size)
  {
    shape.axes.push_back({ length });
  }
  return DenseLike(shape, flat.data, flat.type, flat.location);
}

double
Phantom::FieldError(const Samples & estimate) const
{
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < mask.Count(); ++i)
  {
    if (mask[i] != 0)
    {
      const auto error = static_cast<double>(std::log(estimate[i] / field[i]));
      ++count;
      sum += error;
      squares += error * error;
    }
  }
  return std::sqrt(squares / count - sum * sum / (count * count));
}

double
Phantom::Difference(const Samples & one, const Samples & other) const
{
  double greatest = 0;
  for (std::size_t i = 0; i < mask.Count(); ++i)
  {
    const auto difference = static_cast<double>(mask[i] != 0 ? std::abs(one[i] / other[i] - 1) : 0);
    greatest = std::isnan(difference) ? HUGE_VAL : std::max(greatest, difference);
  }
  return greatest;
}

} // namespace cudaintensity::test
