#ifndef cudaintensity_preview_Canvas_h
#define cudaintensity_preview_Canvas_h

#include "cudaintensity/Types.h"

#include <memory>
#include <vector>

/** Lengths are in points, from the page's top left corner. */
namespace cudaintensity::preview
{

/** 0xRRGGBB. */
using Colour = std::uint32_t;

constexpr Colour Ink = 0x1a1a1a;
constexpr Colour Paper = 0xffffff;

/** Images, and whole PNG files, have 300 dots to the inch. */
constexpr double DotsPerPoint = 300.0 / 72;

struct Point
{
  double x = 0;
  double y = 0;
};

struct Box
{
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  [[nodiscard]] double
  Right() const
  {
    return left + width;
  }

  [[nodiscard]] double
  Bottom() const
  {
    return top + height;
  }
};

/** The part of a text's baseline that lies at its position. */
enum class Anchor : std::uint8_t
{
  Start,
  Middle,
  End
};

struct TextStyle
{
  Anchor anchor = Anchor::Start;
  double size = 8;
  /** Reads from bottom to top. */
  bool upwards = false;
};

enum class Format : std::uint8_t
{
  Png,
  Pdf,
  Svg
};

/** A white page. Text is plain: it has no markup, and bytes that are not printable UTF-8 show as question marks. */
class Canvas
{
public:
  virtual ~Canvas() = default;

  virtual void
  Fill(const std::vector<Point> & polygon, Colour colour) = 0;

  virtual void
  Stroke(const std::vector<Point> & line, Colour colour, double width) = 0;

  /** Draws rows of `columns` dots, at DotsPerPoint. */
  virtual void
  Image(Point topLeft, const std::vector<Colour> & dots, std::size_t columns) = 0;

  virtual void
  Text(Point position, const std::string & text, const TextStyle & style) = 0;

  virtual double
  WidthOf(const std::string & text, const TextStyle & style) = 0;

  /** The file's bytes. Nothing can be drawn afterwards. */
  virtual std::string
  Finish() = 0;
};

/** The cairo module's one function. */
extern "C" CUDAINTENSITY_EXPORT void
CudaIntensityMakeCanvas(Format format, Point size, std::unique_ptr<Canvas> & canvas);

} // namespace cudaintensity::preview

#endif
