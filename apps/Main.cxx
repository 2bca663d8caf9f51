#include "Demo.h"
#include "Staging.h"
#include "Terminal.h"
#include "Text.h"
#include "Verbs.h"

namespace cudaintensity::command
{
namespace
{

/** Reports a bad input, and goes on to the next. Returns whether all were good. */
bool
RunAll(const std::vector<Job> & jobs, const Arguments & arguments)
{
  Printer printer(arguments, jobs.size() > 1);
  bool    good = true;
  for (const Job & job : jobs)
  {
    Report report;
    try
    {
      report = Run(job, arguments);
    }
    catch (const std::exception & exception)
    {
      Tell(job.input + ": " + CauseOf(exception));
      printer.PrintFailure(job.input, CauseOf(exception));
      good = false;
      continue;
    }
    ClearProgress();
    for (const std::string & note : report.notes)
    {
      Tell("note: " + note);
    }
    printer.Print(report);
  }
  return good;
}

bool
Succeeds(const Arguments & arguments)
{
  DefaultExecution(); // A bad setting is no input's fault.
  const std::vector<Job> jobs = PlanJobs(arguments);
  if (arguments.verb == Verb::Info)
  {
    Printer(arguments, false).PrintInfo();
    return true;
  }
  if (arguments.verb == Verb::Demo)
  {
    const Comparison comparison = RunDemo(arguments.phantomSize, jobs[0].output);
    Printer(arguments, false).Print(comparison);
    return comparison.agree;
  }
  if (!arguments.verbose)
  {
    SilenceLibraries();
  }
  return RunAll(jobs, arguments);
}

} // namespace
} // namespace cudaintensity::command

int
main(int argc, char ** argv)
{
  using namespace cudaintensity;
  try
  {
    CleanUpOnSignals();
    const auto parsed = command::Parse(argc, argv);
    if (const int * status = std::get_if<int>(&parsed))
    {
      return *status;
    }
    return command::Succeeds(std::get<command::Arguments>(parsed)) ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  catch (const std::exception & exception)
  {
    Tell(CauseOf(exception));
    return EXIT_FAILURE;
  }
}
