// ITK_AUTOLOAD_PATH swaps the filters of a program that links ITK alone.

#include "Comparisons.h"

#include <filesystem>

namespace cudaintensity::test
{
namespace
{

const std::filesystem::path Programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
const std::filesystem::path Plugins = Programs.parent_path() / "lib/itk-plugins";

/** Becomes the program, whose two streams are then what EXPECT_EXIT matches. */
void
Become(const std::filesystem::path & plugins, const char * verbose)
{
  setenv("ITK_AUTOLOAD_PATH", plugins.c_str(), 1);
  setenv("ITK_CUDA_VERBOSE", verbose, 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  execl((Programs / "ItkOnly").c_str(), "ItkOnly", nullptr);
}

TEST(Plugin, SwapsAFilterSilentlyAndKeepsItsResult)
{
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(Become("", "0"), testing::ExitedWithCode(0), "^OtsuThresholdImageFilter chose 499\n$");
  EXPECT_EXIT(Become(Plugins, "0"), testing::ExitedWithCode(0), "^CudaOtsuThresholdImageFilter chose 499\n$");
}

TEST(Plugin, SaysWhatItSwappedWhenAsked)
{
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(
    Become(Plugins, "1"), testing::ExitedWithCode(0), "replaces itk::OtsuThresholdImageFilter<itk::Image<short, 2u>");
}

TEST(Plugin, HasItsFolderToItself)
{
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(Plugins), {}), 1);
}

} // namespace
} // namespace cudaintensity::test
