#ifndef cudaintensity_Arguments_h
#define cudaintensity_Arguments_h

#include "cudaintensity/Bias.h"
#include "recipes/Request.h"

#include <variant>

namespace cudaintensity::command
{

enum class Verb : std::uint8_t
{
  Threshold,
  Histogram,
  MinMax,
  Stats,
  Log,
  Correct,
  Info,
  Demo
};

/** The steps of `threshold` before and after the threshold itself, in their order. A radius or a sigma of 0 is none. */
struct ObjectSteps
{
  unsigned int                 median = 0;
  double                       sigma = 0;
  unsigned int                 open = 0;
  unsigned int                 close = 0;
  bool                         fillsHoles = false;
  std::optional<std::uint64_t> minimumSize;
  std::optional<std::uint64_t> largest;
  bool                         writesLabels = false;
  bool                         fully = false;
  std::string                  table;

  /** Whether the mask's components are needed. */
  [[nodiscard]] bool
  FindsObjects() const
  {
    return minimumSize || largest || writesLabels || !table.empty();
  }

  [[nodiscard]] bool
  Any() const
  {
    return median > 0 || sigma != 0 || open > 0 || close > 0 || fillsHoles || FindsObjects();
  }
};

/** The command line. `itk-cuda --help` says what each part means. */
struct Arguments
{
  Verb verb = Verb::Info;
  /** The inputs, and without `output` or `outputFolder` perhaps an output after them. */
  std::vector<std::string> files;
  std::string              output;
  std::string              outputFolder;
  std::string              format;
  std::string              mask;
  std::string              series;
  std::string              picture;
  std::string              surface;
  std::string              field;

  recipes::Request            request;
  BiasSettings                bias;
  ObjectSteps                 steps;
  std::vector<double>         percents;
  std::optional<Number>       value;
  std::optional<unsigned int> channel;
  std::optional<std::size_t>  memory;
  std::size_t                 phantomSize = 256;

  bool allMethods = false;
  bool invert = false;
  bool perFrame = false;
  bool joint = false;
  bool json = false;
  bool csv = false;
  bool verbose = false;
};

/** The arguments, or after help or a complaint has been printed, the exit status. */
std::variant<Arguments, int>
Parse(int argc, char ** argv);

} // namespace cudaintensity::command

#endif
