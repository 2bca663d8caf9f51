#include "operations/bias/Fourier.h"

#include "cudaintensity/detail/Vectorized.h"

#include <cmath>

namespace cudaintensity::bias
{

namespace
{

/** One stage of butterflies. The arrays do not overlap, and the compiler must know it. */
template <bool VForward>
void
Stage(const Signal & twiddles,
      const double * __restrict real,
      const double * __restrict imaginary,
      double * __restrict newReal,
      double * __restrict newImaginary)
{
  const std::size_t half = twiddles.real.size();
  for (std::size_t k = 0; k < half; ++k)
  {
    const double cosine = twiddles.real[k];
    const double sine = twiddles.imaginary[k];
    if constexpr (VForward)
    {
      const double x = real[k] - real[half + k];
      const double y = imaginary[k] - imaginary[half + k];
      newReal[2 * k] = real[k] + real[half + k];
      newImaginary[2 * k] = imaginary[k] + imaginary[half + k];
      newReal[2 * k + 1] = x * cosine - y * sine;
      newImaginary[2 * k + 1] = x * sine + y * cosine;
    }
    else
    {
      const double x = real[2 * k + 1] * cosine + imaginary[2 * k + 1] * sine;
      const double y = imaginary[2 * k + 1] * cosine - real[2 * k + 1] * sine;
      newReal[k] = real[2 * k] + x;
      newImaginary[k] = imaginary[2 * k] + y;
      newReal[half + k] = real[2 * k] - x;
      newImaginary[half + k] = imaginary[2 * k] - y;
    }
  }
}

template <bool VForward, typename TStage>
void
Transform(TStage stage, const TStage & end, Signal & signal, Signal & spare)
{
  for (; stage != end; ++stage)
  {
    detail::Vectorized([&] {
      Stage<VForward>(*stage, signal.real.data(), signal.imaginary.data(), spare.real.data(), spare.imaginary.data());
    });
    std::swap(signal, spare);
  }
}

} // namespace

Fourier::Fourier(std::size_t length)
  : m_Twiddles(std::ilogb(length), Signal(length / 2))
  , m_Spare(length)
{
  const Signal & all = m_Twiddles[0];
  for (std::size_t stage = 0; stage < m_Twiddles.size(); ++stage)
  {
    for (std::size_t k = 0; k < length / 2; ++k)
    {
      const double angle = -2 * M_PI * static_cast<double>(k) / static_cast<double>(length);
      m_Twiddles[stage].real[k] = stage == 0 ? std::cos(angle) : all.real[k >> stage << stage];
      m_Twiddles[stage].imaginary[k] = stage == 0 ? std::sin(angle) : all.imaginary[k >> stage << stage];
    }
  }
}

void
Fourier::Forward(Signal & signal)
{
  Transform<true>(m_Twiddles.begin(), m_Twiddles.end(), signal, m_Spare);
}

void
Fourier::Backward(Signal & signal)
{
  Transform<false>(m_Twiddles.rbegin(), m_Twiddles.rend(), signal, m_Spare);
}

} // namespace cudaintensity::bias
