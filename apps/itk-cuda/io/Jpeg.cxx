#include "io/Adapters.h"
#include "io/File.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Limits.h"

#include <cstdio>
#include <jpeglib.h>
// It needs the one before.
#include <jerror.h>

namespace cudaintensity::io
{
namespace
{

void
Fail(j_common_ptr jpeg)
{
  std::array<char, JMSG_LENGTH_MAX> cause{};
  jpeg->err->format_message(jpeg, cause.data());
  const int code = jpeg->err->msg_code;
  throw code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED
    ? Unsupported("JPEG of this precision or process", "ImageMagick")
    : Truncated(cause.data());
}

/** libjpeg only warns when it makes pixels up. Its other warnings are about markers that real cameras write. */
void
FailIfPixelsAreLost(j_common_ptr jpeg, int)
{
  const int code = jpeg->err->msg_code;
  if (code == JWRN_HIT_MARKER || code == JWRN_JPEG_EOF || code == JWRN_MUST_RESYNC || code == JWRN_HUFF_BAD_CODE ||
      code == JWRN_ARITH_BAD_CODE)
  {
    Fail(jpeg);
  }
}

struct Jpeg : jpeg_decompress_struct
{
  explicit Jpeg(const fs::path & path)
    : jpeg_decompress_struct{}
    , bytes(FirstBytes(path))
  {
    err = jpeg_std_error(&errors);
    errors.error_exit = Fail;
    errors.emit_message = FailIfPixelsAreLost;
    jpeg_create_decompress(this);
    jpeg_mem_src(this, reinterpret_cast<const unsigned char *>(bytes.data()), bytes.size());
  }
  ~Jpeg() { jpeg_destroy_decompress(this); }
  Jpeg(const Jpeg &) = delete;
  Jpeg &
  operator=(const Jpeg &) = delete;

  std::string    bytes;
  jpeg_error_mgr errors{};
};

void
Decode(Jpeg & jpeg, std::size_t components, std::uint8_t * pixels)
{
  jpeg_start_decompress(&jpeg);
  std::vector<std::uint8_t> row(std::size_t{ jpeg.output_width } * jpeg.output_components);
  while (jpeg.output_scanline < jpeg.output_height)
  {
    const bool     inks = jpeg.out_color_space == JCS_CMYK;
    std::uint8_t * into = inks ? row.data() : pixels;
    jpeg_read_scanlines(&jpeg, &into, 1);
    for (std::size_t i = 0; inks && i < jpeg.output_width * components; ++i) // Adobe stores the inks inverted.
    {
      pixels[i] = static_cast<std::uint8_t>((row[i / 3 * 4 + i % 3] * row[i / 3 * 4 + 3] + 127) / 255);
    }
    pixels += jpeg.output_width * components;
  }
  jpeg_finish_decompress(&jpeg);
}

} // namespace

std::unique_ptr<Reader>
OpenJpeg(const fs::path & path)
{
  const auto jpeg = std::make_shared<Jpeg>(path);
  jpeg_read_header(jpeg.get(), TRUE);
  const double       unit = jpeg->X_density * jpeg->Y_density == 0 ? 0
                            : jpeg->density_unit == 1              ? 25.4
                            : jpeg->density_unit == 2              ? 10
                                                                   : 0;
  const unsigned int components = jpeg->out_color_space == JCS_CMYK ? 3 : jpeg->num_components;
  const Header       header = PictureHeader(jpeg->image_width,
                                            jpeg->image_height,
                                            PixelType::UInt8,
                                            components,
                                            { unit / jpeg->X_density, unit / jpeg->Y_density });

  // A progressive file's coefficients are all held, at two bytes each.
  const std::size_t memory = jpeg->bytes.size() + (jpeg_has_multiple_scans(jpeg.get()) != 0 ? 2 * header.Bytes() : 0);
  CheckExpansion(header, header.Bytes() + memory, path);
  return DecodeWhole(
    header, memory, [=](std::byte * pixels) { Decode(*jpeg, components, reinterpret_cast<std::uint8_t *>(pixels)); });
}

} // namespace cudaintensity::io
