#include "operations/histogram/Counting.h"

#include "passes/Binding.h"

namespace cudaintensity
{
namespace
{

template <typename TCount>
void
Add(const TCount * counts, std::size_t size, std::uint64_t * totals)
{
  std::transform(counts, counts + size, totals, totals, std::plus<>());
}

/** Each worker has its own counters. Where pixels far outnumber bins it has four copies of them, because increments of
 * one counter, as in a background, wait for each other. */
void
AddOnHost(Executor & executor, const BinCounter & counter, Counts & totals)
{
  const std::size_t pixelsPerBin = executor.Input().Count() / counter.bins;
  const auto workers = static_cast<unsigned int>(std::clamp<std::size_t>(pixelsPerBin / 2, 1, executor.Workers()));
  const std::size_t copies = pixelsPerBin >= std::size_t{ 64 } * workers ? 4 : 1;
  const std::size_t size = counter.bins + 1;

  std::vector<Counts> own(workers);
  own[0] = std::move(totals);
  own[0].resize(copies * size);
  const auto count = [&](const Chunk & chunk) {
    own[chunk.worker].resize(copies * size);
    counter.host(chunk, own[chunk.worker].data(), copies == 1 ? 0 : size);
  };
  executor.Run({ "count", count, nullptr, workers });

  for (unsigned int worker = 0; worker < workers; ++worker)
  {
    for (std::size_t first = worker == 0 ? size : 0; first < own[worker].size(); first += size)
    {
      Add(&own[worker][first], counter.bins, own[0].data());
    }
  }
  totals = std::move(own[0]);
  totals.resize(counter.bins);
}

/** With many bins, reading the counters back is a large part of the time, so they are no wider than they need be. */
template <typename TCount>
void
AddOnDevice(Executor & executor, const BinCounter & counter, Counts & totals)
{
  const auto accumulate = [&](const Chunk & chunk, void * counts) {
    executor.RunsKernels() ? counter.gpu(chunk, counts, sizeof(TCount) == 4)
                           : counter.host(chunk, static_cast<std::uint64_t *>(counts), 0);
  };
  const auto collect = [&](const void * fetched, std::size_t offset, std::size_t bytes) {
    const auto *      counts = static_cast<const TCount *>(fetched);
    const std::size_t first = offset / sizeof(TCount);
    const std::size_t size = bytes / sizeof(TCount);
    if (totals.size() == first)
    {
      totals.insert(totals.end(), counts, counts + size);
    }
    else
    {
      Add(counts, size, &totals[first]);
    }
  };
  const std::size_t counters = counter.bins + (executor.RunsKernels() ? 0 : 1); // The host's rule counts what it drops.
  totals.reserve(counters);
  totals.resize(totals.empty() ? 0 : counters);
  executor.Reduce("count", counters * sizeof(TCount), accumulate, collect);
  totals.resize(counter.bins);
}

} // namespace

void
AddCounts(Pixels & pixels, const BinCounter & counter, Counts & totals)
{
  Executor & executor = pixels.GetExecutor();
  CheckRule(executor, { counter.pixel }, counter.gpu != nullptr);
  if (executor.GetDevice() == Location::Host)
  {
    AddOnHost(executor, counter, totals);
  }
  else if (executor.RunsKernels() && executor.Input().Count() <= std::numeric_limits<std::uint32_t>::max())
  {
    AddOnDevice<std::uint32_t>(executor, counter, totals);
  }
  else
  {
    AddOnDevice<std::uint64_t>(executor, counter, totals);
  }
}

Counts
CountBins(const Pieces & pieces, const BinCounter & counter)
{
  CheckBins({ counter.bins }, "bins");
  Counts totals;
  pieces([&](Pixels & pixels) { AddCounts(pixels, counter, totals); });
  totals.resize(counter.bins);
  return totals;
}

} // namespace cudaintensity
