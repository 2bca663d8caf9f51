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
