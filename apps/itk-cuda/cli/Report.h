#ifndef cudaintensity_Report_h
#define cudaintensity_Report_h

#include "Arguments.h"
#include "cudaintensity/Statistics.h"
#include "recipes/ThresholdPlan.h"

namespace cudaintensity::command
{

/** What one method made of a frame. */
struct Outcome
{
  std::string method;
  /** It has no thresholds if the method failed, or the frame has nothing in it. */
  recipes::Choice choice{};
  /** The pixels that are not 0 in the result. */
  std::uint64_t foreground = 0;
  /** Why the method failed. */
  std::string error{};
};

/** The thresholds of one frame, which without `--per-frame` is the whole image. */
struct Frame
{
  std::uint64_t pixels = 0;
  /** The pixels that are finite, in the mask and in the range. */
  std::uint64_t counted = 0;
  /** The pixels that did not count, yet are in the foreground of any threshold. It is found only for JSON. */
  std::uint64_t foregroundBeyond = 0;
  Extrema       extrema{};
  /** Found only for JSON, and only if some pixel counts. */
  std::optional<double> separability{};
  std::vector<Outcome>  outcomes{};
  /** The objects that were kept, if any option asked about them. */
  std::optional<std::uint64_t> objects{};
};

/** The result for one input. */
struct Report
{
  std::string input;
  std::string output{};
  Execution   executor = Execution::Host;
  PixelType   type = PixelType::UInt8;

  std::vector<std::size_t>  size{};
  std::optional<Extrema>    extrema{};
  std::optional<Histogram>  histogram{};
  std::optional<Statistics> statistics{};
  /** One for each of Arguments::percents. */
  std::vector<double> percentiles{};
  std::vector<Frame>  frames{};
  /** For each frame. */
  std::vector<BiasEstimate>    corrections{};
  std::optional<std::uint64_t> nonPositive{};
  std::optional<std::uint64_t> triangles{};
  /** The lines of `--table`, without a heading. */
  std::string rows{};
  /** For standard error. */
  std::vector<std::string> notes{};
};

/** The same work by ITK's filters and by ours. */
struct Comparison
{
  struct Side
  {
    Number threshold = 0;
    /** The first update, which for ours includes starting CUDA. */
    double firstSeconds = 0;
    /** The best later update. */
    double seconds = 0;
  };
  /** The head-mask job. */
  struct WholeJob
  {
    /** ITK's one run, and the best of our later two. */
    double itkSeconds = 0;
    double seconds = 0;
    /** In the mask. */
    std::uint64_t pixels = 0;
    bool          agree = false;
  };
  std::size_t size = 0;
  Side        itk{};
  Side        ours{};
  Execution   executor = Execution::Host;
  bool        agree = false;
  WholeJob    job{};
};

/** Prints results to standard output, as text, JSON or CSV. Throws if they cannot be written. */
class Printer
{
public:
  /** With `several` inputs, text and CSV name each. */
  Printer(const Arguments & arguments, bool several)
    : m_Arguments(arguments)
    , m_Several(several)
  {}

  void
  Print(const Report & report);

  void
  Print(const Comparison & comparison) const;

  /** Keeps a batch's JSON at one object for each input. */
  void
  PrintFailure(const std::string & input, const std::string & cause) const;

  /** The version, the GPU and the executor. */
  void
  PrintInfo() const;

private:
  /** Prints a CSV heading, unless the one before still holds. Returns what starts each row of `report`. */
  std::string
  BeginCsv(const Report & report, const std::vector<std::string> & heading);

  const Arguments & m_Arguments;
  bool              m_Several;
  /** The number of columns in the last CSV heading. */
  std::size_t m_CsvColumns = 0;
};

} // namespace cudaintensity::command

#endif
