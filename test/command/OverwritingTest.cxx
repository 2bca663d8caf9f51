#include "Command.h"
#include "Files.h"

#include <fcntl.h>
#include <sys/file.h>

namespace cudaintensity::test
{
namespace
{

/** Starts with a volume, in.mha. */
class Overwriting : public InFolder
{
protected:
  Overwriting() { Save("in.mha", m_Scan); }

  const Scan m_Scan = RandomScan({ 5, 4, 2 }, PixelType::UInt8);
};

TEST_F(Overwriting, AnOutputByPositionMustBeNewButOneByNameReplaces)
{
  Save("second.mha", m_Scan);
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "second.mha" }, "-o second.mha"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "second.mha", "--method", "all" }, "-o second.mha"));
  EXPECT_TRUE(Refuses({ "log", "in.mha", "second.mha" }, "-o second.mha"));
  EXPECT_TRUE(Refuses({ "demo", "second.mha", "--size", "16" }, "-o second.mha"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "second.mha", "-o", "out.mha" }, "--output-dir"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--output-dir", "new/.." }, "there is no folder new"));
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "-o", "in.mha" }, "overwrite the input"));

  fs::permissions("second.mha", fs::perms::owner_read | fs::perms::owner_write);
  Succeed({ "threshold", "in.mha", "-o", "second.mha" });
  EXPECT_EQ(RangeRead("second.mha"), (Values{ 0, 255 }));
  EXPECT_EQ(fs::status("second.mha").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Overwriting, AFileThatAppearsDuringTheRunIsKept)
{
  SaveSparse("large.mha", 256);
  Conditions conditions;
  conditions.meanwhile = [](pid_t) {
    AwaitScratch();
    WriteFile("out.nii.gz", "another run's");
  };
  EXPECT_TRUE(Contains(Execute({ "log", "large.mha", "out.nii.gz" }, conditions).err, "meanwhile"));
  EXPECT_EQ(Contents("out.nii.gz"), "another run's");
}

TEST_F(Overwriting, NoOutputOverwritesOrShadowsAnInput)
{
  Save("scan.nii.gz", m_Scan);
  Save("pair.mhd", m_Scan);
  fs::rename("pair.mhd", "renamed.mhd");
  fs::create_symlink("in.mha", "link.mha");
  Succeed({ "threshold", "in.mha", "slices/" });
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "./in.mha" }, "overwrite the input"));
  EXPECT_TRUE(Refuses({ "threshold", "link.mha", "in.mha" }, "overwrite the input"));
  EXPECT_TRUE(Refuses({ "log", "in.mha", "--output-dir", "." }, "overwrite the input"));
  EXPECT_TRUE(Refuses({ "threshold", "scan.nii.gz", "in.mha", "--mask", "in.mha" }, "overwrite the mask"));
  EXPECT_TRUE(Refuses({ "threshold", "renamed.mhd", "pair.mhd" }, "overwrite part of the input"));
  EXPECT_TRUE(Refuses({ "threshold", "scan.nii.gz", "scan.nii" }, "confuse it with the input"));
  EXPECT_TRUE(Refuses({ "threshold", "slices", "slices/mask.tif" }, "become a slice of the input"));
}

TEST_F(Overwriting, NoOutputOverwritesAnother)
{
  fs::create_directory("other");
  fs::copy("in.mha", "other");
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "other/in.mha", "--output-dir", "out" }, "another output"));
}


