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
      About("cannot write " + name, [&] { use(preview::Picture{ name, staging.Add(name), title }); });
    }
  }
};

/** The verb `threshold`. */
void
RunThreshold(const Work & work);

} // namespace cudaintensity::command

#endif
