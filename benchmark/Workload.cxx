#include "Workload.h"

#include "cudaintensity/Maps.h"
#include "itkNiftiImageIO.h"

#include <filesystem>
#include <future>
#include <map>
#include <random>

namespace cudaintensity::bench
{
namespace
{

constexpr std::size_t TileDepth = 32;

std::string
RealScanPath()
{
  const char * folder = std::getenv("CUDAINTENSITY_DATA");
  return std::filesystem::path(folder != nullptr ? folder : "../shared/data") / "head-t1.nii.gz";
}

/** The distance from the slice's centre, where its edges are at 1. */
float
Radius(const Workload & tile, std::size_t i)
{
  const float x = 2 * static_cast<float>(i % tile.size[0]) / static_cast<float>(tile.size[0]) - 1;
  const float y = 2 * static_cast<float>(i / tile.size[0] % tile.size[1]) / static_cast<float>(tile.size[1]) - 1;
  return std::sqrt(x * x + y * y);
}

std::vector<float>
EnlargedScan(const Workload & tile)
{
  const auto io = itk::NiftiImageIO::New();
  io->SetFileName(RealScanPath());
  io->ReadImageInformation();
  itk::ImageIORegion region(3);
  for (unsigned int d = 0; d < 3; ++d)
  {
    region.SetSize(d, io->GetDimensions(d));
  }
  std::vector<std::int16_t> scan(region.GetNumberOfPixels());
  io->SetIORegion(region);
  io->Read(scan.data());

  std::vector<float> values(tile.Count());
  for (std::size_t i = 0; i < values.size(); ++i)
  {
    const auto at = [&](unsigned int d, std::size_t index) {
      return index % tile.size.at(d) * region.GetSize(d) / tile.size.at(d);
    };
    const std::size_t row = at(2, i / tile.size[0] / tile.size[1]) * region.GetSize(1) + at(1, i / tile.size[0]);
    values[i] = static_cast<float>(scan[row * region.GetSize(0) + at(0, i)]) / 256;
  }
  return values;
}

/** From 0 up to 1. A scan is a flat background around two noisy tissues. */
std::vector<float>
UnitValues(const Workload & tile)
{
  if (tile.pixels == "real")
  {
    return EnlargedScan(tile);
  }
  std::vector<float> values(tile.Count() * tile.Components(), 0.25F);
  std::minstd_rand   random(1);
  const auto         next = [&random] { return static_cast<float>(random() >> 7) / (1 << 24); };
  const bool         scan = tile.pixels == "scan";
  for (std::size_t i = 0; i < values.size() && tile.pixels != "constant"; ++i)
  {
    const float radius = scan ? Radius(tile, i / tile.Components()) : 0;
    values[i] = !scan ? next() : radius > 0.8F ? 0.01F : (radius > 0.5F ? 0.25F : 0.55F) + 0.1F * (next() + next());
  }
  return values;
}

} // namespace

std::string
Workload::Name() const
{
  return operation + '/' + NameOf(type) + '/' + std::to_string(size[0]) + 'x' + std::to_string(size[1]) + 'x' +
         std::to_string(size[2]) + '/' + pixels + '/' + std::to_string(bins) + '/' + variant;
}

Workload
Workload::Tile() const
{
  Workload tile = *this;
  tile.size[2] = size[2] % TileDepth == 0 && operation != "n4" ? TileDepth : size[2];
  return tile;
}

Range
Workload::ValueRange() const
{
  if (SizeOf(type) > 2)
  {
    return IsInteger(type) ? Range{ -(1 << 19), 1 << 19 } : Range{ 0, 1000 };
  }
  const Range whole = TypeRange(type);
  return { whole.lower + 0.5, whole.upper + 0.5 };
}

bool
HasRealScan()
{
  return std::filesystem::exists(RealScanPath());
}

void
Generate(const Workload & workload, bool mask, void * to, Location location)
{
  const Workload    tile = workload.Tile();
  const std::size_t count = tile.Count() * (mask ? 1 : tile.Components());
  const PixelType   type = mask ? PixelType::UInt8 : tile.type;
  std::vector<char> bytes(count * SizeOf(type));
  if (mask)
  {
    for (std::size_t i = 0; i < count; ++i)
    {
      bytes[i] = static_cast<char>(Radius(tile, i) < 0.7F ? 255 : 0);
    }
  }
  else
  {
    static std::map<std::tuple<std::string, std::array<std::size_t, 3>, unsigned int>, std::vector<float>> cache;
    std::vector<float> & values = cache[{ tile.pixels, tile.size, tile.Components() }];
    if (values.empty())
    {
      values = UnitValues(tile);
    }
    Dispatch(type, [&, range = tile.ValueRange()](auto zero) {
      std::transform(values.begin(), values.end(), reinterpret_cast<decltype(zero) *>(bytes.data()), [&](float unit) {
        return static_cast<decltype(zero)>(range.lower + unit * (range.upper - range.lower));
      });
    });
  }
  View copies = DenseView(bytes.data(), type, count);
  copies.axes.push_back({ workload.Count() / tile.Count(), 0 });
  Pixels pixels(copies, {}, { location.OnDevice() ? Execution::Gpu : Execution::Host });
  Copy(pixels, { to, type, location });
}

Trials
HostCopyTrials(std::size_t bytes)
{
  const auto from = std::make_shared<std::vector<char>>(bytes, 1);
  return [=]() -> Trial {
    return { [=, to = Allocate(Location::Host, bytes)] {
      const std::size_t              threads = std::thread::hardware_concurrency();
      std::vector<std::future<void>> copies;
      for (std::size_t first = 0, part = (bytes + threads - 1) / threads; first < bytes; first += part)
      {
        copies.push_back(std::async(std::launch::async, [=] {
          std::memcpy(static_cast<char *>(to.get()) + first, from->data() + first, std::min(part, bytes - first));
        }));
      }
    } };
  };
}

} // namespace cudaintensity::bench
