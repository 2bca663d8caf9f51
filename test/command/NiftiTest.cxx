#include "Command.h"
#include "Files.h"

#include <nifti1_io.h>

namespace cudaintensity::test
{
namespace
{

using Nifti = InFolder;

/** Lets `edit` change a file's header. */
template <typename TEdit>
void
EditNifti(const std::string & file, const TEdit & edit)
{
  auto header = Peek<nifti_1_header>(file, 0);
  edit(header);
  Patch(file, 0, header);
}

TEST_F(Nifti, NiftiKeepsNaNAndInfinities)
{
  Save("in.nii.gz", { { 4, 1 }, PixelType::Float32, { NAN, INFINITY, 5, 6 } });
  const Json result = Succeed({ "minmax", "in.nii.gz" });
  EXPECT_EQ(result["minimum"], 5);
  EXPECT_EQ(result["maximum"], "inf");
}

TEST_F(Nifti, NiftiIsRescaledAsItkRescalesIt)
{
  Save("in.nii", RandomScan({ 9, 8, 3 }, PixelType::Int16));
  Patch("in.nii", 112, 3.0F);
  Patch("in.nii", 116, 10.0F);
  EXPECT_EQ(ValuesRead("in.nii"), Load("in.nii").values);
}

TEST_F(Nifti, TheNamedNiftiIsReadAndNotItsSibling)
{
  Save("scan.nii.gz", { { 2, 1 }, PixelType::UInt8, { 1, 2 } });
  Save("scan.nii", { { 2, 1 }, PixelType::UInt8, { 3, 4 } });
  EXPECT_EQ(ValuesRead("scan.nii.gz"), (Values{ 1, 2 }));
  EXPECT_EQ(ValuesRead("scan.nii"), (Values{ 3, 4 }));
}


TEST_F(Nifti, AnOutputHasItsInputsFormsCodesAndUnitsButNotItsScale)
{
  for (const auto & codes : { std::array<short, 2>{ 4, 4 }, { 1, 2 }, { 0, 2 }, { 2, 0 }, { 0, 0 } })
  {
    Save("in.nii", Oblique(RandomScan({ 9, 8, 3, 2 }, PixelType::Int16)));
    EditNifti("in.nii", [&](nifti_1_header & header) {
      header.qform_code = codes[0];
      header.sform_code = codes[1];
      header.srow_x[2] = 0.7F; // A shear.
      header.srow_y[3] = 99;
      header.xyzt_units = NIFTI_UNITS_MICRON | NIFTI_UNITS_MSEC;
      header.toffset = 5;
      header.scl_slope = 3;
      header.cal_max = 9000;
    });
    EXPECT_EQ(Execute({ "threshold", "in.nii", "-o", "out.nii" }).err, "");
    const auto same = [](std::size_t begin, std::size_t end) {
      return Contents("out.nii").substr(begin, end - begin) == Contents("in.nii").substr(begin, end - begin);
    };
    EXPECT_TRUE(same(offsetof(nifti_1_header, qform_code), offsetof(nifti_1_header, intent_name)));
    EXPECT_TRUE(same(offsetof(nifti_1_header, pixdim), offsetof(nifti_1_header, vox_offset)));
    const auto written = Peek<nifti_1_header>("out.nii", 0);
    EXPECT_EQ(written.xyzt_units, NIFTI_UNITS_MICRON | NIFTI_UNITS_MSEC);
    EXPECT_EQ(std::tuple(written.toffset, written.scl_slope, written.cal_max), std::tuple(5, 1, 0));
  }
}

TEST_F(Nifti, OfTwoPlacesAnotherFormatGetsItksAndAMaskMayHaveEither)
{
  Save("in.nii", Oblique(RandomScan({ 9, 8, 3 }, PixelType::Int16)));
  EditNifti("in.nii", [](nifti_1_header & header) {
    header.sform_code = NIFTI_XFORM_MNI_152;
    header.srow_y[3] = 99;
  });
  EXPECT_TRUE(Contains(Execute({ "threshold", "in.nii", "out.mha" }).err, "qform and sform differ"));
  EXPECT_TRUE(Near(Load("out.mha").origin, Load("in.nii").origin));
  Succeed({ "threshold", "in.nii", "sform.nii" });
  EditNifti("sform.nii", [](nifti_1_header & header) { header.qform_code = 0; });
  EXPECT_EQ(Succeed({ "minmax", "in.nii", "--mask", "sform.nii" })["minimum"],
            Succeed({ "minmax", "in.nii", "--mask", "out.mha" })["minimum"]);
}

TEST_F(Nifti, ATinySlopeIsASlopeAndNaNIsNone)
{
  Save("in.nii", { { 2, 1 }, PixelType::Int16, { 2, 4 } });
  EditNifti("in.nii", [](nifti_1_header & header) { header.scl_slope = 0x1p-60F; });
  EXPECT_EQ(RangeRead("in.nii"), (Values{ 0x1p-59, 0x1p-58 }));
  EditNifti("in.nii", [](nifti_1_header & header) { header.scl_slope = header.scl_inter = NAN; });
  EXPECT_EQ(RangeRead("in.nii"), (Values{ 2, 4 }));
}

TEST_F(Nifti, AnOffsetOf0MeansAfterTheHeader)
{
  const Scan scan = RandomScan({ 9, 8 }, PixelType::Int16);
  Save("in.nii", scan);
  EditNifti("in.nii", [](nifti_1_header & header) { header.vox_offset = 0; });
  EXPECT_EQ(ValuesRead("in.nii"), scan.values);
}

TEST_F(Nifti, BigEndianIsRead)
{
  Save("in.nii", Oblique({ { 2, 1, 1 }, PixelType::Int16, { 0x0100, 0x0200 } }));
  const Values sform = SformOf("in.nii");
  EditNifti("in.nii", [](nifti_1_header & header) { swap_nifti_header(&header, 1); });
  EXPECT_EQ(ValuesRead("in.nii"), (Values{ 1, 2 }));
  Succeed({ "log", "in.nii", "out.nii" });
  EXPECT_EQ(SformOf("out.nii"), sform);
}

TEST_F(Nifti, AnalyzeHasSpmsScaleAndOrigin)
{
  Save("in.hdr", { { 2, 1, 2 }, PixelType::Int16, { 4, 8, 12, 16 } });
  EditNifti("in.hdr", [](nifti_1_header & header) {
    std::memset(&header.qform_code, 0, sizeof(header) - offsetof(nifti_1_header, qform_code));
    header.scl_slope = 0.25;
  });
  Patch("in.hdr", 253, std::array<std::int16_t, 3>{ 3, 5, 7 });
  EXPECT_EQ(ValuesRead("in.img"), (Values{ 1, 2, 3, 4 }));
  Succeed({ "threshold", "in.hdr", "out.nii" });
  EXPECT_TRUE(Near(SformOf("out.nii"), { -1, 0, 0, 2, 0, 1, 0, -4, 0, 0, 1, -6 }));
  EXPECT_EQ(Load("out.nii").origin, Load("in.hdr").origin);
}

TEST_F(Nifti, TheSecondVersionIsRefusedByName)
{
  WriteFile("in.nii", std::string("\x1c\x02\0\0n+2", 7) + std::string(600, 0));
  EXPECT_TRUE(Refuses({ "minmax", "in.nii" }, "NIfTI-2 is not read"));
}

} // namespace
} // namespace cudaintensity::test
