#include "Demo.h"
#include "Overwrites.h"
#include "Shared.h"
#include "Staging.h"
#include "Table.h"
#include "Terminal.h"
#include "Verbs.h"
#include "Workers.h"

#include <csignal>

namespace cudaintensity::command
{
namespace
{

void
RunAndPrint(const Job & job, const Arguments & arguments, Printer & printer, std::optional<SharedRows> & rows)
{
  if (arguments.verb == Verb::Demo)
  {
    const Comparison comparison = RunDemo(arguments.phantomSize, job);
    printer.Print(comparison);
    if (!comparison.agree || !comparison.job.agree)
    {
      throw Error("our results and ITK's differ");
    }
    return;
  }
  const Report report = Run(job, arguments);
  if (rows)
  {
    rows->Add(report.rows);
  }
  ClearProgress();
  for (const std::string & note : report.notes)
  {
    Tell("note: " + note);
  }
  printer.Print(report);
}

void
RemoveScratchOf(const Job & job)
{
  for (const std::string & output : { job.output, job.field, job.picture, job.surface, job.table })
  {
    if (!output.empty())
    {
      RemoveScratch(output);
    }
  }
}

/** Reports a bad input, and goes on to the next. Returns whether all were good. */
bool
RunAll(const std::vector<Job> & jobs, const Arguments & arguments)
{
  const std::string         table = SharedTable(jobs, arguments);
  std::optional<SharedRows> rows = table.empty() ? std::nullopt : std::make_optional<SharedRows>();

  auto &     printer = MakeShared<Printer>(arguments, jobs.size() > 1);
  bool       good = true;
  const auto run = [&](std::size_t index) { RunAndPrint(jobs[index], arguments, printer, rows); };
  const auto report = [&](std::size_t index, const std::string & cause) {
    const Job & job = jobs[index];
    RemoveScratchOf(job);
    Tell(job.input.empty() ? cause : job.input + ": " + cause);
    printer.PrintFailure(job.input, cause);
    good = false;
  };
  try
  {
    RunIsolated(jobs.size(), run, report);
  }
  catch (const Interruption &)
  {
    std::for_each(jobs.begin(), jobs.end(), RemoveScratchOf);
    throw;
  }
  About("cannot write " + table, [&] {
    if (const std::optional<std::string> text = rows ? rows->Read() : std::nullopt)
    {
      const Uninterrupted whole;
      Staging             staging;
      WriteTable(staging.Add(table), SharedLayout(arguments.perFrame).Heading() + *text);
      staging.Commit();
    }
  });
  return good;
}

bool
Succeeds(const Arguments & arguments)
{
  DefaultExecution(); // A bad setting is no input's fault.
  DivertLibraries(arguments.verbose);
  if (arguments.verb == Verb::Info)
  {
    Printer(arguments, false).PrintInfo();
    return true;
  }
  const std::vector<Job> jobs = PlanJobs(arguments);
  CheckOutputs(jobs, arguments);
  if (!arguments.outputFolder.empty())
  {
    About("cannot make the folder " + arguments.outputFolder,
          [&] { std::filesystem::create_directories(arguments.outputFolder); });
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
    const auto parsed = command::Parse(argc, argv);
    if (const int * status = std::get_if<int>(&parsed))
    {
      return *status;
    }
    return command::Succeeds(std::get<command::Arguments>(parsed)) ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  catch (const Interruption & interruption)
  {
    if (interruption.signal != SIGPIPE) // As into `head`, which is no fault.
    {
      Tell("interrupted");
    }
    interruption.Raise();
  }
  catch (const std::exception & exception)
  {
    Tell(CauseOf(exception));
  }
  return EXIT_FAILURE;
}
