#include "Comparisons.h"

#include <cctype>
#include <cmath>

namespace cudaintensity::test
{
namespace
{

bool
Equal(Number a, Number b)
{
  return a == b || (std::isnan(a) && std::isnan(b));
}

template <typename TValues>
testing::AssertionResult
Compare(const TValues &                             actual,
        std::size_t                                 actualSize,
        const TValues &                             expected,
        std::size_t                                 expectedSize,
        const std::function<bool(Number, Number)> & agree = Equal)
{
  if (actualSize != expectedSize)
  {
    return testing::AssertionFailure() << "there are " << actualSize << " values, not " << expectedSize;
  }
  std::size_t first = 0;
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < actualSize; ++i)
  {
    if (!agree(actual[i], expected[i]) && wrong++ == 0)
    {
      first = i;
    }
  }
  if (wrong == 0)
  {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << wrong << " of " << actualSize << " values differ; value " << first << " is "
                                     << ToString(actual[first]) << ", not " << ToString(expected[first]);
}

Numbers
Flatten(const std::vector<Extrema> & extrema)
{
  Numbers values;
  for (const Extrema & component : extrema)
  {
    values.push_back(component.minimum);
    values.push_back(component.maximum);
  }
  return values;
}

std::string
Lower(std::string text)
{
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

} // namespace

testing::AssertionResult
Same(const Samples & actual, const Samples & expected)
{
  if (actual.type != expected.type)
  {
    return testing::AssertionFailure() << "the type is " << NameOf(actual.type) << ", not " << NameOf(expected.type);
  }
  return actual.bytes == expected.bytes ? testing::AssertionSuccess()
                                        : Compare(actual, actual.Size(), expected, expected.Size());
}

testing::AssertionResult
Same(const Counts & actual, const Counts & expected)
{
  return actual == expected ? testing::AssertionSuccess() : Compare(actual, actual.size(), expected, expected.size());
}

testing::AssertionResult
Same(const Numbers & actual, const Numbers & expected)
{
  return Compare(actual, actual.size(), expected, expected.size());
}

testing::AssertionResult
Same(const std::vector<Extrema> & actual, const std::vector<Extrema> & expected)
{
  return Same(Flatten(actual), Flatten(expected));
}

testing::AssertionResult
WithinOneUlp(const Samples & actual, const Samples & expected)
{
  return Compare(actual, actual.Size(), expected, expected.Size(), [&expected](Number a, Number b) {
    return Equal(a, b) || (std::isfinite(a) && std::isfinite(b) && a == Step(expected.type, b, a < b ? -1 : 1));
  });
}

testing::AssertionResult
Mentions(const std::string & message, const std::vector<std::string> & words)
{
  for (const std::string & word : words)
  {
    if (Lower(message).find(Lower(word)) == std::string::npos)
    {
      return testing::AssertionFailure() << "there is no \"" << word << "\" in: " << message;
    }
  }
  return testing::AssertionSuccess();
}

} // namespace cudaintensity::test
