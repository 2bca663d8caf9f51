#include "Command.h"
#include "Files.h"

namespace cudaintensity::test
{
namespace
{

using Mrc = InFolder;

/** The places of the header's fields. */
enum MrcField : std::uint8_t
{
  Mode = 12,
  Start = 16,
  CellSamples = 28,
  CellAngles = 52,
  AxisOrder = 64,
  Range = 76,
  ImodStamp = 152,
  Origin = 196
};

using Integers = std::array<std::int32_t, 3>;
using Floats = std::array<float, 3>;

TEST_F(Mrc, AMaskIsPositiveAndItsRangeIsInTheHeader)
{
  Save("in.mrc", RandomScan({ 9, 8, 3 }, PixelType::Float32));
  Succeed({ "threshold", "in.mrc", "out.mrc" });
  EXPECT_EQ(Peek<std::int32_t>("out.mrc", Mode), 1);
  EXPECT_EQ(RangeRead("out.mrc"), (Values{ 0, 255 }));
  EXPECT_EQ(Peek<float>("out.mrc", Range + 4), 255);
}

TEST_F(Mrc, BytesAreSignedUnlessTheHeaderShowsOtherwise)
{
  Save("in.mrc", { { 2, 1, 1 }, PixelType::UInt8, { 0, 255 } });
  Patch("in.mrc", Range, Floats{ 0, 255, -2 }); // As in the masks of version 0.1.0.
  EXPECT_EQ(RangeRead("in.mrc"), (Values{ 0, 255 }));
  Patch("in.mrc", Range, Floats{ 0, -1, -2 });
  EXPECT_EQ(RangeRead("in.mrc"), (Values{ -1, 0 }));
  Patch("in.mrc", ImodStamp, Integers{ 1146047817, 0, 0 });
  EXPECT_EQ(RangeRead("in.mrc"), (Values{ 0, 255 }));
  Patch("in.mrc", ImodStamp, Integers{ 1146047817, 1, 0 });
  EXPECT_EQ(RangeRead("in.mrc"), (Values{ -1, 0 }));
}

TEST_F(Mrc, HalfFloatsAreReadUnderAnyOfItsNames)
{
  Save("in.mrc", { { 2, 1, 1 }, PixelType::UInt16, { 0xc200, 0x4880 } });
  Patch<std::int32_t>("in.mrc", Mode, 12);
  for (const char * name : { "in.map", "in.mrcs", "in.st" })
  {
    fs::copy("in.mrc", name);
    EXPECT_EQ(RangeRead(name), (Values{ -3, 9 }));
  }
}

TEST_F(Mrc, BigEndianIsRead)
{
  const Scan scan = RandomScan({ 9, 8, 3 }, PixelType::Float32);
  Save("in.mrc", scan);
  std::string bytes = Contents("in.mrc");
  for (char * word = bytes.data(); word < bytes.data() + bytes.size(); word += 4)
  {
    std::reverse(word, word + 4);
  }
  WriteFile("in.mrc", bytes);
  EXPECT_EQ(ValuesRead("in.mrc"), scan.values);
}

TEST_F(Mrc, AnOutputLiesOnItsMap)
{
  Save("in.mrc", RandomScan({ 9, 8, 3 }, PixelType::Float32));
  Patch("in.mrc", Start, Integers{ -6, -4, 3 });
  Patch("in.mrc", CellSamples, Integers{ 9, 4, 1 }); // Spacings of 1, 2 and 3 along x, y and z.
  Patch("in.mrc", CellAngles, Floats{ 90, 90, 90 });
  Patch("in.mrc", AxisOrder, Integers{ 3, 1, 2 });
  EXPECT_EQ(Execute({ "threshold", "in.mrc", "out.mrc" }).err, "");
  EXPECT_EQ(Contents("out.mrc").substr(Start, Range - Start), Contents("in.mrc").substr(Start, Range - Start));
  EXPECT_TRUE(Contains(Execute({ "threshold", "in.mrc", "out.nii" }).err, "unit, which is Å"));
  EXPECT_TRUE(Near(SformOf("out.nii"), { 0, -1, 0, 4, 0, 0, -2, -6, 3, 0, 0, -18 }));

  Patch("in.mrc", Origin, Floats{ 1, 2, 3 });
  Succeed({ "threshold", "in.mrc", "out.mha" });
  EXPECT_EQ(Load("out.mha").origin, (Values{ 1, 2, 3, 0 }));
}

} // namespace
} // namespace cudaintensity::test
