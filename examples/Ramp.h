#ifndef cudaintensity_examples_Ramp_h
#define cudaintensity_examples_Ramp_h

#include "itkImage.h"

#include <numeric>

using Image = itk::Image<float, 3>;

/** Stands for an image that was read: 32 × 32 × 32 pixels that count from 1. */
inline Image::Pointer
MakeRamp()
{
  auto image = Image::New();
  image->SetRegions(itk::MakeSize(32, 32, 32));
  image->Allocate();
  std::iota(image->GetBufferPointer(), image->GetBufferPointer() + image->GetPixelContainer()->Size(), 1.0F);
  return image;
}

/** Runs an example, which returns whether its result is right. */
template <typename TExample>
int
ExitStatusOf(const TExample & example) noexcept
{
  try
  {
    return example() ? 0 : 1;
  }
  catch (const std::exception & error)
  {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

#endif
