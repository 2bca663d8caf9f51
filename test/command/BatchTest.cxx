#include "Command.h"
#include "Files.h"

#include <csignal>
#include <sys/stat.h>

namespace cudaintensity::test
{
namespace
{

using Batch = WithSmallImage;

TEST_F(Batch, ABadFileIsReportedAndTheRestGoOn)
{
  WriteFile("bad.mha", "nonsense");
  Save("photo.jpg", m_Scan);
  const Ending ending = Execute({ "threshold", "in.mha", "bad.mha", "photo.jpg", "--output-dir", "a/b", "--json" });
  EXPECT_EQ(ending.status, 1);
  EXPECT_EQ(Lines(ending.err).size(), 1U);
  EXPECT_TRUE(Contains(ending.err, "bad.mha"));
  EXPECT_EQ(Listing("a/b"), (std::set<std::string>{ "in.mha", "photo.tif" }));
  const Words objects = Lines(ending.out);
  ASSERT_EQ(objects.size(), 3U);
  EXPECT_TRUE(Json::parse(objects[1]).contains("error"));
  EXPECT_EQ(Json::parse(objects[2])["output"], "a/b/photo.tif");
}

TEST_F(Batch, ABatchMayChangeFormat)
{
  Succeed({ "log", "in.mha", "--output-dir", "out", "--format", "nii.gz" });
  EXPECT_EQ(Listing("out"), std::set<std::string>{ "in.nii.gz" });
}


TEST_F(Batch, ACrashCostsOneInputAndLeavesNothingOfIt)
{
  SaveSparse("large.mha", 2048);
  for (const auto & [signal, cause] :
       { std::pair(SIGSEGV, "crashed"), { SIGXCPU, "got stuck" }, { SIGKILL, "--memory" } })
  {
    Conditions conditions;
    conditions.meanwhile = [number = signal](pid_t process) {
      AwaitScratch("out");
      kill(AwaitWorker(process), number);
    };
    const Ending ending =
      Execute({ "log", "large.mha", "in.mha", "--output-dir", "out", "--memory", "1M", "--json" }, conditions);
    EXPECT_EQ(ending.status, 1);
    ASSERT_EQ(Lines(ending.err).size(), 1U);
    EXPECT_TRUE(Contains(ending.err, cause));
    ASSERT_EQ(Lines(ending.out).size(), 2U);
    EXPECT_TRUE(Contains(Json::parse(Lines(ending.out)[0])["error"], cause));
    EXPECT_EQ(Listing("out"), std::set<std::string>{ "in.mha" });
    fs::remove_all("out");
  }
}

TEST_F(Batch, LinkLoopsPipesAndLongNamesCostOneLineEach)
{
  fs::create_symlink("loop.mha", "loop.mha");
  fs::create_directory("folder");
  fs::create_symlink("slice", "folder/slice");
  ASSERT_EQ(mkfifo("pipe.nii", 0600), 0);
  const Ending ending = Execute(
    { "threshold", "loop.mha", "folder", "pipe.nii", std::string(300, 'n') + ".mha", "in.mha", "--output-dir", "out" });
  EXPECT_EQ(Lines(ending.err).size(), 4U) << ending.err;
  EXPECT_EQ(Listing("out"), std::set<std::string>{ "in.mha" });
}

TEST_F(Batch, AnUnreadableFolderCostsOneLine)
{
  fs::create_directory("locked");
  fs::permissions("locked", fs::perms::none);
  const Ending ending = Execute({ "threshold", "locked", "in.mha", "--output-dir", "out" });
  fs::permissions("locked", fs::perms::owner_all);
  EXPECT_EQ(ending.err, "itk-cuda: locked: Permission denied\n");
  EXPECT_EQ(Listing("out"), std::set<std::string>{ "in.mha" });
}

TEST_F(Batch, ACsvHasOneHeadingThoughAnInputFails)
{
  const Ending ending = Execute({ "histogram", "in.mha", "absent.mha", "./in.mha", "--bins", "2", "--csv" });
  EXPECT_EQ(Lines(ending.out).size(), 5U) << ending.out;
}

TEST_F(Batch, WhatLibrariesPrintNeverReachesStandardOutput)
{
  // Libraries print to descriptor 1, so the results must go by another.
  SaveSparse("large.mha", 256);
  Conditions conditions;
  conditions.meanwhile = [](pid_t process) {
    EXPECT_EQ(fs::read_symlink("/proc/" + std::to_string(AwaitWorker(process)) + "/fd/1"), "/dev/null");
  };
  EXPECT_EQ(Execute({ "log", "large.mha", "out.nii.gz" }, conditions).out, "134217728 pixels were <= 0\n");
}

} // namespace
} // namespace cudaintensity::test
