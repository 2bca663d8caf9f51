// For shapes.py: times the filters that have no array function, on pixels that stay on the GPU.
// usage: TimeResident NX NY NZ recursive SIGMA < floats
//        TimeResident NX NY NZ relabel < uint16s
// It prints the median time in ms.

#include "itkCudaRelabelComponentImageFilter.h"
#include "itkCudaResidentImage.h"
#include "itkCudaSmoothingRecursiveGaussianImageFilter.h"

#include <chrono>

namespace
{

template <typename TFilter, typename TConfigure>
double
Time(const itk::Size<3> & size, const TConfigure & configure)
{
  using Image = typename TFilter::InputImageType;
  const auto onHost = itk::Image<typename Image::PixelType, 3>::New();
  onHost->SetRegions(size);
  onHost->Allocate();
  const std::size_t count = size.CalculateProductOfElements();
  if (std::fread(onHost->GetBufferPointer(), sizeof(typename Image::PixelType), count, stdin) != count)
  {
    throw std::runtime_error("standard input has too few pixels");
  }
  const auto input = Image::FromImage(onHost);

  std::array<double, 15> times{};
  for (double & ms : times)
  {
    const auto filter = TFilter::New();
    filter->SetInput(input);
    configure(*filter);
    const auto start = std::chrono::steady_clock::now();
    filter->Update();
    ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

} // namespace

int
main(int argc, char ** argv)
try
{
  using Floats = itk::CudaResidentImage<float, 3>;
  using Labels = itk::CudaResidentImage<std::uint16_t, 3>;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto size = itk::MakeSize(std::stoul(words.at(0)), std::stoul(words.at(1)), std::stoul(words.at(2)));
  std::cout << (words.at(3) == "recursive"
                  ? Time<itk::CudaSmoothingRecursiveGaussianImageFilter<Floats>>(
                      size, [&](auto & filter) { filter.SetSigma(std::stod(words.at(4))); })
                  : Time<itk::CudaRelabelComponentImageFilter<Labels, Labels>>(size, [](auto &) {}))
            << '\n';
  return 0;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
