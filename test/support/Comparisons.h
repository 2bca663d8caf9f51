#ifndef cudaintensity_test_Comparisons_h
#define cudaintensity_test_Comparisons_h

#include "Samples.h"

#include "cudaintensity/Histogram.h"

#include <gtest/gtest.h>

/** \file
 * Predicates for EXPECT_TRUE that name the first difference. NaN is the same as NaN. */

namespace cudaintensity::test
{

using Numbers = std::vector<Number>;

testing::AssertionResult
Same(const Samples & actual, const Samples & expected);

testing::AssertionResult
Same(const Counts & actual, const Counts & expected);

testing::AssertionResult
Same(const Numbers & actual, const Numbers & expected);

testing::AssertionResult
Same(const std::vector<Extrema> & actual, const std::vector<Extrema> & expected);

/** Finite values may be neighbours; NaN and infinities must be the same. */
testing::AssertionResult
WithinOneUlp(const Samples & actual, const Samples & expected);

/** Whether `message` has each of `words`, in any letter case. */
testing::AssertionResult
Mentions(const std::string & message, const std::vector<std::string> & words);

/** Whether `action` throws a `TException` whose message has each of `words`. */
template <typename TException>
testing::AssertionResult
Throws(const std::function<void()> & action, const std::vector<std::string> & words = {})
{
  try
  {
    action();
  }
  catch (const TException & exception)
  {
    return Mentions(exception.what(), words);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

} // namespace cudaintensity::test

#endif
