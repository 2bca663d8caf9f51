#include "Verbs.h"

#include "Sink.h"
#include "Source.h"
#include "Text.h"

namespace cudaintensity::command
{
namespace
{

/** What the verbs work with. */
struct Work
{
  const Job &       job;
  const Arguments & arguments;
  Source &          source;
  Staging &         staging;
  Report &          report;
};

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

/** Calls `use` with the staged path of a picture, if there is one to draw. Its errors name the picture. */
template <typename TUse>
void
WithPicture(const Work & work, const TUse & use)
{
  if (const std::string & name = work.job.picture; !name.empty())
  {
    const io::fs::path input = io::fs::absolute(work.job.input).lexically_normal();
    const std::string  title = Printable((input.has_filename() ? input : input.parent_path()).filename());
    About("cannot write " + name, [&] { use(preview::Picture{ name, work.staging.Add(name), title }); });
  }
}

/** Fills the report with each method's thresholds, as `--method` alone would give them, and returns the histogram that
 * all but Otsu's share. */
Histogram
ChooseAll(const Work & work, const Pieces & pieces)
{
  const PixelType  type = work.report.type;
  results::Request request = work.arguments.request;
  const Histogram  forOtsu = results::ThresholdHistogramOf(pieces, type, request);
  const Outcome    otsu{ "otsu", results::ChooseThresholds(type, forOtsu, request) };

  Histogram shared = forOtsu;
  if (forOtsu.edges[0].firstInteger)
  {
    shared.edges = { results::HistogramEdges(type, forOtsu.extrema[0], request) };
    shared.counts = CountBins(pieces, type, shared.edges);
  }
  for (const std::string & method : results::Methods())
  {
    Outcome & outcome = work.report.outcomes.emplace_back(Outcome{ method });
    request.method = method;
    try
    {
      outcome.thresholds = method == otsu.method ? otsu.thresholds : results::ChooseThresholds(type, shared, request);
    }
    catch (const InvalidArgument & error)
    {
      outcome.error = error.what();
    }
  }
  return shared;
}

/** Fills the report with the thresholds, and returns their histogram. */
Histogram
Choose(const Work & work)
{
  const results::Request & request = work.arguments.request;
  const Pieces             pieces = work.source.Passes("counting");
  if (work.arguments.allMethods)
  {
    return ChooseAll(work, pieces);
  }
  Histogram histogram = results::ThresholdHistogramOf(pieces, work.report.type, request);
  work.report.outcomes = { { LowerCase(request.method),
                             results::ChooseThresholds(work.report.type, histogram, request) } };
  return histogram;
}

/** Gives `consume` the mask or labels of the method that was asked for, and finds every method's foreground. */
void
Segment(const Work & work, const Source::Consumer & consume)
{
  const Arguments &      arguments = work.arguments;
  std::vector<Outcome> & outcomes = work.report.outcomes;
  Outcome &              chosen = *std::find_if(outcomes.begin(), outcomes.end(), [&](const Outcome & outcome) {
    return outcome.method == LowerCase(arguments.request.method);
  });

  const auto segment = [&](const Outcome & outcome, Pixels & pixels, const Output & output) {
    arguments.request.classes ? results::Classify(pixels, outcome.thresholds, output)
                              : results::Segment(pixels, outcome.thresholds[0], arguments.invert, 255, output);
  };
  const auto compute = [&](Pixels & pixels, const Output & output) {
    for (Outcome & other : outcomes)
    {
      if (&other != &chosen && !other.thresholds.empty())
      {
        segment(other, pixels, output);
        other.foreground +=
          static_cast<double>(CountNonZero(static_cast<std::byte *>(output.data), pixels.GetView().Count()));
      }
    }
    segment(chosen, pixels, output);
  };
  work.source.Map(work.source.Passes("thresholding", Affinity::Host),
                  PixelType::UInt8,
                  compute,
                  [&](const std::byte * mask, std::size_t count) {
                    chosen.foreground += static_cast<double>(CountNonZero(mask, count));
                    consume(mask, count);
                  });
  for (Outcome & outcome : outcomes)
  {
    outcome.foreground /= static_cast<double>(work.source.GetHeader().Count());
  }
}

void
DrawThresholds(const Work &             work,
               const preview::Picture & picture,
               const preview::Slices &  slices,
               const Histogram &        histogram)
{
  const Arguments &                  arguments = work.arguments;
  std::vector<preview::Segmentation> segmentations;
  segmentations.reserve(work.report.outcomes.size());
  for (const Outcome & outcome : work.report.outcomes)
  {
    segmentations.push_back(
      { outcome.method, outcome.thresholds, arguments.invert, arguments.request.classes.has_value() });
  }
  arguments.allMethods ? preview::DrawComparison(picture, slices, histogram, segmentations)
                       : preview::DrawPreview(picture, slices, histogram, segmentations[0]);
}

void
RunThreshold(const Work & work)
{
  const io::Header & header = work.source.GetHeader();
  Sink               sink(work.job.output, header, PixelType::UInt8, work.staging);
  work.source.Plan(1, sink.Memory());

  const std::string                       aboutSurface = "cannot write " + work.job.surface;
  std::unique_ptr<preview::SurfaceWriter> surface;
  if (!work.job.surface.empty())
  {
    About(aboutSurface,
          [&] { surface = preview::SurfaceWriter::Open(work.staging.Add(work.job.surface), header.geometry); });
  }
  std::optional<preview::Slices> slices;
  if (!work.job.picture.empty())
  {
    work.source.Observe([planes = &slices.emplace(header.geometry, header.type)](
                          std::size_t first, const View & pixels, const std::optional<Mask> & mask) {
      planes->Add(first, pixels, mask);
    });
  }


  const Histogram histogram = Choose(work);
  work.report.extrema = histogram.extrema[0];
  Segment(work, [&](const std::byte * mask, std::size_t count) {
    sink.Write(mask, count);
    if (surface)
    {
      About(aboutSurface, [&] { surface->Add(reinterpret_cast<const std::uint8_t *>(mask), count); });
    }
  });
  sink.Finish(work.report.notes);
  if (surface)
  {
    work.report.triangles = About(aboutSurface, [&] { return surface->Finish(); });
  }
  WithPicture(work,
              [&](const preview::Picture & picture) { DrawThresholds(work, picture, slices.value(), histogram); });
  if (work.arguments.allMethods && !(work.job.output.empty() && work.job.surface.empty()))
  {
    work.report.notes.emplace_back("with --method all, the mask that is written is Otsu's");
  }
}

void
RunHistogram(const Work & work)
{
  const io::Header & header = work.source.GetHeader();
  work.source.Plan();
  const Histogram & histogram = work.report.histogram.emplace(
    results::HistogramOf(work.source.Passes("counting"), header.type, header.components, work.arguments.request));
  if (histogram.extrema.size() == 1 && !histogram.extrema[0].Empty())
  {
    work.report.extrema = histogram.extrema[0];
  }
  WithPicture(work, [&](const preview::Picture & picture) { preview::DrawHistogram(picture, histogram); });
}

void
RunMinMax(const Work & work)
{
  work.source.Plan();
  work.report.extrema = MinimumMaximum(work.source.Passes("searching", Affinity::Host));
}

void
RunLog(const Work & work)
{
  const PixelType type = results::LogType(work.report.type);
  Sink            sink(work.job.output, work.source.GetHeader(), type, work.staging);
  work.source.Plan(SizeOf(type), sink.Memory());
  std::uint64_t & nonPositive = work.report.nonPositive.emplace();
  work.source.Map(
    work.source.Passes("taking the log of"),
    type,
    [&](Pixels & pixels, const Output & output) {
      nonPositive += results::CountNonPositive(pixels);
      Log(pixels, output);
    },
    [&](const std::byte * pixels, std::size_t count) { sink.Write(pixels, count); });
  sink.Finish(work.report.notes);
}

} // namespace

Report
Run(const Job & job, const Arguments & arguments)
{
  Source  source(job.input, arguments);
  Staging staging;
  Report  report{ job.input, job.output };
  report.type = source.GetHeader().type;
  report.size = source.GetHeader().geometry.size;
  report.notes = source.GetHeader().notes;

  const auto run = arguments.verb == Verb::Threshold   ? RunThreshold
                   : arguments.verb == Verb::Histogram ? RunHistogram
                   : arguments.verb == Verb::MinMax    ? RunMinMax
                                                       : RunLog;
  run({ job, arguments, source, staging, report });
  staging.Commit();
  report.executor = source.GetExecution();
  return report;
}

} // namespace cudaintensity::command
