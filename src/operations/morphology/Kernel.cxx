#include "operations/morphology/Kernel.h"

#include <algorithm>
#include <tuple>

namespace cudaintensity
{

namespace
{

/** The kernel's elements, about a centre of 0. */
Box
BoxAround(const Index & radius)
{
  Box    box;
  double count = 1;
  for (unsigned int axis = 0; axis < BoxAxes; ++axis)
  {
    if (radius[axis] < 0)
    {
      throw InvalidArgument("a radius cannot be negative, but one is " + std::to_string(radius[axis]));
    }
    if (count *= 2 * static_cast<double>(radius[axis]) + 1; count > MaximumKernelSize)
    {
      throw InvalidArgument("the radius is too large: a kernel's box may have up to 2^27 elements");
    }
    box.start[axis] = -radius[axis];
    box.size[axis] = 2 * radius[axis] + 1;
  }
  return box;
}

} // namespace

FlatKernel
Ball(const Index & radius)
{
  const Box  box = BoxAround(radius);
  FlatKernel ball{ radius, {} };
  const auto squared = [&radius](unsigned int axis, std::ptrdiff_t distance) {
    const double scaled = static_cast<double>(distance) / (static_cast<double>(radius[axis]) + 0.5);
    return scaled * scaled;
  };
  for (std::size_t first = 0; first < box.Count(); first += box.size[0])
  {
    const Index  row = box.IndexAt(first);
    const double others = squared(1, row[1]) + squared(2, row[2]) + squared(3, row[3]);
    for (std::ptrdiff_t x = -radius[0]; x <= radius[0]; ++x)
    {
      ball.active.push_back(squared(0, x) + others <= 1);
    }
  }
  return ball;
}

std::vector<KernelRun>
RunsOf(const FlatKernel & kernel)
{
  const Box box = BoxAround(kernel.radius);
  if (kernel.active.size() != box.Count())
  {
    throw InvalidArgument("the kernel has " + std::to_string(kernel.active.size()) +
                          " elements, but its radius asks for " + std::to_string(box.Count()));
  }
  std::vector<KernelRun> runs;
  for (std::size_t first = 0; first < box.Count(); first += box.size[0])
  {
    for (std::size_t i = first; i < first + box.size[0]; ++i)
    {
      if (kernel.active[i] && (i == first || !kernel.active[i - 1]))
      {
        runs.push_back({ box.IndexAt(i), 0 });
      }
      if (kernel.active[i])
      {
        ++runs.back().length;
      }
    }
  }
  return runs;
}

std::vector<KernelRun>
Shrink(std::vector<KernelRun> runs, const Index & size)
{
  for (KernelRun & run : runs)
  {
    const std::ptrdiff_t last = std::clamp(run.start[0] + run.length - 1, -size[0], size[0]);
    for (unsigned int axis = 0; axis < BoxAxes; ++axis)
    {
      run.start[axis] = std::clamp(run.start[axis], -size[axis], size[axis]);
    }
    run.length = last + 1 - run.start[0];
  }
  const auto key = [](const KernelRun & run) {
    return std::tuple(run.start[3], run.start[2], run.start[1], run.start[0], run.length);
  };
  std::sort(runs.begin(), runs.end(), [&](const KernelRun & a, const KernelRun & b) { return key(a) < key(b); });
  runs.erase(
    std::unique(runs.begin(), runs.end(), [&](const KernelRun & a, const KernelRun & b) { return key(a) == key(b); }),
    runs.end());
  return runs;
}

} // namespace cudaintensity
