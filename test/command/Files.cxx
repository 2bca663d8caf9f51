#include "Files.h"

#include "itkBMPImageIOFactory.h"
#include "itkGiplImageIOFactory.h"
#include "itkHDF5ImageIOFactory.h"
#include "itkImageFileReader.h"
#include "itkJPEGImageIOFactory.h"
#include "itkMINCImageIOFactory.h"
#include "itkMRCImageIOFactory.h"
#include "itkMetaImageIOFactory.h"
#include "itkNiftiImageIOFactory.h"
#include "itkNrrdImageIOFactory.h"
#include "itkPNGImageIOFactory.h"
#include "itkTIFFImageIOFactory.h"
#include "itkVTKImageIOFactory.h"

#include <gdcmWriter.h>
#include <random>
#include <tiffio.h>

namespace cudaintensity::test
{
namespace
{

template <typename... TFactories>
itk::ImageIOBase::Pointer
CreateIo(const std::string & file, itk::IOFileModeEnum mode)
{
  static std::once_flag once;
  std::call_once(once, [] { (TFactories::RegisterOneFactory(), ...); });
  return itk::ImageIOFactory::CreateImageIO(file.c_str(), mode);
}

constexpr auto IoFor = CreateIo<itk::MetaImageIOFactory,
                                itk::NiftiImageIOFactory,
                                itk::NrrdImageIOFactory,
                                itk::PNGImageIOFactory,
                                itk::TIFFImageIOFactory,
                                itk::VTKImageIOFactory,
                                itk::MINCImageIOFactory,
                                itk::MRCImageIOFactory,
                                itk::HDF5ImageIOFactory,
                                itk::BMPImageIOFactory,
                                itk::JPEGImageIOFactory,
                                itk::GiplImageIOFactory>;

itk::IOComponentEnum
ComponentOf(PixelType type)
{
  return Dispatch(type, [](auto zero) { return itk::ImageIOBase::MapPixelType<decltype(zero)>::CType; });
}

void
SetTiffTags(TIFF * tiff, const Scan & scan, const TiffOptions & options)
{
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(scan.size[0]));
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(scan.size[1]));
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * SizeOf(scan.type)));
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, scan.components);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, IsInteger(scan.type) ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_IEEEFP);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, scan.colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, options.separate ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  TIFFSetField(tiff,
               TIFFTAG_COMPRESSION,
               options.deflate    ? COMPRESSION_ADOBE_DEFLATE
               : options.compress ? COMPRESSION_LZW
                                  : COMPRESSION_NONE);
  TIFFSetField(tiff, TIFFTAG_ORIENTATION, options.bottomUp ? ORIENTATION_BOTLEFT : ORIENTATION_TOPLEFT);
  TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, options.description.c_str());
  TIFFSetField(tiff, options.tile > 0 ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, options.tile > 0 ? options.tile : 7);
  if (options.tile > 0)
  {
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, options.tile);
  }
  if (options.resolution > 0)
  {
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, options.resolution);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, options.resolution);
  }
  if (options.deflate)
  {
    TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  }
  if (options.metaMorphSlices > 0)
  {
    static std::string  name = "UIC2";
    const TIFFFieldInfo field{ 33629, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_RATIONAL, FIELD_CUSTOM, 1, 1, name.data() };
    TIFFMergeFieldInfo(tiff, &field, 1);
    TIFFSetField(tiff, field.field_tag, options.metaMorphSlices, std::vector<float>(options.metaMorphSlices, 1).data());
  }
  if (options.palette)
  {
    std::vector<std::uint16_t> colours(256);
    std::iota(colours.rbegin(), colours.rend(), 40000);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, colours.data(), colours.data(), colours.data());
  }
}

void
WriteTiffPlane(TIFF * tiff, const Scan & plane, std::uint16_t sample, std::uint32_t tile)
{
  std::string       bytes = plane.Bytes();
  const std::size_t rowBytes = bytes.size() / plane.size[1];
  const std::size_t pixelBytes = rowBytes / plane.size[0];
  for (std::uint32_t y = 0; y < plane.size[1]; y += std::max(tile, 1U))
  {
    if (tile == 0)
    {
      TIFFWriteScanline(tiff, &bytes[y * rowBytes], y, sample);
      continue;
    }
    for (std::uint32_t x = 0; x < plane.size[0]; x += tile)
    {
      std::string block;
      for (std::size_t row = y; row < y + tile; ++row)
      {
        block += bytes.substr(std::min(row * rowBytes + x * pixelBytes, bytes.size()), tile * pixelBytes);
        block.resize((row - y + 1) * tile * pixelBytes);
      }
      TIFFWriteTile(tiff, block.data(), x, y, 0, sample);
    }
  }
}

} // namespace

