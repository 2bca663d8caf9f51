#include "Canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>

#include <cmath>
#include <sstream>

namespace cudaintensity::preview
{
namespace
{

constexpr const char * Font = "DejaVu Sans";

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

cairo_status_t
Append(void * bytes, const unsigned char * data, unsigned int length)
{
  static_cast<std::string *>(bytes)->append(data, data + length);
  return CAIRO_STATUS_SUCCESS;
}

void
Check(cairo_status_t status)
{
  if (status != CAIRO_STATUS_SUCCESS)
  {
    throw Error(std::string("cannot draw the picture: ") + cairo_status_to_string(status));
  }
}

/** The bytes in the printable UTF-8 character that starts `text`, or 0 if none does. */
std::size_t
PrintableLength(std::string_view text)
{
  const auto        lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = lead < 0x80 ? 1 : 2 + (lead >= 0xe0) + (lead >= 0xf0);
  char32_t          code = length == 1 ? lead : lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i)
  {
    if (lead < 0xc0 || lead > 0xf4 || i == text.size() || (text[i] & 0xc0) != 0x80)
    {
      return 0;
    }
    code = code << 6 | (text[i] & 0x3f);
  }
  constexpr char32_t least[]{ 0, 0x20, 0xa0, 0x800, 0x10000 };
  const bool reserved = code == 0x7f || (code >= 0xd800 && code < 0xe000) || (code >= 0xfdd0 && code < 0xfdf0) ||
                        (code & 0xfffe) == 0xfffe || code > 0x10ffff;
  return code >= least[length] && !reserved ? length : 0;
}

/** A file's name can be any bytes, which neither cairo nor XML accepts. */
std::string
Printable(std::string_view text)
{
  std::string printable;
  while (!text.empty())
  {
    const std::size_t length = PrintableLength(text);
    printable += length > 0 ? text.substr(0, length) : "?";
    text.remove_prefix(length > 0 ? length : 1);
  }
  return printable;
}

std::string
Replace(std::string text, std::initializer_list<std::pair<std::string_view, std::string_view>> replacements)
{
  for (const auto & [from, to] : replacements)
  {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

/** Cairo would write outlines, which nobody can search or edit. */
std::string
SvgText(Point position, const std::string & text, const TextStyle & style)
{
  constexpr const char * anchors[]{ "start", "middle", "end" };
  std::ostringstream     element;
  element.imbue(std::locale::classic());
  element << "<text transform='translate(" << position.x << ' ' << position.y << ')'
          << (style.upwards ? " rotate(-90)" : "") << "' font-family='" << Font << ", sans-serif' font-size='"
          << style.size << "' text-anchor='" << anchors[static_cast<int>(style.anchor)] << "' fill='#" << std::hex
          << Ink << "' xml:space='preserve'>" << Replace(text, { { "&", "&amp;" }, { "<", "&lt;" }, { ">", "&gt;" } })
          << "</text>\n";
  return element.str();
}

class CairoCanvas final : public Canvas
{
public:
  CairoCanvas(Format format, Point size)
    : m_Format(format)
    , m_Surface(this->MakeSurface(size), cairo_surface_destroy)
    , m_Context(cairo_create(m_Surface.get()), cairo_destroy)
  {
    this->SetColour(Paper);
    cairo_paint(Context());
    cairo_set_line_join(Context(), CAIRO_LINE_JOIN_ROUND);
    cairo_select_font_face(Context(), Font, CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);

    // With no hints, text is as wide in every format, whatever the desktop's settings.
    cairo_font_options_t * options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_set_font_options(Context(), options);
    cairo_font_options_destroy(options);
  }

  void
  Fill(const std::vector<Point> & polygon, Colour colour) override
  {
    this->Trace(polygon, colour);
    cairo_fill(Context());
  }

  void
  Stroke(const std::vector<Point> & line, Colour colour, double width) override
  {
    this->Trace(line, colour);
    cairo_set_line_width(Context(), width);
    cairo_stroke(Context());
  }

  void
  Image(Point topLeft, const std::vector<Colour> & dots, std::size_t columns) override
  {
    const auto    width = static_cast<int>(columns);
    const auto    height = static_cast<int>(dots.size() / columns);
    const Surface image(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height), cairo_surface_destroy);
    Check(cairo_surface_status(image.get()));
    std::copy(dots.begin(), dots.end(), reinterpret_cast<Colour *>(cairo_image_surface_get_data(image.get())));
    cairo_surface_mark_dirty(image.get());

    cairo_save(Context());
    cairo_scale(Context(), 1 / DotsPerPoint, 1 / DotsPerPoint);
    cairo_set_source_surface(
      Context(), image.get(), std::round(topLeft.x * DotsPerPoint), std::round(topLeft.y * DotsPerPoint));
    cairo_paint(Context());
    cairo_restore(Context());
  }

  void
  Text(Point position, const std::string & text, const TextStyle & style) override
  {
    if (m_Format == Format::Svg)
    {
      m_SvgText += SvgText(position, Printable(text), style);
      return;
    }
    const double width = this->WidthOf(text, style);
    cairo_save(Context());
    cairo_translate(Context(), position.x, position.y);
    cairo_rotate(Context(), style.upwards ? -M_PI_2 : 0);
    this->Trace({ { -width * static_cast<int>(style.anchor) / 2, 0 } }, Ink);
    cairo_show_text(Context(), this->ForFont(text).c_str());
    cairo_restore(Context());
  }

  double
  WidthOf(const std::string & text, const TextStyle & style) override
  {
    cairo_text_extents_t extents;
    cairo_set_font_size(Context(), style.size);
    cairo_text_extents(Context(), this->ForFont(text).c_str(), &extents);
    return extents.x_advance;
  }

  std::string
  Finish() override
  {
    Check(cairo_status(Context()));
    if (m_Format == Format::Png)
    {
      Check(cairo_surface_write_to_png_stream(m_Surface.get(), Append, &m_Bytes));
    }
    cairo_surface_finish(m_Surface.get());
    Check(cairo_surface_status(m_Surface.get()));
    return m_Format == Format::Svg ? m_Bytes.insert(m_Bytes.rfind("</svg>"), m_SvgText) : m_Bytes;
  }

private:
  cairo_surface_t *
  MakeSurface(Point size)
  {
    if (m_Format == Format::Pdf)
    {
      return cairo_pdf_surface_create_for_stream(Append, &m_Bytes, size.x, size.y);
    }
    if (m_Format == Format::Svg)
    {
      cairo_surface_t * surface = cairo_svg_surface_create_for_stream(Append, &m_Bytes, size.x, size.y);
      cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
      return surface;
    }
    cairo_surface_t * surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24,
                                                           static_cast<int>(std::lround(size.x * DotsPerPoint)),
                                                           static_cast<int>(std::lround(size.y * DotsPerPoint)));
    cairo_surface_set_device_scale(surface, DotsPerPoint, DotsPerPoint);
    return surface;
  }

  [[nodiscard]] cairo_t *
  Context() const
  {
    return m_Context.get();
  }

  void
  SetColour(Colour colour)
  {
    cairo_set_source_rgb(Context(), (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0, (colour & 0xff) / 255.0);
  }

  void
  Trace(const std::vector<Point> & points, Colour colour)
  {
    this->SetColour(colour);
    cairo_new_path(Context());
    for (const Point & point : points)
    {
      cairo_line_to(Context(), point.x, point.y);
    }
  }

  /** On a machine with no fonts, cairo uses one of its own, which has only ASCII. */
  [[nodiscard]] std::string
  ForFont(const std::string & text) const
  {
    const bool builtIn = cairo_scaled_font_get_type(cairo_get_scaled_font(Context())) == CAIRO_FONT_TYPE_USER;
    return Printable(
      builtIn ? Replace(text, { { "−", "-" }, { "×", "x" }, { "µ", "u" }, { "≤", "<=" }, { "…", "..." } }) : text);
  }

  Format                                             m_Format;
  std::string                                        m_Bytes;
  std::string                                        m_SvgText;
  Surface                                            m_Surface;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> m_Context;
};

} // namespace

void
CudaIntensityMakeCanvas(Format format, Point size, std::unique_ptr<Canvas> & canvas)
{
  canvas = std::make_unique<CairoCanvas>(format, size);
}

} // namespace cudaintensity::preview
