#include "Threshold.h"

#include "Sink.h"

#include <cmath>

namespace cudaintensity::command
{
namespace
{

using recipes::ThresholdPlan;

/** The threshold of `--value`. A float's is rounded to its type, so that a printed one gives the same mask again. */
Number
FixedThreshold(Number value, PixelType type)
{
  return IsInteger(type) ? value
                         : Dispatch(type, [value](auto zero) -> Number { return static_cast<decltype(zero)>(value); });
}

Outcome
OutcomeOf(const ThresholdPlan & plan, const std::string & method, const Arguments & arguments)
{
  Outcome outcome{ method };
  try
  {
    const auto choose = arguments.perFrame ? &ThresholdPlan::ChooseIfAny : &ThresholdPlan::Choose;
    outcome.choice = (plan.*choose)(MethodNamed(method), {});
  }
  catch (const InvalidArgument & error)
  {
    if (method == LowerCase(arguments.request.method)) // Its mask is the output. The others are only compared.
    {
      throw;
    }
    outcome.error = error.what();
  }
  return outcome;
}

/** The foreground pixels that did not count, because they are beyond the plan's range or are infinite. */
std::uint64_t
CountForegroundBeyond(Pixels & pixels, Range counted, bool invert)
{
  return invert ? recipes::CountBetween(pixels, -HUGE_VAL, std::nextafter(counted.lower, -HUGE_VAL))
                : recipes::CountBetween(pixels, std::nextafter(counted.upper, HUGE_VAL), HUGE_VAL);
}

/** Gives `consume` the mask or labels of the method that was asked for, and finds every method's foreground. */
void
Segment(const Work & work, const ThresholdPlan & plan, Frame & frame, const Source::Consumer & consume)
{
  const Arguments & arguments = work.arguments;
  Outcome &         chosen = frame.outcomes.at(arguments.allMethods ? static_cast<std::size_t>(Method::Otsu) : 0);

  const recipes::Marking marking = MarkingOf(arguments);
  const bool             someMayBeBeyond =
    arguments.json && frame.counted < frame.pixels && (arguments.request.range || !IsInteger(work.report.type));
  const auto compute = [&](Pixels & pixels, const Output & output) {
    if (someMayBeBeyond)
    {
      frame.foregroundBeyond += CountForegroundBeyond(pixels, plan.CountedRange(), arguments.invert);
    }
    for (Outcome & other : frame.outcomes)
    {
      if (&other != &chosen)
      {
        recipes::Segment(pixels, other.choice.thresholds, marking, output);
        other.foreground += CountNonZero(static_cast<std::byte *>(output.data), pixels.GetView().Count());
      }
    }
    recipes::Segment(pixels, chosen.choice.thresholds, marking, output);
  };
  work.source.Map(work.source.Passes("thresholding", Affinity::Host),
                  PixelType::UInt8,
                  compute,
                  [&](const std::byte * mask, std::size_t count) {
                    chosen.foreground += CountNonZero(mask, count);
                    consume(mask, count);
                  });
}

/** Thresholds one frame, which without `--per-frame` is the whole image. */
void
RunFrame(const Work & work, std::size_t index, const Source::Consumer & consume)
{
  const io::Header &             header = work.source.GetHeader();
  std::optional<preview::Slices> slices;
  if (work.Pictures(index))
  {
    work.source.Observe([planes = &slices.emplace(work.source.FrameGeometry(), header.type)](
                          std::size_t first, const View & pixels, const std::optional<Mask> & mask) {
      planes->Add(first, pixels, mask);
    });
  }
  ThresholdPlan plan(header.type, work.arguments.request);
  Segment(work,
          plan,
          work.report.frames.emplace_back(Choose(work, plan, work.source.Passes("counting"), header.type)),
          consume);
  if (slices)
  {
    Draw(work, *slices, plan.GetHistogram(), work.report.frames.back());
  }
}

} // namespace

std::uint64_t
CountNonZero(const std::byte * values, std::size_t count)
{
  // A sum of one byte lets the loop use every lane of a vector.
  constexpr std::size_t run = 224;
  std::uint64_t         total = 0;
  for (std::size_t first = 0; first < count; first += run)
  {
    std::uint8_t sum = 0;
    for (std::size_t i = first; i < std::min(count, first + run); ++i)
    {
      sum += values[i] != std::byte{} ? 1 : 0;
    }
    total += sum;
  }
  return total;
}

Frame
Choose(const Work & work, ThresholdPlan & plan, const Pieces & pieces, PixelType type)
{
  const Arguments & arguments = work.arguments;
  Frame             frame{ work.source.FramePixels() };
  if (!arguments.value || arguments.json || !work.job.picture.empty())
  {
    plan.Run(pieces);
    frame.counted = plan.Counted();
    frame.extrema = plan.GetExtrema();
    frame.separability = arguments.json && frame.counted > 0 ? std::optional(plan.Separability()) : std::nullopt;
  }
  if (arguments.value)
  {
    frame.outcomes = { { "value", { { FixedThreshold(*arguments.value, type) } } } };
    return frame;
  }
  for (const std::string & method :
       arguments.allMethods ? MethodNames() : std::vector{ LowerCase(arguments.request.method) })
  {
    frame.outcomes.push_back(OutcomeOf(plan, method, arguments));
  }
  return frame;
}

void
Draw(const Work &            work,
     const preview::Slices & slices,
     const Histogram &       histogram,
     const Frame &           frame,
     const preview::Slices * result)
{
  const Arguments &                  arguments = work.arguments;
  std::vector<preview::Segmentation> segmentations;
  segmentations.reserve(frame.outcomes.size());
  for (const Outcome & outcome : frame.outcomes)
  {
    segmentations.push_back({ outcome.method,
                              outcome.choice.thresholds,
                              arguments.invert,
                              arguments.request.classes.has_value(),
                              outcome.choice.outliers,
                              result,
                              frame.objects });
  }
  work.WithPicture([&](const preview::Picture & picture) {
    arguments.allMethods ? preview::DrawComparison(picture, slices, histogram, segmentations)
                         : preview::DrawPreview(picture, slices, histogram, segmentations[0]);
  });
}

void
RunThreshold(const Work & work)
{
  const io::Header & header = work.source.GetHeader();
  const PixelType    type = work.arguments.steps.writesLabels ? io::LabelType(work.job.output) : PixelType::UInt8;
  Sink               sink(work.job, header, type, work.staging);

  const std::string                       aboutSurface = "cannot write " + work.job.surface;
  std::unique_ptr<preview::SurfaceWriter> surface;
  if (!work.job.surface.empty())
  {
    About(aboutSurface,
          [&] { surface = preview::SurfaceWriter::Open(work.staging.Add(work.job.surface), header.geometry); });
  }
  const auto write = [&](const std::byte * pixels, const std::byte * mask, std::size_t count) {
    sink.Write(pixels, count);
    if (surface)
    {
      About(aboutSurface, [&] { surface->Add(reinterpret_cast<const std::uint8_t *>(mask), count); });
    }
  };
  if (work.arguments.steps.Any())
  {
    RunWithSteps(work, type, sink.Memory(), write);
  }
  else
  {
    work.source.Plan(1, sink.Memory());
    const auto consume = [&](const std::byte * mask, std::size_t count) { write(mask, mask, count); };
    work.ForEachFrame([&](std::size_t index) { RunFrame(work, index, consume); });
  }
  sink.Finish(work.report.notes);
  if (surface)
  {
    work.report.triangles = About(aboutSurface, [&] { return surface->Finish(); });
  }
  if (work.arguments.allMethods && !(work.job.output.empty() && work.job.surface.empty()))
  {
    work.report.notes.emplace_back("with --method all, the mask that is written is Otsu's");
  }
}

} // namespace cudaintensity::command
