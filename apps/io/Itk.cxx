#include "io/Itk.h"

#include "Text.h"
#include "io/Adapters.h"
#include "io/Geometry.h"
#include "io/Raw.h"

namespace cudaintensity::io
{
namespace
{

using Component = itk::IOComponentEnum;

/** The first entry for a type is the one that is written. */
constexpr std::array<std::pair<Component, PixelType>, 12> Types{ { { Component::UCHAR, PixelType::UInt8 },
                                                                   { Component::CHAR, PixelType::Int8 },
                                                                   { Component::USHORT, PixelType::UInt16 },
                                                                   { Component::SHORT, PixelType::Int16 },
                                                                   { Component::UINT, PixelType::UInt32 },
                                                                   { Component::INT, PixelType::Int32 },
                                                                   { Component::ULONGLONG, PixelType::UInt64 },
                                                                   { Component::LONGLONG, PixelType::Int64 },
                                                                   { Component::ULONG, PixelTypeOf<unsigned long>() },
                                                                   { Component::LONG, PixelTypeOf<long>() },
                                                                   { Component::FLOAT, PixelType::Float32 },
                                                                   { Component::DOUBLE, PixelType::Float64 } } };

Geometry
GeometryOf(const itk::ImageIOBase & io)
{
  const unsigned int dimension = io.GetNumberOfDimensions();
  Geometry           geometry = WithDimension({}, dimension);
  for (unsigned int axis = 0; axis < dimension; ++axis)
  {
    // As in ITK's reader, a negative spacing flips its axis.
    const double spacing = io.GetSpacing(axis);
    geometry.size[axis] = io.GetDimensions(axis);
    geometry.spacing[axis] = spacing == 0 ? 1 : std::abs(spacing);
    geometry.origin[axis] = io.GetOrigin(axis);
    const std::vector<double> direction = io.GetDirection(axis);
    for (std::size_t row = 0; row < std::min<std::size_t>(dimension, direction.size()); ++row)
    {
      geometry.direction[row * dimension + axis] = spacing < 0 ? -direction[row] : direction[row];
    }
  }
  if (UsedDimension(geometry) > 4)
  {
    throw Error("it is " + SizeText(geometry) + ", and images may have up to 4 dimensions");
  }
  return WithDimension(geometry, std::clamp(dimension, 2U, 4U));
}

void
SelectEverything(itk::ImageIOBase & io)
{
  itk::ImageIORegion region(io.GetNumberOfDimensions());
  for (unsigned int axis = 0; axis < io.GetNumberOfDimensions(); ++axis)
  {
    region.SetSize(axis, io.GetDimensions(axis));
  }
  io.SetIORegion(region);
}

class WholeReader : public Reader
{
public:
  WholeReader(itk::ImageIOBase * io, const Header & image)
    : m_Io(io)
  {
    header = image;
    memory = 2 * header.Bytes(); // Most of ITK's readers make a copy of their own.
  }

  void
  Read(std::size_t first, std::size_t count, std::byte * pixels) override
  {
    const std::size_t size = header.PixelBytes();
    m_Cache.Copy(0, header.Bytes(), first * size, count * size, pixels, [this](std::byte * whole) {
      SelectEverything(*m_Io);
      try
      {
        m_Io->Read(whole);
      }
      catch (const itk::ExceptionObject & exception)
      {
        throw Truncated(CauseOf(exception));
      }
    });
  }

private:
  itk::ImageIOBase::Pointer m_Io;
  BlockCache                m_Cache;
};

} // namespace

Header
ReadHeader(itk::ImageIOBase & io, const fs::path & path)
{
  About("its header is truncated or not valid", [&] {
    io.SetFileName(path);
    io.ReadImageInformation();
  });
  const auto * const type =
    std::find_if(Types.begin(), Types.end(), [&](const auto & entry) { return entry.first == io.GetComponentType(); });
  if (type == Types.end())
  {
    throw Error("its pixels are of an unknown type: convert them to integers, float or double");
  }
  Header     header{ GeometryOf(io), type->second, io.GetNumberOfComponents() };
  const bool rgb = io.GetPixelType() == itk::IOPixelEnum::RGB || io.GetPixelType() == itk::IOPixelEnum::RGBA;
  header.colour = rgb && header.components >= 3 ? Colour::Rgb : Colour::None;
  return header;
}

std::unique_ptr<Reader>
ReadWhole(itk::ImageIOBase * io, const Header & header)
{
  return std::make_unique<WholeReader>(io, header);
}

void
WriteWhole(itk::ImageIOBase & io, const fs::path & path, const Header & header, const void * pixels)
{
  const Geometry & geometry = header.geometry;
  const auto       dimension = static_cast<unsigned int>(geometry.size.size());
  io.SetNumberOfDimensions(dimension);
  for (unsigned int axis = 0; axis < dimension; ++axis)
  {
    io.SetDimensions(axis, geometry.size[axis]);
    io.SetSpacing(axis, geometry.spacing[axis]);
    io.SetOrigin(axis, geometry.origin[axis]);
    std::vector<double> direction(dimension);
    for (std::size_t row = 0; row < dimension; ++row)
    {
      direction[row] = geometry.direction[row * dimension + axis];
    }
    io.SetDirection(axis, direction);
  }
  io.SetPixelType(itk::IOPixelEnum::SCALAR);
  io.SetNumberOfComponents(1);
  io.SetComponentType(
    std::find_if(Types.begin(), Types.end(), [&](const auto & entry) { return entry.second == header.type; })->first);
  io.SetFileName(path);
  SelectEverything(io);
  io.Write(pixels);
}

} // namespace cudaintensity::io