std::string
Scan::Bytes() const
{
  return Dispatch(type, [&](auto zero) {
    const std::vector<decltype(zero)> typed(values.begin(), values.end());
    return std::string(reinterpret_cast<const char *>(typed.data()), typed.size() * sizeof(zero));
  });
}

Values
Scan::Channel(unsigned int channel) const
{
  Values result;
  for (std::size_t i = channel; i < values.size(); i += components)
  {
    result.push_back(values[i]);
  }
  return result;
}

Scan
RandomScan(const std::vector<std::size_t> & size, PixelType type, unsigned int components)
{
  const std::size_t count = std::accumulate(size.begin(), size.end(), std::size_t{ components }, std::multiplies());
  const int         scale = SizeOf(type) > 1 ? 250 : 1;
  std::mt19937      random(count);
  Scan              scan{ size, type, Values(count), components };
  for (double & value : scan.values)
  {
    std::uniform_int_distribution spread(0, 29 * scale);
    value = 1 + spread(random) + spread(random);
    value += random() % 3 == 0 ? 60 * scale : 0;
  }
  return scan;
}

Scan
Oblique(Scan scan)
{
  scan.spacing = { 0.5, 0.25, 3, 2 };
  scan.origin = { -10, 20.5, 7, 0 };
  scan.turn = 0.5;
  return scan;
}

void
Save(const std::string & file, const Scan & scan, bool compress)
{
  const auto         io = IoFor(file, itk::IOFileModeEnum::WriteMode);
  const auto         axes = static_cast<unsigned int>(scan.size.size());
  itk::ImageIORegion region(axes);
  region.SetSize(scan.size);
  io->SetNumberOfDimensions(axes);
  for (unsigned int axis = 0; axis < axes; ++axis)
  {
    Values direction = io->GetDefaultDirection(axis);
    if (axis < 2)
    {
      direction[axis] = std::cos(scan.turn);
      direction[1 - axis] = std::sin(axis == 0 ? scan.turn : -scan.turn);
    }
    io->SetDirection(axis, direction);
    io->SetOrigin(axis, scan.origin[axis]);
    io->SetSpacing(axis, scan.spacing[axis]);
    io->SetDimensions(axis, scan.size[axis]);
  }
  const auto colour = scan.components == 3 ? itk::IOPixelEnum::RGB : itk::IOPixelEnum::RGBA;
  io->SetPixelType(scan.colour ? colour : scan.components > 1 ? itk::IOPixelEnum::VECTOR : itk::IOPixelEnum::SCALAR);
  io->SetComponentType(ComponentOf(scan.type));
  io->SetNumberOfComponents(scan.components);
  io->SetUseCompression(compress);
  io->SetIORegion(region);
  io->SetFileName(file);
  io->Write(scan.Bytes().data());
}

Scan
Load(const std::string & file)
{
  const auto reader = itk::ImageFileReader<itk::Image<double, 4>>::New();
  reader->SetImageIO(IoFor(file, itk::IOFileModeEnum::ReadMode));
  reader->SetFileName(file);
  reader->Update();
  const auto & image = *reader->GetOutput();
  const auto   region = image.GetBufferedRegion();

  Scan scan{ { region.GetSize().begin(), region.GetSize().end() },
             PixelType::UInt8,
             { image.GetBufferPointer(), image.GetBufferPointer() + region.GetNumberOfPixels() } };
  while (scan.type != PixelType::Float64 && ComponentOf(scan.type) != reader->GetImageIO()->GetComponentType())
  {
    scan.type = static_cast<PixelType>(static_cast<int>(scan.type) + 1);
  }
  scan.spacing.assign(image.GetSpacing().begin(), image.GetSpacing().end());
  scan.origin.assign(image.GetOrigin().begin(), image.GetOrigin().end());
  scan.turn = std::atan2(image.GetDirection()(1, 0), image.GetDirection()(0, 0));
  return scan;
}

Values
ValuesRead(const std::string & input, Words options)
{
  options.insert(options.begin(), { "log", input, "-o", "log.nrrd" });
  Succeed(options);
  Values values = Load("log.nrrd").values;
  std::transform(values.begin(), values.end(), values.begin(), [](double log) { return std::round(std::exp(log)); });
  return values;
}

