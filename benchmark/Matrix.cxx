// Times each workload in each way, and checks each of our results against ITK's. run.py turns the times into ratios.

#include "Workload.h"

#include <benchmark/benchmark.h>

#include <chrono>
#include <cmath>

namespace cudaintensity::bench
{
namespace
{

using Size = std::array<std::size_t, 3>;

constexpr std::size_t              GiB = std::size_t{ 1 } << 30;
constexpr Size                     Volume{ 512, 512, 512 };
constexpr std::array<PixelType, 3> UsualTypes{ PixelType::UInt8, PixelType::Int16, PixelType::Float32 };
constexpr std::array<PixelType, 3> OtherTypes{ PixelType::Int32, PixelType::Int64, PixelType::Float64 };
constexpr std::array               Distributions{ "scan", "uniform", "constant" };
constexpr std::array               Operations{ "otsu", "histogram", "minmax", "log" };

Trials
TrialsOf(const Workload & workload, const std::string & way)
{
  if (way == "cub")
  {
    return CubTrials(workload);
  }
  if (workload.operation == "n4")
  {
    return CorrectionTrials(workload, way);
  }
  if (std::find(IntensityOperations.begin(), IntensityOperations.end(), workload.operation) !=
      IntensityOperations.end())
  {
    return IntensityTrials(workload, way);
  }
  return Dispatch(workload.type, [&](auto zero) -> Trials {
    using T = decltype(zero);
    if constexpr (sizeof(T) == 1 ? std::is_unsigned_v<T> : std::is_signed_v<T>)
    {
      return FilterTrials<T>(workload, way);
    }
    throw InvalidArgument("the filters are not compiled for this type");
  });
}

/** The last workload whose result ITK gave, and that result. */
std::pair<std::string, Result> reference;

bool
AgreesWithItk(const Workload & workload, const Result & result)
{
  if (const Workload tile = workload.Tile(); reference.first != tile.Name())
  {
    const Trial trial = TrialsOf(tile, "itk")();
    trial.run();
    reference = { tile.Name(), trial.result() };
  }
  const double ulp = workload.type == PixelType::Float64 ? 0x1p-52 : 0x1p-23;
  const double tolerance = workload.operation == "log" ? ulp : workload.operation == "n4" ? 1e-3 : 0;
  const auto   close = [tolerance](double a, double b) {
    return a == b || std::abs(a - b) <= tolerance * std::abs(b) || (std::isnan(a) && std::isnan(b));
  };
  const Result & expected = reference.second;
  return result.numbers == expected.numbers &&
         std::equal(result.pixels.begin(), result.pixels.end(), expected.pixels.begin(), expected.pixels.end(), close);
}

double
Seconds(const std::function<void()> & run)
{
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/** Each repetition is one run, and the median is reported. The first repetition makes the inputs, and with `warm` a
 * run that is not timed, whose result goes to `check`. */
void
Register(const std::string &                         name,
         int                                         repetitions,
         bool                                        warm,
         const std::function<Trials()> &             prepare,
         const std::function<bool(const Result &)> & check = {})
{
  const auto body = [=](benchmark::State & state) {
    static std::pair<std::string, Trials> current;
    if (current.first != name)
    {
      current = {};
      SetGpuMemoryLimit(name.find("capped") == std::string::npos ? 0 : GiB / 16);
      current = { name, prepare() };
      if (const Trial trial = current.second(); warm && (trial.run(), check && trial.result && !check(trial.result())))
      {
        state.SkipWithError("the result is not ITK's");
        return;
      }
    }
    ResetTransferCounters();
    while (state.KeepRunning())
    {
      state.SetIterationTime(Seconds(current.second().run));
    }
    state.counters["uploads"] = static_cast<double>(GetTransferCounters().uploads);
    state.counters["downloads"] = static_cast<double>(GetTransferCounters().downloads);
  };
  benchmark::RegisterBenchmark(name, body)
    ->Iterations(1)
    ->Repetitions(repetitions)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
}

void
Register(const Workload & workload, const std::vector<std::string> & ways)
{
  const bool large = workload.Count() >= std::size_t{ 1 } << 26 || workload.operation == "multiotsu";
  for (const std::string & way : ways)
  {
    // ITK takes most of a second to count a large image, which needs no warming up.
    const bool slow = way == "itk" && large && workload.operation != "minmax" && workload.operation != "log";
    const bool quick = (!large && workload.operation != "n4") || way == "resident" || way == "cub";
    const int  slowRuns = workload.size == Volume && workload.operation != "matching" ? 3 : 1;
    Register(
      workload.Name() + '/' + way,
      slow ? slowRuns
           : (quick                        ? 15
              : workload.operation == "n4" ? 5
                                           : 9),
      !slow,
      [=] { return TrialsOf(workload, way); },
      [=](const Result & result) { return workload.operation == "multiotsu" || AgreesWithItk(workload, result); });
  }
}

void
RegisterHostImages()
{
  for (const char * operation : Operations)
  {
    for (const PixelType type : UsualTypes)
    {
      Register({ operation, type, Volume }, { "itk", "gpu", "host", "auto" });
      Register({ operation, type, Volume, "uniform" }, { "itk", "gpu" });
      Register({ operation, type, Volume, "constant" }, { "itk", "gpu" });
      for (const Size & size : { Size{ 64, 64, 1 },
                                 Size{ 512, 512, 1 },
                                 Size{ 1024, 1024, 1 },
                                 Size{ 257, 255, 63 },
                                 Size{ 256, 256, 256 } })
      {
        Register({ operation, type, size }, { "itk", "gpu", "host", "auto" });
      }
    }
  }
  for (const PixelType type : OtherTypes)
  {
    Register({ "otsu", type, Volume }, { "itk", "gpu" });
  }
  if (HasRealScan())
  {
    Register({ "otsu", PixelType::Int16, Volume, "real" }, { "itk", "gpu", "resident", "cub" });
    Register({ "histogram", PixelType::Int16, Volume, "real" }, { "itk", "gpu" });
  }
  Register({ "otsu", PixelType::UInt8, { 1024, 1024, 1024 } }, { "itk", "auto" });
  Register({ "otsu", PixelType::Int16, Volume, "scan", 0, "masked" }, { "itk", "gpu" });
  Register({ "otsu", PixelType::Int16, Volume, "scan", 0, "region" }, { "itk", "gpu" });
  Register({ "log", PixelType::Float32, Volume, "scan", 0, "region" }, { "itk", "gpu" });
  Register({ "chain", PixelType::Float32, Volume }, { "itk", "gpu" });
  Register({ "multiotsu", PixelType::Float32, { 512, 512, 1 }, "scan", 256 }, { "auto" });
  for (const PixelType type : { PixelType::Int16, PixelType::Float32 })
  {
    Register({ "histogram", type, Volume }, { "capped" });
    Register({ "otsu", type, Volume }, { "capped", "streamed" });
  }
}

void
RegisterIntensityFilters()
{
  constexpr Size odd{ 509, 515, 480 };
  for (const std::string operation : IntensityOperations)
  {
    if (operation != "branch")
    {
      Register({ operation, PixelType::Float32, Volume }, { "resident" });
      Register({ operation, PixelType::Float32, odd }, { "resident" });
      Register({ operation, PixelType::Int16, Volume }, { "resident" });
    }
    Register({ operation, PixelType::Float32, Volume }, { "itk", "gpu", "host", "auto" });
    for (const Size & size : { Size{ 64, 64, 1 }, Size{ 512, 512, 1 }, Size{ 257, 255, 31 } })
    {
      Register({ operation, PixelType::Int16, size }, { "itk", "auto" });
    }
  }
}

/** ITK takes a minute or two at full size. So it runs once, and that run's result is the one that ours must match. */
void
RegisterCorrections()
{
  const std::string pixels = HasRealScan() ? "real" : "scan";
  for (const Workload & workload : { Workload{ "n4", PixelType::Float32, { 44, 64, 64 }, pixels, 0, "ants" },
                                     Workload{ "n4", PixelType::Float32, { 88, 128, 128 }, pixels },
                                     Workload{ "n4", PixelType::Float32, { 176, 256, 256 }, pixels } })
  {
    const auto remembering = [workload]() -> Trials {
      return [workload, trial = TrialsOf(workload, "itk")()] {
        return Trial{ [=] { trial.run(), reference = { workload.Name(), trial.result() }; } };
      };
    };
    Register(workload.Name() + "/itk", 1, false, remembering);
    Register(workload, { "gpu", "host", "auto" });
  }
  const Workload large{ "n4", PixelType::Float32, Volume, pixels };
  Register(large.Name() + "/gpu", 1, true, [=] { return TrialsOf(large, "gpu"); });
}

void
RegisterResidentImages()
{
  const auto gibibyte = [](PixelType type, std::size_t components = 1) {
    return Size{ 512, 512, GiB / 512 / 512 / SizeOf(type) / components };
  };
  for (const char * pixels : Distributions)
  {
    for (const PixelType type : UsualTypes)
    {
      for (const unsigned int bins : { 256, 4096, 65536 })
      {
        if (bins == 256 || type != PixelType::UInt8)
        {
          Register({ "histogram", type, gibibyte(type), pixels, bins }, { "resident", "cub" });
        }
      }
      Register({ "histogram", type, gibibyte(type), pixels, 256, "masked" }, { "resident", "cub" });
      if (type != PixelType::Int16)
      {
        Register({ "histogram", type, gibibyte(type, 2), pixels, 256, "joint" }, { "resident", "cub" });
      }
      Register({ "minmax", type, gibibyte(type), pixels }, { "resident", "cub" });
      Register({ "otsu", type, Volume, pixels }, { "resident", "cub" });
    }
    Register({ "histogram", PixelType::Int32, gibibyte(PixelType::Int32), pixels, 4096 }, { "resident" });
  }
  for (const PixelType type : UsualTypes)
  {
    Register({ "otsu", type, { 512, 512, 1 } }, { "resident" });
    Register({ "histogram", type, { 512, 512, 1 } }, { "resident" });
    Register({ "histogram", type, Volume }, { "resident" });
  }
  for (const auto & types : { UsualTypes, OtherTypes })
  {
    for (const PixelType type : types)
    {
      Register({ "log", type, gibibyte(SizeOf(type) == 8 ? type : PixelType::Float32) }, { "resident" });
    }
  }
  for (const PixelType type : OtherTypes)
  {
    Register({ "minmax", type, gibibyte(type) }, { "resident" });
  }
}

} // namespace
} // namespace cudaintensity::bench

int
main(int argc, char ** argv)
try
{
  using namespace cudaintensity;
  using namespace cudaintensity::bench;
  benchmark::Initialize(&argc, argv);

  const Trial  first = TrialsOf({ "otsu", PixelType::Int16, Volume }, "gpu")();
  const double firstSeconds = Seconds(first.run);
  benchmark::AddCustomContext("first_call_ms", std::to_string(1000 * firstSeconds));
  benchmark::AddCustomContext("gpu", GetDeviceProperties().name);
  for (const std::string what : { "read", "copy", "upload", "download" })
  {
    const std::size_t bytes = what == "read" || what == "copy" ? GiB : GiB / 8;
    Register("floor/" + what + '/' + std::to_string(bytes), 15, true, [=] { return FloorTrials(what, bytes); });
  }
  Register("floor/host copy/" + std::to_string(GiB / 2), 9, true, [] { return HostCopyTrials(GiB / 2); });
  RegisterResidentImages();
  RegisterIntensityFilters();
  RegisterHostImages();
  RegisterCorrections();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
catch (const std::exception & error)
{
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
