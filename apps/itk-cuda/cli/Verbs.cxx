#include "Verbs.h"

#include "Sink.h"
#include "Work.h"
#include "cudaintensity/Percentiles.h"
#include "recipes/Maps.h"

#include <cmath>

namespace cudaintensity::command
{
namespace
{

void
RunHistogram(const Work & work)
{
  const io::Header & header = work.source.GetHeader();
  work.source.Plan();
  const Histogram & histogram = work.report.histogram.emplace(
    recipes::HistogramOf(work.source.Passes("counting"), header.type, header.components, work.arguments.request));
  if (histogram.extrema.size() == 1 && !histogram.extrema[0].Empty())
  {
    work.report.extrema = histogram.extrema[0];
  }
  work.WithPicture([&](const preview::Picture & picture) { preview::DrawHistogram(picture, histogram); });
}

void
RunMinMax(const Work & work)
{
  work.source.Plan();
  work.report.extrema = MinimumMaximum(work.source.Passes("searching", Affinity::Host));
}

void
RunStats(const Work & work)
{
  work.source.Plan();
  const std::vector<double> & percents = work.arguments.percents;
  const Sums sums = AddUp(work.source.Passes("summing", percents.empty() ? Affinity::Host : Affinity::BySize));
  CheckSelected(sums.selected, "statistics");
  work.report.statistics = Summarize(sums);
  if (!percents.empty())
  {
    PercentilePlan plan(work.report.type, percents, work.source.FramePixels());
    plan.Run(work.source.Passes("counting"));
    work.report.percentiles = plan.Values();
  }
}

void
RunLog(const Work & work)
{
  const PixelType type = recipes::LogType(work.report.type);
  Sink            sink(work.job, work.source.GetHeader(), type, work.staging);
  work.source.Plan(SizeOf(type), sink.Memory());
  std::uint64_t & nonPositive = work.report.nonPositive.emplace();
  work.source.Map(
    work.source.Passes("taking the log of"),
    type,
    [&](Pixels & pixels, const Output & output) {
      nonPositive += recipes::CountBetween(pixels, -HUGE_VAL, 0);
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
                   : arguments.verb == Verb::Stats     ? RunStats
                   : arguments.verb == Verb::Correct   ? RunCorrect
                                                       : RunLog;
  const Work work{ job, arguments, source, staging, report };
  run(work);
  staging.Commit();
  work.Note(source.GetExecution());
  return report;
}

} // namespace cudaintensity::command
