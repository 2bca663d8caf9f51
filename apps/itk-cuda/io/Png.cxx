#include "io/Adapters.h"
#include "io/File.h"
#include "io/Formats.h"
#include "io/Geometry.h"

#include <cstring>
#include <png.h>

namespace cudaintensity::io
{
namespace
{

/** libpng's state, with the header read. It gives the stored values: gamma and significant bits are for display. */
struct Png
{
  explicit Png(const fs::path & path)
    : file(std::fopen(path.c_str(), "rb"), std::fclose)
  {}
  ~Png() { png_destroy_read_struct(&png, &info, nullptr); }
  Png(const Png &) = delete;
  Png &
  operator=(const Png &) = delete;

  std::unique_ptr<FILE, int (*)(FILE *)> file;
  png_structp                            png = png_create_read_struct(
    PNG_LIBPNG_VER_STRING,
    nullptr,
    [](png_structp, const char * cause) { throw Truncated(cause); },
    nullptr);
  png_infop info = png_create_info_struct(png);
};

int
RefuseAnimation(png_structp, png_unknown_chunkp chunk)
{
  if (std::memcmp(chunk->name, "acTL", 4) == 0 && chunk->size >= 4 && png_get_uint_32(chunk->data) > 1)
  {
    throw Unsupported("an animated PNG", "ImageMagick, to a TIFF stack");
  }
  return 1;
}

} // namespace

std::unique_ptr<Reader>
OpenPng(const fs::path & path)
{
  const auto   state = std::make_shared<Png>(path);
  png_struct * png = state->png;
  png_info *   info = state->info;
  png_init_io(png, state->file.get());
  png_set_read_user_chunk_fn(png, nullptr, RefuseAnimation);
  png_read_info(png, info);
  const bool indexed = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
  indexed ? png_set_packing(png) : png_set_expand_gray_1_2_4_to_8(png);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  // ITK writes millimetres here, whatever unit it names.
  std::array<double, 2> spacing{};
  int                   unit = 0;
  png_get_sCAL(png, info, &unit, spacing.data(), &spacing[1]);
  const PixelType type = png_get_bit_depth(png, info) > 8 ? PixelType::UInt16 : PixelType::UInt8;
  const Header    header = PictureHeader(
    png_get_image_width(png, info), png_get_image_height(png, info), type, png_get_channels(png, info), spacing);

  auto       image = DecodeWhole(header, 0, [=, height = header.geometry.size[1]](std::byte * pixels) {
    for (std::size_t row = 0; row < passes * height; ++row)
    {
      png_read_row(png, reinterpret_cast<png_bytep>(pixels) + row % height * png_get_rowbytes(png, info), nullptr);
    }
    png_read_end(state->png, nullptr);
  });
  png_colorp colours = nullptr;
  int        count = 0;
  png_get_PLTE(png, info, &colours, &count);
  const auto * palette = reinterpret_cast<const std::uint8_t *>(colours);
  return indexed ? ApplyPalette(std::move(image), { palette, palette + 3 * count }) : std::move(image);
}

} // namespace cudaintensity::io