TEST_F(Overwriting, EveryFileThatAnInputOrTheMaskReadsIsKept)
{
  // scan.mhd is an earlier result whose pixels other headers refer to.
  Save("scan.mhd", SliceOf(m_Scan, 0));
  fs::copy("scan.raw", "scan1.raw");
  fs::create_symlink("scan.raw", "scan2.raw");
  const std::string                        meta = "NDims = 3\nElementType = MET_UCHAR\nDimSize = 5 4 ";
  const std::string                        nrrd = "NRRD0005\ntype: uchar\ndimension: 3\nencoding: raw\nsizes: 5 4 ";
  const std::map<std::string, std::string> headers{ { "one.mha", meta + "1\nElementDataFile = scan.raw\n" },
                                                    { "list.mha",
                                                      meta + "2\nElementDataFile = LIST\nscan1.raw\nscan.raw\n" },
                                                    { "pattern.mhd", meta + "2\nElementDataFile = scan%d.raw 1 2 1\n" },
                                                    { "one.nrrd", nrrd + "1\ndata file: ./scan.raw\n" },
                                                    { "list.nhdr", nrrd + "2\ndata file: LIST\nscan1.raw\nscan.raw\n" },
                                                    { "pattern.nhdr", nrrd + "2\ndata file: scan%d.raw 1 2 1\n" } };
  for (const auto & [name, header] : headers)
  {
    WriteFile(name, header);
    EXPECT_TRUE(Refuses({ "threshold", name, "-o", "scan.mhd" }, "overwrite part of the input " + name));
    EXPECT_TRUE(Refuses({ "threshold", "in.mha", "--mask", name, "-o", "scan.mhd" }, "part of the mask " + name));
  }
  fs::create_directory("other");
  fs::copy("in.mha", "other/scan.mha");
  EXPECT_TRUE(Refuses({ "log", "other/scan.mha", "list.mha", "--output-dir", ".", "--format", "mhd" },
                      "part of the input list.mha"));
}

TEST_F(Overwriting, ASliceThatAFolderLinksToIsKept)
{
  SaveTiff("slice.tif", SliceOf(m_Scan, 0));
  fs::create_directory("stack");
  fs::create_symlink("../slice.tif", "stack/0.tif");
  EXPECT_TRUE(Refuses({ "threshold", "stack", "-o", "slice.tif" }, "part of the input stack"));

  fs::create_symlink("absent", "stack/1.tif");
  fs::copy("in.mha", "slice.mha");
  EXPECT_TRUE(
    Refuses({ "log", "stack", "slice.mha", "--output-dir", ".", "--format", "tif" }, "part of the input stack"));
}

TEST_F(Overwriting, AnUnrelatedRawFileIsKeptButAHeadersOwnIsReplaced)
{
  WriteFile("scan.raw", "a scanner's");
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "scan.mhd" }, "overwrite scan.raw, which is not part of it"));
  fs::copy("in.mha", "scan.mhd");
  EXPECT_TRUE(Refuses({ "threshold", "in.mha", "-o", "scan.mhd" }, "overwrite scan.raw, which is not part of it"));

  Succeed({ "log", "in.mha", "out.mhd" });
  Succeed({ "threshold", "in.mha", "-o", "out.mhd" });
  EXPECT_EQ(RangeRead("out.mhd"), (Values{ 0, 255 }));
}

TEST_F(Overwriting, ARunWaitsWhileAnotherMovesItsFilesIntoPlace)
{
  // This test is the other run. It holds the lock until this one waits for it, and leaves a pair of its own.
  const int lock = open(".itk-cuda-lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  ASSERT_EQ(flock(lock, LOCK_EX), 0);
  Conditions conditions;
  conditions.meanwhile = [&](pid_t process) {
    const std::string waiting = "-> FLOCK  ADVISORY  WRITE " + std::to_string(AwaitWorker(process)) + " ";
    EXPECT_TRUE(Eventually([&] { return Contents("/proc/locks").find(waiting) != std::string::npos; }));
    EXPECT_FALSE(fs::exists("out.raw") || fs::exists("out.mhd"));
    Save("out.mhd", RandomScan({ 50, 40 }, PixelType::Float32));
    fs::remove(".itk-cuda-lock");
    close(lock);
  };
  EXPECT_EQ(Execute({ "threshold", "in.mha", "-o", "out.mhd" }, conditions).status, 0);
  EXPECT_EQ(Load("out.mhd").Bytes(), Contents("out.raw"));
  EXPECT_EQ(Contents("out.raw").size(), m_Scan.values.size());
  EXPECT_EQ(Listing(), (std::set<std::string>{ "in.mha", "out.mhd", "out.raw" }));
}

} // namespace
} // namespace cudaintensity::test