Values
RangeRead(const std::string & input, Words options)
{
  options.insert(options.begin(), { "minmax", input });
  const Json result = Succeed(options);
  return { result["minimum"].get<double>(), result["maximum"].get<double>() };
}

Values
SformOf(const std::string & file)
{
  const auto rows = Peek<std::array<float, 12>>(file, 280);
  return { rows.begin(), rows.end() };
}

testing::AssertionResult
Near(const Values & actual, const Values & expected, std::size_t count)
{
  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-5; };
  const auto end = expected.begin() + static_cast<std::ptrdiff_t>(std::min(count, expected.size()));
  return testing::AssertionResult(std::equal(expected.begin(), end, actual.begin(), near))
         << testing::PrintToString(actual);
}

void
SaveSparse(const std::string & file, std::size_t mebibytes)
{
  WriteFile(file,
            "NDims = 3\nDimSize = 1024 512 " + std::to_string(mebibytes) +
              "\nElementType = MET_SHORT\nElementDataFile = LOCAL\n");
  fs::resize_file(file, fs::file_size(file) + (mebibytes << 20));
}

Scan
SliceOf(const Scan & volume, std::size_t slice)
{
  const auto count = static_cast<std::ptrdiff_t>(volume.size[0] * volume.size[1] * volume.components);
  const auto first = volume.values.begin() + static_cast<std::ptrdiff_t>(slice) * count;
  return {
    { volume.size[0], volume.size[1] }, volume.type, { first, first + count }, volume.components, volume.colour
  };
}

void
SaveTiff(const std::string & file, const Scan & scan, const TiffOptions & options)
{
  const std::unique_ptr<TIFF, void (*)(TIFF *)> tiff(TIFFOpen(file.c_str(), options.mode.c_str()), TIFFClose);
  for (std::size_t page = 0; page < (scan.size.size() > 2 ? scan.size[2] : 1); ++page)
  {
    const Scan slice = SliceOf(scan, page);
    SetTiffTags(tiff.get(), scan, options);
    for (unsigned int sample = 0; sample < (options.separate ? scan.components : 1); ++sample)
    {
      const Scan plane = options.separate ? Scan{ slice.size, slice.type, slice.Channel(sample) } : slice;
      WriteTiffPlane(tiff.get(), plane, static_cast<std::uint16_t>(sample), options.tile);
    }
    TIFFWriteDirectory(tiff.get());
  }
}

void
SaveDicom(const std::string & file, const Scan & scan, std::map<std::uint32_t, std::string> attributes)
{
  const auto binary = [](std::size_t number) {
    return Scan{ { 1 }, PixelType::UInt16, { static_cast<double>(number) } }.Bytes();
  };
  attributes.insert({ { 0x00080016, "1.2.840.10008.5.1.4.1.1.128" },
                      { 0x00080018, "1.2.3.4" },
                      { 0x0020000e, "1.2.3" },
                      { 0x00200032, "0\\0\\0" },
                      { 0x00200037, "1\\0\\0\\0\\1\\0" },
                      { 0x00280002, binary(1) },
                      { 0x00280004, "MONOCHROME2" },
                      { 0x00280010, binary(scan.size[1]) },
                      { 0x00280011, binary(scan.size[0]) },
                      { 0x00280030, "0.25\\0.5" },
                      { 0x00280100, binary(16) },
                      { 0x00280101, binary(16) },
                      { 0x00280102, binary(15) },
                      { 0x00280103, binary(1) },
                      { 0x00281052, "0" },
                      { 0x00281053, "1" },
                      { 0x7fe00010, scan.Bytes() } });
  gdcm::Writer writer;
  for (auto & [tag, value] : attributes)
  {
    value.resize(value.size() + value.size() % 2, value.rfind("1.2.", 0) == 0 ? '\0' : ' ');
    gdcm::DataElement element{ gdcm::Tag(tag) };
    element.SetByteValue(value.data(), static_cast<std::uint32_t>(value.size()));
    writer.GetFile().GetDataSet().Insert(element);
  }
  writer.GetFile().GetHeader().SetDataSetTransferSyntax(gdcm::TransferSyntax::ImplicitVRLittleEndian);
  fs::create_directories(fs::absolute(file).parent_path());
  writer.SetFileName(file.c_str());
  if (!writer.Write())
  {
    throw std::runtime_error("cannot write " + file);
  }
}

} // namespace cudaintensity::test
