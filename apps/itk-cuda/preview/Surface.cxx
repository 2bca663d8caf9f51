#include "Files.h"
#include "Modules.h"
#include "FlyingEdges.h"
#include "Frame.h"

#include <cmath>

namespace cudaintensity::preview
{
namespace
{

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "binary STL is little-endian");

/** The triangle count follows the header. */
constexpr std::size_t HeaderBytes = 80;
/** Enough pixels to keep VTK's threads busy. In pure noise their triangles take about 100 MB. */
constexpr std::size_t SlabPixels = std::size_t{ 1 } << 20;

auto
LoadContour()
{
  return reinterpret_cast<decltype(&CudaIntensityContour)>(LoadFunction(
    "CudaIntensityFlyingEdges", "CudaIntensityContour", "surfaces need a build with CudaIntensity_BUILD_VTK=ON"));
}

Vector
Cross(const Vector & a, const Vector & b)
{
  return { a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0] };
}

Vector
UnitNormal(const Triangle & triangle)
{
  const auto side = [&triangle](std::size_t to) {
    return Vector{ triangle[to][0] - triangle[0][0],
                   triangle[to][1] - triangle[0][1],
                   triangle[to][2] - triangle[0][2] };
  };
  const Vector normal = Cross(side(1), side(2));
  const double length = std::hypot(normal[0], normal[1], normal[2]);
  return length > 0 ? Vector{ normal[0] / length, normal[1] / length, normal[2] / length } : Vector{};
}

bool
IsMirrored(const Frame & frame)
{
  const Vector z = Cross(frame.axes[0], frame.axes[1]);
  return z[0] * frame.axes[2][0] + z[1] * frame.axes[2][1] + z[2] * frame.axes[2][2] < 0;
}

/** Contours slabs that share one slice with the next, inside a border of zeros that closes the surface. Corners lie at
 * exact half indices, so those on a shared slice get the same coordinates from both slabs, and no seam opens. */
class SlabWriter final : public SurfaceWriter
{
public:
  SlabWriter(const std::string & path, const Frame & frame)
    : m_Frame(frame)
    , m_Mirrored(IsMirrored(frame))
    , m_Width(frame.size[0] + 2)
    , m_SlicePixels(m_Width * (frame.size[1] + 2))
    , m_Slab(m_SlicePixels)
    , m_File(path, std::ios::binary)
  {
    std::string header = "CudaIntensity SPACE=LPS";
    header.resize(HeaderBytes + sizeof(std::uint32_t), ' ');
    m_File << header;
    CheckWritten(m_File);
  }

  void
  Add(const std::uint8_t * mask, std::size_t count) override
  {
    const auto [columns, rows, slices] = m_Frame.size;
    if (count > this->Missing())
    {
      throw InvalidArgument("the mask has more pixels than the surface's image");
    }
    while (count > 0)
    {
      const std::size_t column = m_Taken % columns;
      const std::size_t row = m_Taken / columns % rows;
      const std::size_t run = std::min(count, columns - column);
      if (column == 0 && row == 0)
      {
        this->StartSlice();
      }
      std::uint8_t * to = &m_Slab[m_Slab.size() - m_SlicePixels + (row + 1) * m_Width + column + 1];
      std::transform(mask, mask + run, to, [](std::uint8_t value) { return value != 0; });
      mask += run;
      count -= run;
      m_Taken += run;
    }
  }

  std::uint64_t
  Finish() override
  {
    if (this->Missing() > 0)
    {
      throw InvalidArgument("the surface lacks its mask's last " + std::to_string(this->Missing()) + " pixels");
    }
    this->StartSlice();
    this->WriteSlab();
    m_File.seekp(HeaderBytes);
    m_File.write(reinterpret_cast<const char *>(&m_Triangles), sizeof(m_Triangles));
    m_File.close();
    CheckWritten(m_File);
    return m_Triangles;
  }

private:
  [[nodiscard]] std::size_t
  Missing() const
  {
    return m_Frame.size[0] * m_Frame.size[1] * m_Frame.size[2] - m_Taken;
  }

  void
  StartSlice()
  {
    if (m_Slab.size() >= std::max(SlabPixels, 2 * m_SlicePixels))
    {
      this->WriteSlab();
    }
    m_Slab.resize(m_Slab.size() + m_SlicePixels);
  }

  void
  WriteSlab()
  {
    const auto slices = static_cast<int>(m_Slab.size() / m_SlicePixels);
    m_Contour(m_Slab.data(),
              { static_cast<int>(m_Width), static_cast<int>(m_SlicePixels / m_Width), slices },
              [this](const Triangle & triangle) { this->Write(triangle); });
    CheckWritten(m_File);
    m_Slab.erase(m_Slab.begin(), m_Slab.end() - static_cast<std::ptrdiff_t>(m_SlicePixels));
    m_SlabStart[2] += slices - 1;
  }

  [[nodiscard]] Vector
  ToPhysical(const Vector & inSlab) const
  {
    Vector point = m_Frame.origin;
    for (std::size_t a = 0; a < 3; ++a)
    {
      for (std::size_t row = 0; row < 3; ++row)
      {
        point[row] += (m_SlabStart[a] + inSlab[a]) * m_Frame.spacing[a] * m_Frame.axes[a][row];
      }
    }
    return point;
  }

  void
  Write(const Triangle & inSlab)
  {
    if (++m_Triangles == 0)
    {
      throw Error("the surface has more triangles than an STL file can count");
    }
    const Triangle triangle{ this->ToPhysical(inSlab[0]),
                             this->ToPhysical(inSlab[m_Mirrored ? 2 : 1]),
                             this->ToPhysical(inSlab[m_Mirrored ? 1 : 2]) };
    // Twelve numbers, and two unused bytes.
    std::array<float, 13> record{};
    auto                  next = record.begin();
    for (const Vector & vector : { UnitNormal(triangle), triangle[0], triangle[1], triangle[2] })
    {
      next = std::copy(vector.begin(), vector.end(), next);
    }
    m_File.write(reinterpret_cast<const char *>(record.data()), 12 * sizeof(float) + 2);
  }

  decltype(LoadContour()) m_Contour = LoadContour();
  Frame                   m_Frame;
  bool                    m_Mirrored;
  std::size_t             m_Width;
  std::size_t             m_SlicePixels;

  std::vector<std::uint8_t> m_Slab;
  /** The image's index of the slab's first pixel. */
  Vector        m_SlabStart{ -1, -1, -1 };
  std::size_t   m_Taken = 0;
  std::uint32_t m_Triangles = 0;
  std::ofstream m_File;
};

} // namespace

std::unique_ptr<SurfaceWriter>
SurfaceWriter::Open(const std::string & path, const Geometry & geometry)
{
  const Frame frame(geometry);
  for (std::size_t axis = 3; axis < geometry.size.size(); ++axis)
  {
    if (geometry.size[axis] != 1)
    {
      throw InvalidArgument("a surface needs one volume, and the image has " + std::to_string(geometry.size[axis]));
    }
  }
  return std::make_unique<SlabWriter>(path, frame);
}

void
CheckSurface(const std::string & name)
{
  if (ExtensionOf(name) != ".stl")
  {
    throw InvalidArgument("a surface's name must end in .stl");
  }
  LoadContour();
}

} // namespace cudaintensity::preview
