#ifndef cudaintensity_Preview_h
#define cudaintensity_Preview_h

#include "common/Geometry.h"
#include "cudaintensity/Histogram.h"

#include <array>
#include <memory>

/** Pictures and surfaces of results, made from an image as it streams past.
 *
 * Cairo draws the pictures and VTK extracts the surface. Each is behind a module that is loaded on first use, so a run
 * that needs neither loads neither. Every failure throws Error. A failed call may leave part of its file: give it a
 * temporary name, and rename that. */
namespace cudaintensity::preview
{

/** The planes through an image's centre: three of a volume, or of a series' first volume, and one of a 2-D image.
 * Planes wider than a picture can show are subsampled, so this holds a few megabytes for an image of any size. */
class Slices
{
public:
  /** One plane, row by row from the top left, turned and flipped to the nearest physical axes. */
  struct Plane
  {
    /** The image's axis that the plane cuts. */
    unsigned int normal = 0;
    /** The plane's index on that axis. */
    std::size_t index = 0;
    /** For each column, its offset in the image, in pixels. */
    std::vector<std::size_t> columns{};
    /** For each row, its offset in the image, in pixels, the plane's own included. */
    std::vector<std::size_t> rows{};
    /** The physical width and height. */
    std::array<double, 2> extent{};
    /** The pixels, in the image's type. */
    std::vector<std::byte> pixels{};
    /** 1 where the mask is not zero; empty if there is no mask. */
    std::vector<std::uint8_t> mask{};
  };

  /** Chooses the planes. */
  Slices(Geometry geometry, PixelType type);

  /** Takes what it needs from a piece: adjacent scalar pixels on the host, from the image's pixel number `first` on,
   * and their mask, of any type. Pieces may come in any order, and more than once. */
  void
  Add(std::size_t first, const View & pixels, const std::optional<Mask> & mask = {});

  /** As given. */
  Geometry geometry;
  /** As given. */
  PixelType type;
  /** What has been collected. */
  std::vector<Plane> planes;
};

/** One way to segment an image: the arguments of recipes::Segment. */
struct Segmentation
{
  /** The method's name. */
  std::string method;
  /** Empty for a method that found none. */
  std::vector<Number> thresholds{};
  /** The foreground is at or below the threshold. */
  bool invert = false;
  /** The output is labels. */
  bool classes = false;
  /** The pixels that were set aside. */
  std::uint64_t outliers = 0;
  /** If other steps follow the threshold: their result, which is shown instead. */
  const Slices * result = nullptr;
  /** If that result has a number for each object, how many there are. Each is then given its own colour. */
  std::optional<std::uint64_t> objects{};
};

/** A picture to write. */
struct Picture
{
  /** The name that the user gave. Its extension, `.png`, `.pdf` or `.svg` in any case, chooses the format. */
  std::string name;
  /** The file to write, such as a temporary one beside `name`. */
  std::string path;
  /** Plain text, such as the input's name. */
  std::string title;
};

/** Throws unless a picture called `name` can be drawn, so that callers can refuse before they read an image. */
void
CheckPicture(const std::string & name);

/** Draws the planes in true proportions under their mask, beside the histogram with the thresholds marked. */
void
DrawPreview(const Picture &      picture,
            const Slices &       slices,
            const Histogram &    histogram,
            const Segmentation & segmentation);

/** Draws the first plane once for each segmentation, above the histogram with every threshold marked. */
void
DrawComparison(const Picture &                   picture,
               const Slices &                    slices,
               const Histogram &                 histogram,
               const std::vector<Segmentation> & segmentations);

/** Draws each plane before and after bias correction, in one grey window, and the field in colour. */
void
DrawCorrection(const Picture & picture, const Slices & before, const Slices & after, const Slices & field);

/** Draws a histogram. Of a joint one, it draws each component's own. */
void
DrawHistogram(const Picture & picture, const Histogram & histogram);

/** Writes the surface of a mask's non-zero pixels as binary STL, in physical coordinates, holding a few slices at a
 * time. The surface is closed at the image's border, and its normals point outwards. */
class SurfaceWriter
{
public:
  /** Creates the file. A 2-D image is one slice thick; a series of several volumes is refused. */
  static std::unique_ptr<SurfaceWriter>
  Open(const std::string & path, const Geometry & geometry);

  virtual ~SurfaceWriter() = default;

  /** Takes the mask's next `count` pixels, any number of them. */
  virtual void
  Add(const std::uint8_t * mask, std::size_t count) = 0;

  /** Completes the file after the last pixel, and returns the number of triangles. */
  virtual std::uint64_t
  Finish() = 0;
};

/** Throws unless a surface called `name` can be written, so that callers can refuse before they read an image. */
void
CheckSurface(const std::string & name);

} // namespace cudaintensity::preview

#endif
