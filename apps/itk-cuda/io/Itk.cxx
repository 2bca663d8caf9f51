#include "io/Itk.h"

#include "common/Text.h"
#include "io/Adapters.h"
#include "io/Geometry.h"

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
    SetStep(geometry, axis, io.GetDirection(axis));
    geometry.size[axis] = io.GetDimensions(axis);
    geometry.spacing[axis] = io.GetSpacing(axis);
    geometry.origin[axis] = io.GetOrigin(axis);
  }
  return Checked(geometry);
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

/** Calls `use`, which uses `io`, and lets only our errors out. */
void
Call(itk::ImageIOBase & io, const std::function<void()> & use)
{
  try
  {
    use();
  }
  catch (const std::exception & exception)
  {
    io.Register(); // It is leaked, because HDF5's aborts if it is destroyed after a failure.
    throw Error(CauseOf(exception));
  }
  catch (...) // HDF5's exceptions have no standard base.
  {
    io.Register();
    throw Error("its library failed");
  }
}

} // namespace

Header
ReadHeader(itk::ImageIOBase & io, const fs::path & path)
{
  io.SetFileName(path);
  About("its header is truncated or not valid", [&] { Call(io, [&] { io.ReadImageInformation(); }); });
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
  // Most of ITK's readers make a copy of their own.
  return DecodeWhole(header, header.Bytes(), [io = itk::ImageIOBase::Pointer(io)](std::byte * pixels) {
    SelectEverything(*io);
    About("it is truncated or damaged", [&] { Call(*io, [&] { io->Read(pixels); }); });
  });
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
  Call(io, [&] {
    io.Write(pixels);
    if (io.GetNameOfClass() == std::string("HDF5ImageIO")) // Only this closes the file, but for its destructor.
    {
      io.ReadImageInformation();
    }
  });
}

} // namespace cudaintensity::io
