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
  EXPECT_EXIT(Become(Plugins, "1"),
              testing::ExitedWithCode(0),
              "^CudaIntensity: the plugin has loaded.*replaces itk::OtsuThresholdImageFilter<itk::Image<short, 3u>, "
              "itk::Image<unsigned char"
              ".*types of itk::OtsuThresholdImageFilter<itk::Image<short, 3u>, itk::Image<float, 3u>[^\n]* not "
              "registered[^\n]*\nCudaOtsu");
}

TEST(Plugin, DeclinesAnotherItkInOneLineAndLoadsNothing)
{
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto become = [](const std::filesystem::path & program, const std::filesystem::path & preloaded) {
    setenv("PLUGIN", std::filesystem::directory_iterator(Plugins)->path().c_str(), 1);
    setenv("LD_PRELOAD", preloaded.c_str(), 1);
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execl(program.c_str(), program.c_str(), nullptr);
  };
  const std::string declined = "^CudaIntensity: the plugin is not used, because [^\n]*";
  const std::string unharmed = "[^\n]*\nopened yes, factory no, filters no\n$";
  EXPECT_EXIT(
    become(Programs / "OtherItk", ""), testing::ExitedWithCode(0), declined + "the program itself" + unharmed);
  EXPECT_EXIT(become("/bin/true", Plugins.parent_path() / "libOtherItkCommon.so"),
              testing::ExitedWithCode(0),
              declined + "other options" + unharmed);
}

TEST(Plugin, HasItsFolderToItself)
{
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(Plugins), {}), 1);
}

} // namespace
} // namespace cudaintensity::test
