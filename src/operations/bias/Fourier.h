#ifndef cudaintensity_Fourier_h
#define cudaintensity_Fourier_h

#include <vector>

namespace cudaintensity::bias
{

/** Complex numbers, with their parts apart, so that loops over them vectorize. */
struct Signal
{
  explicit Signal(std::size_t length)
    : real(length)
    , imaginary(length)
  {}

  std::vector<double> real;
  std::vector<double> imaginary;
};

/** The discrete Fourier transform of one length, a power of two, for convolutions.
 *
 * It is Pease's form, in which every stage pairs the first half with the second. Frequencies come in bit-reversed
 * order, which does not matter to a product of two transforms. */
class Fourier
{
public:
  explicit Fourier(std::size_t length);

  void
  Forward(Signal & signal);

  /** The inverse, times the length. */
  void
  Backward(Signal & signal);

private:
  /** Of each stage. */
  std::vector<Signal> m_Twiddles;
  Signal              m_Spare;
};

} // namespace cudaintensity::bias

#endif
