#include "cudaintensity/Reduce.h"

#include "passes/Binding.h"

namespace cudaintensity
{

std::vector<std::uint64_t>
Reduce(const Pieces & pieces, const Reduction & reduction)
{
  constexpr std::size_t mostWords = std::size_t{ 1 } << 32;
  if (reduction.words == 0 || reduction.groups == 0 || reduction.groups > mostWords / reduction.words)
  {
    throw InvalidArgument("a reduction needs from 1 to 2^32 words, over all its groups, but has " +
                          std::to_string(reduction.groups) + " groups of " + std::to_string(reduction.words));
  }
  std::vector<std::uint64_t> totals(reduction.groups * reduction.words);
  const auto                 collect = [&](const void * part, std::size_t offset, std::size_t bytes) {
    const std::size_t first = offset / sizeof(std::uint64_t);
    auto              word = static_cast<unsigned int>(first % reduction.words);
    for (std::size_t i = 0; i < bytes / sizeof(std::uint64_t); ++i, word = word + 1 < reduction.words ? word + 1 : 0)
    {
      Totals{ &totals[first + i - word] }.Merge(word, static_cast<const std::uint64_t *>(part)[i], reduction.raised);
    }
  };
  pieces([&](Pixels & pixels) {
    Executor &    executor = pixels.GetExecutor();
    const Binding binding(executor, reduction.signature, reduction.gpu != nullptr);
    const auto    accumulate = [&](const Chunk & chunk, void * words) {
      (executor.RunsKernels() ? reduction.gpu : reduction.host)(binding.Complete(chunk),
                                                                { static_cast<std::uint64_t *>(words) });
    };
    executor.Reduce("reduce", totals.size() * sizeof(std::uint64_t), accumulate, collect);
  });
  return totals;
}

} // namespace cudaintensity
