#include "io/Adapters.h"
#include "io/File.h"
#include "io/Formats.h"
#include "io/Geometry.h"
#include "io/Limits.h"

#include <cstring>
#include <openjpeg.h>

namespace cudaintensity::io
{
namespace
{

/** OpenJPEG's state, with the header read. */
class Jpeg2000
{
public:
  explicit Jpeg2000(const fs::path & path)
    : m_Stream(opj_stream_create_default_file_stream(path.c_str(), OPJ_TRUE), opj_stream_destroy)
    , m_Codec(opj_create_decompress(FirstBytes(path, 2) == "\xff\x4f" ? OPJ_CODEC_J2K : OPJ_CODEC_JP2),
              opj_destroy_codec)
  {
    const auto keepFirst = [](const char * cause, void * kept) {
      std::string & text = *static_cast<std::string *>(kept);
      text = text.empty() ? Trimmed(cause) : text;
    };
    opj_set_error_handler(m_Codec.get(), keepFirst, &m_Cause);
    const auto noteMissingEnd = [](const char * warning, void * missing) {
      *static_cast<bool *>(missing) |= std::strstr(warning, "EOC") != nullptr;
    };
    opj_set_warning_handler(m_Codec.get(), noteMissingEnd, &m_Unended);
    const auto countTile = [](const char * news, void * tiles) {
      *static_cast<std::size_t *>(tiles) += std::strstr(news, "has been decoded") != nullptr ? 1 : 0;
    };
    opj_set_info_handler(m_Codec.get(), countTile, &m_Tiles);
    opj_dparameters_t parameters{};
    opj_set_default_decoder_parameters(&parameters);
    opj_image_t * read = nullptr;
    const bool    good = m_Stream && opj_setup_decoder(m_Codec.get(), &parameters) != 0 &&
                         opj_read_header(m_Stream.get(), m_Codec.get(), &read) != 0;
    m_Image.reset(read);
    Check(good);
  }

  [[nodiscard]] Header
  GetHeader() const
  {
    const opj_image_comp_t & first = m_Image->comps[0];
    const auto               differs = [&](const opj_image_comp_t & other) {
      return other.w != first.w || other.h != first.h || other.sgnd != first.sgnd ||
             (other.prec + 7) / 8 != (first.prec + 7) / 8;
    };
    const OPJ_COLOR_SPACE space = m_Image->color_space;
    if (std::any_of(m_Image->comps, m_Image->comps + m_Image->numcomps, differs) || space > OPJ_CLRSPC_GRAY)
    {
      throw Unsupported("JPEG 2000 in YCC or CMYK, or with components of different sizes,", "opj_decompress");
    }
    Header header = PictureHeader(first.w, first.h, IntegerType(first.prec, first.sgnd != 0), m_Image->numcomps);
    header.colour = space == OPJ_CLRSPC_GRAY && header.components > 2 ? Colour::None : header.colour;
    return header;
  }

  void
  Decode(const Header & header, std::byte * pixels)
  {
    Check(opj_decode(m_Codec.get(), m_Stream.get(), m_Image.get()) != 0 &&
          opj_end_decompress(m_Codec.get(), m_Stream.get()) != 0);

    // OpenJPEG leaves a tile that is missing black.
    opj_codestream_info_v2_t * layout = opj_get_cstr_info(m_Codec.get());
    const std::size_t          tiles = layout == nullptr ? 1 : std::size_t{ layout->tw } * layout->th;
    opj_destroy_cstr_info(&layout);
    Check(!m_Unended && (tiles == 1 || m_Tiles >= tiles));
    if (const Header decoded = GetHeader();
        decoded.Bytes() != header.Bytes() || decoded.components != header.components)
    {
      throw Unsupported("JPEG 2000 with a palette", "opj_decompress");
    }
    for (std::size_t component = 0, count = header.Count(); component < header.components; ++component)
    {
      const OPJ_INT32 * values = m_Image->comps[component].data;
      Check(values != nullptr);
      Dispatch(header.type, [&](auto zero) {
        for (std::size_t i = 0; i < count; ++i)
        {
          reinterpret_cast<decltype(zero) *>(pixels)[i * header.components + component] =
            static_cast<decltype(zero)>(values[i]);
        }
      });
    }
  }

private:
  void
  Check(bool succeeded) const
  {
    if (!succeeded)
    {
      throw Truncated(m_Cause);
    }
  }

  std::string                                             m_Cause;
  bool                                                    m_Unended = false;
  std::size_t                                             m_Tiles = 0;
  std::unique_ptr<opj_stream_t, void (*)(opj_stream_t *)> m_Stream;
  std::unique_ptr<opj_codec_t, void (*)(opj_codec_t *)>   m_Codec;
  std::unique_ptr<opj_image_t, void (*)(opj_image_t *)>   m_Image{ nullptr, opj_image_destroy };
};

} // namespace

std::unique_ptr<Reader>
OpenJpeg2000(const fs::path & path)
{
  const Header      header = Jpeg2000(path).GetHeader();
  const std::size_t memory = 2 * sizeof(OPJ_INT32) * header.Count() * header.components;
  CheckExpansion(header, memory, path);
  return DecodeWhole(header, memory, [=](std::byte * pixels) { Jpeg2000(path).Decode(header, pixels); });
}

} // namespace cudaintensity::io
