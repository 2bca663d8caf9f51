#include "Sink.h"
#include "Work.h"
#include "recipes/Correction.h"
#include "recipes/Maps.h"

namespace cudaintensity::command
{

namespace
{

void
Draw(const Work & work, const std::array<View, 3> & stages)
{
  std::vector<preview::Slices> slices;
  for (const View & stage : stages)
  {
    slices.emplace_back(work.source.FrameGeometry(), stage.type).Add(0, stage);
  }
  work.WithPicture(
    [&](const preview::Picture & picture) { preview::DrawCorrection(picture, slices[0], slices[1], slices[2]); });
}

} // namespace

void
RunCorrect(const Work & work)
{
  const Arguments & arguments = work.arguments;
  const PixelType   type = recipes::LogType(work.report.type);
  const std::size_t count = work.source.FramePixels();
  const std::size_t fieldBytes = work.job.field.empty() && work.job.picture.empty() ? 0 : sizeof(float);
  Sink              sink(work.job, work.source.GetHeader(), type, work.staging);
  Sink fieldSink({ work.job.input, work.job.field }, work.source.GetHeader(), PixelType::Float32, work.staging);
  // Otsu's mask takes a byte for each pixel.
  work.source.PlanWhole(SizeOf(type) + fieldBytes + 1,
                        sink.Memory() + fieldSink.Memory() + MemoryToCorrect(work.source.FrameShape(), arguments.bias));

  Buffer                      corrected;
  Buffer                      field;
  const Output                output{ corrected.Reserve(count * SizeOf(type)), type };
  const std::optional<Output> fieldOutput =
    fieldBytes > 0 ? std::optional(Output{ field.Reserve(count * fieldBytes), PixelType::Float32 }) : std::nullopt;
  const recipes::Correction correction{ arguments.bias, arguments.mask.empty(), arguments.perFrame };

  Options options{ DefaultExecution(), Affinity::Iterative, 0, correction.findsMask };
  options.progress = [&](double fraction) {
    work.source.ShowFraction("correcting", static_cast<std::size_t>(fraction * static_cast<double>(count)));
  };
  work.ForEachFrame([&](std::size_t index) {
    const auto [image, mask] = work.source.ReadShaped(work.source.FrameShape());
    Pixels pixels(image, mask, options);
    work.report.corrections.push_back(recipes::Correct(pixels, correction, output, fieldOutput));
    work.Note(work.report.corrections.back().execution);
    work.source.Deliver(
      corrected.Data(), count, type, [&](const std::byte * part, std::size_t size) { sink.Write(part, size); });
    fieldSink.Write(field.Data(), count);
    if (work.Pictures(index))
    {
      Draw(work,
           { image, DenseView(corrected.Data(), type, count), DenseView(field.Data(), PixelType::Float32, count) });
    }
  });
  sink.Finish(work.report.notes);
  fieldSink.Finish(work.report.notes);
}

} // namespace cudaintensity::command
