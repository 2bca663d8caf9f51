#ifndef cudaintensity_Work_h
#define cudaintensity_Work_h

#include "Jobs.h"
#include "Report.h"
#include "Source.h"
#include "Staging.h"
#include "common/Text.h"
#include "preview/Preview.h"

namespace cudaintensity::command
{

/** What the verbs work with, for one input. */
struct Work
{
  const Job &       job;
  const Arguments & arguments;
  Source &          source;
  Staging &         staging;
  Report &          report;

  /** Calls `use` with the staged path of a picture, if there is one to draw. Its errors name the picture. */
  template <typename TUse>
  void
  WithPicture(const TUse & use) const
  {
    if (const std::string & name = job.picture; !name.empty())
    {
      const io::fs::path input = io::fs::absolute(job.input).lexically_normal();
      const std::string  title = Printable((input.has_filename() ? input : input.parent_path()).filename());
      const std::string  frame = source.Frames() > 1 ? ", frame " + std::to_string(source.Frames() / 2) : "";
      About("cannot write " + name, [&] { use(preview::Picture{ name, staging.Add(name), title + frame }); });
    }
  }

  /** Notes in the report if some of the work ran on a GPU. */
  void
  Note(Execution execution) const
  {
    report.executor = execution == Execution::Gpu ? Execution::Gpu : report.executor;
  }

  /** Whether a picture is to show this frame: the middle one. */
  [[nodiscard]] bool
  Pictures(std::size_t frame) const
  {
    return !job.picture.empty() && frame == source.Frames() / 2;
  }

  /** Selects each frame in turn, and calls `run` with its number. With `--per-frame`, errors name it. */
  void
  ForEachFrame(const std::function<void(std::size_t)> & run) const
  {
    for (std::size_t index = 0; index < source.Frames(); ++index)
    {
      source.SelectFrame(index);
      arguments.perFrame ? About("frame " + std::to_string(index), [&] { run(index); }) : run(index);
    }
  }
};

/** The verb `threshold`. */
void
RunThreshold(const Work & work);

/** The verb `correct`. */
void
RunCorrect(const Work & work);

} // namespace cudaintensity::command

#endif
