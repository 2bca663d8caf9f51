#include "Demo.h"

#include "HeadMask.h"
#include "Phantom.h"
#include "Sink.h"
#include "Terminal.h"
#include "io/Geometry.h"
#include "itkCudaOtsuThresholdImageFilter.h"

#include <chrono>

namespace cudaintensity::command
{
namespace
{

using Otsu = itk::OtsuThresholdImageFilter<Volume, MaskVolume>;

Comparison::Side
Time(Otsu & filter, const Volume * phantom)
{
  filter.SetInput(phantom);
  std::array<double, 3> seconds{};
  for (double & run : seconds)
  {
    filter.Modified();
    const auto start = std::chrono::steady_clock::now();
    filter.Update();
    run = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return { static_cast<Number>(filter.GetThreshold()), seconds[0], std::min(seconds[1], seconds[2]) };
}

void
Write(const Volume & phantom, std::size_t size, const Job & job)
{
  io::Header header{ io::DefaultGeometry({ size, size, size }) };
  header.geometry.spacing.assign(3, PhantomMillimetres / static_cast<double>(size));
  header.geometry.origin.assign(3, (header.geometry.spacing[0] - PhantomMillimetres) / 2);

  Staging                  staging;
  std::vector<std::string> notes;
  Sink                     sink(job, header, PixelType::Int16, staging);
  sink.Write(reinterpret_cast<const std::byte *>(phantom.GetBufferPointer()), header.Count());
  sink.Finish(notes);
  staging.Commit();
  std::for_each(notes.begin(), notes.end(), Tell);
}

} // namespace

Comparison
RunDemo(std::size_t size, const Job & job)
{
  const auto phantom = Volume::New();
  phantom->SetRegions(Volume::SizeType::Filled(size));
  phantom->Allocate();
  itk::MultiThreaderBase::New()->ParallelizeArray(
    0,
    size,
    [&](std::size_t slice) { DrawPhantomSlice(size, slice, phantom->GetBufferPointer() + slice * size * size); },
    nullptr);
  Write(*phantom, size, job);

  const auto theirs = Otsu::New();
  const auto ours = itk::CudaOtsuThresholdImageFilter<Volume, MaskVolume>::New();
  if (DefaultExecution() == Execution::Auto && WhyNoGpu().empty())
  {
    ours->SetExecution(Execution::Gpu); // Auto would leave a small phantom on the host.
  }
  Comparison comparison{ size, Time(*theirs, phantom), Time(*ours, phantom), ours->GetLastExecution() };

  const std::uint8_t * expected = theirs->GetOutput()->GetBufferPointer();
  comparison.agree = comparison.itk.threshold == comparison.ours.threshold &&
                     std::equal(expected, expected + size * size * size, ours->GetOutput()->GetBufferPointer());
  comparison.job = CompareHeadMasks(phantom, ours->GetExecution());
  return comparison;
}

} // namespace cudaintensity::command
