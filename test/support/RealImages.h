#ifndef cudaintensity_test_RealImages_h
#define cudaintensity_test_RealImages_h

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace cudaintensity::test
{

/** A file in the folder of real images, which is `CUDAINTENSITY_DATA`, or beside the checkout. */
inline std::string
RealImage(const std::string & name)
{
  const char * folder = std::getenv("CUDAINTENSITY_DATA");
  return std::filesystem::absolute(folder != nullptr ? folder : "../shared/data") / name;
}

} // namespace cudaintensity::test

#define SKIP_WITHOUT_REAL_IMAGES()                                                                                     \
  if (!std::filesystem::exists(cudaintensity::test::RealImage("")))                                                    \
  GTEST_SKIP() << "there are no real images: set CUDAINTENSITY_DATA"

#endif
