#include "Command.h"
#include "Files.h"

#include <openjpeg.h>
#include <png.h>

namespace cudaintensity::test
{
namespace
{

using Picture = InFolder;

/** Writes a row of indices into a palette of blue and yellow, of whose bits only some are significant. */
void
SavePalettePng(const std::string & file, std::vector<png_byte> indices, int bits, bool animated = false)
{
  const std::unique_ptr<FILE, int (*)(FILE *)> stream(std::fopen(file.c_str(), "wb"), std::fclose);
  png_structp                    png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop                      info = png_create_info_struct(png);
  const std::array<png_color, 2> palette{ { { 0, 0, 255 }, { 255, 255, 0 } } };
  const png_color_8              significant{ 1, 1, 1, 0, 0 };
  png_init_io(png, stream.get());
  png_set_IHDR(
    png, info, static_cast<png_uint_32>(indices.size()), 1, bits, PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_ADAM7, 0, 0);
  png_set_PLTE(png, info, palette.data(), 2);
  png_set_sBIT(png, info, &significant);
  png_write_info(png, info);
  if (const std::array<png_byte, 8> twoFrames{ 0, 0, 0, 2 }; animated)
  {
    png_write_chunk(png, reinterpret_cast<png_const_bytep>("acTL"), twoFrames.data(), twoFrames.size());
  }
  png_set_packing(png);
  png_bytep row = indices.data();
  png_write_image(png, &row);
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
}

/** Writes a 2-D scan of 16 bits without loss, with a tile-part for each resolution. */
void
SaveJpeg2000(const std::string & file, const Scan & scan)
{
  opj_image_cmptparm_t component{
    1,  1,  static_cast<OPJ_UINT32>(scan.size[0]), static_cast<OPJ_UINT32>(scan.size[1]), 0, 0,
    16, 16, scan.type == PixelType::Int16
  };
  opj_image_t * image = opj_image_create(1, &component, OPJ_CLRSPC_GRAY);
  image->x1 = component.w;
  image->y1 = component.h;
  std::copy(scan.values.begin(), scan.values.end(), image->comps[0].data);
  opj_cparameters_t parameters{};
  opj_set_default_encoder_parameters(&parameters);
  parameters.numresolution = 3;
  parameters.tp_on = 1;
  parameters.tp_flag = 'R';
  opj_codec_t *  codec = opj_create_compress(file.back() == 'k' ? OPJ_CODEC_J2K : OPJ_CODEC_JP2);
  opj_stream_t * stream = opj_stream_create_default_file_stream(file.c_str(), OPJ_FALSE);
  EXPECT_TRUE(opj_setup_encoder(codec, &parameters, image) && opj_start_compress(codec, image, stream) &&
              opj_encode(codec, stream) && opj_end_compress(codec, stream));
  opj_stream_destroy(stream);
  opj_destroy_codec(codec);
  opj_image_destroy(image);
}

/** Writes in.bmp, 3 pixels wide, with a header of `headerBytes`. Below 24 bits its palette has the greys 10 and 20. */
void
SaveBmp(double headerBytes, double rows, double bits, double compression, const std::string & pixels)
{
  const auto  numbers = [](PixelType type, const Values & values) { return Scan{ {}, type, values }.Bytes(); };
  const bool  os2 = headerBytes == 12;
  std::string header = numbers(PixelType::Int32, { headerBytes }) +
                       numbers(os2 ? PixelType::Int16 : PixelType::Int32, { 3, rows }) +
                       numbers(PixelType::Int16, { 1, bits, compression });
  header.resize(static_cast<std::size_t>(headerBytes));
  header += bits >= 24 ? "" : std::string(os2 ? 3 : 4, 10) + std::string(os2 ? 3 : 4, 20);
  WriteFile("in.bmp",
            "BM" + numbers(PixelType::Int32, { 0, 0, 14 + static_cast<double>(header.size()) }) + header + pixels);
}

TEST_F(Picture, GreyWithAlphaIsGrey)
{
  Save("in.png", { { 2, 1 }, PixelType::UInt8, { 10, 0, 200, 0 }, 2 });
  EXPECT_EQ(ValuesRead("in.png"), (Values{ 10, 200 }));
}


TEST_F(Picture, APalettePngIsItsColoursAndAsAMaskItsIndices)
{
  Save("in.mha", { { 3, 1 }, PixelType::UInt8, { 5, 6, 7 } });
  for (const int bits : { 1, 2, 4, 8 })
  {
    SavePalettePng("in.png", { 0, 1, 0 }, bits);
    EXPECT_EQ(ValuesRead("in.png"), (Values{ 18, 236, 18 })) << bits;
    EXPECT_EQ(RangeRead("in.mha", { "--mask", "in.png" }), (Values{ 6, 6 })) << bits;
  }
  SavePalettePng("in.png", { 0, 1, 0 }, 8, true);
  EXPECT_TRUE(Refuses({ "minmax", "in.png" }, "animated"));
}

TEST_F(Picture, APngOf16BitsKeepsItsValuesAndSpacing)
{
  const Scan scan = Oblique(RandomScan({ 9, 8 }, PixelType::UInt16));
  Save("in.png", scan);
  EXPECT_EQ(ValuesRead("in.png"), scan.values);
  EXPECT_EQ(Load("log.nrrd").spacing, (Values{ 0.5, 0.25, 1, 1 }));
}

TEST_F(Picture, AJpegWithAHoleIsRefusedButNotOneWithStrayBytesInItsHeader)
{
  Save("in.jpg", RandomScan({ 90, 80 }, PixelType::UInt8));
  const Values      expected = Load("in.jpg").values;
  const std::string whole = Contents("in.jpg");
  WriteFile("in.jpg", std::string(whole).insert(whole.find("\xff\xdb"), "stray"));
  EXPECT_EQ(ValuesRead("in.jpg", { "--verbose" }), expected);
  WriteFile("in.jpg", std::string(whole).erase(whole.size() / 3, whole.size() / 3));
  EXPECT_TRUE(Refuses({ "minmax", "in.jpg" }, "damaged"));
  WriteFile("in.jpg", std::string(whole).replace(whole.find("\xff\xc2") + 5, 4, "\xf0\x01\xf0\x01"));
  EXPECT_TRUE(RefusesInLittleMemory("in.jpg", "61441 x 61441"));
}

TEST_F(Picture, Jpeg2000MayBeSignedAndInTileParts)
{
  Scan scan = RandomScan({ 64, 48 }, PixelType::UInt16);
  SaveJpeg2000("in.jp2", scan);
  EXPECT_EQ(ValuesRead("in.jp2"), scan.values);
  const std::string whole = Contents("in.jp2");
  for (const std::size_t zeros : { 0, 2000 })
  {
    WriteFile("in.jp2", whole.substr(0, whole.size() - 2000) + std::string(zeros, 0));
    EXPECT_TRUE(Refuses({ "minmax", "in.jp2" }, "truncated"));
  }

  scan.type = PixelType::Int16;
  scan.values[0] = -1234;
  SaveJpeg2000("in.j2k", scan);
  EXPECT_EQ(RangeRead("in.j2k")[0], -1234);
  Patch<std::uint8_t>("in.j2k", 15, 96); // A second tile's rows.
  EXPECT_TRUE(Refuses({ "minmax", "in.j2k" }, "truncated"));
  Patch("in.j2k", 8, std::array<std::uint8_t, 8>{ 0, 0, 0x30, 0, 0, 0, 0x24, 0 }); // 36,864 tiles.
  EXPECT_TRUE(RefusesInLittleMemory("in.j2k", "in.j2k: "));
}

TEST_F(Picture, ABmpMayHaveAnyHeaderAndDepth)
{
  using namespace std::string_literals;
  const Values expected{ 10, 20, 20, 20, 10, 10 };
  for (const double headerBytes : { 12, 40, 64, 108, 124 })
  {
    for (const auto & [bits, pixels] :
         { std::pair(1, "\x80\0\0\0\x60\0\0\0"s), { 4, "\x10\0\0\0\x01\x10\0\0"s }, { 8, "\1\0\0\0\0\1\1\0"s } })
    {
      SaveBmp(headerBytes, 2, bits, 0, pixels);
      EXPECT_EQ(ValuesRead("in.bmp"), expected) << headerBytes << " " << bits;
    }
    SaveBmp(headerBytes, 1, 24, 0, "\1\2\3\4\5\6\7\10\11\0\0\0"s);
    EXPECT_EQ(ValuesRead("in.bmp", { "--channel", "0" }), (Values{ 3, 6, 9 }));
  }
  SaveBmp(40, -2, 8, 0, "\0\1\1\0\1\0\0\0"s);
  EXPECT_EQ(ValuesRead("in.bmp"), expected);
  SaveBmp(40, 2, 8, 1, "\0\3\1\0\0\0\0\0\1\0\2\1\0\1"s);
  EXPECT_EQ(ValuesRead("in.bmp"), expected);
  SaveBmp(40, 1, 16, 0, std::string(8, 0));
  EXPECT_TRUE(Refuses({ "minmax", "in.bmp" }, "BMP of 16 bits"));
}

TEST_F(Picture, ABmpThatClaimsTooManyRowsIsRefused)
{
  for (const double rows : { 3.0, 2e9 })
  {
    SaveBmp(40, rows, 8, 0, std::string(8, 0));
    EXPECT_TRUE(RefusesInLittleMemory("in.bmp", "fewer than the 3 x "));
    SaveBmp(40, rows, 8, 1, std::string("\3\1\0\0\3\1\0\1", 8));
    EXPECT_TRUE(RefusesInLittleMemory("in.bmp", rows > 3 ? "too many" : "ends after 1 of its 3 rows"));
  }
}

} // namespace
} // namespace cudaintensity::test
