#include "runtime/Layout.h"

#include <algorithm>
#include <cstring>

namespace cudaintensity
{
namespace
{

template <typename TSize>
void
CopyStrided(char * to, const char * from, std::ptrdiff_t stride, std::size_t count, TSize pixelBytes)
{
  for (std::size_t i = 0; i < count; ++i, to += pixelBytes, from += stride)
  {
    std::memcpy(to, from, pixelBytes);
  }
}

void
CopyRun(const View & view, char * to, const char * from, std::size_t count)
{
  const std::size_t    pixelBytes = view.PixelBytes();
  const std::ptrdiff_t stride = view.axes[0].stride;
  if (stride == static_cast<std::ptrdiff_t>(pixelBytes))
  {
    std::memcpy(to, from, count * pixelBytes);
  }
  else if (view.components == 1) // A constant size turns each memcpy into one move.
  {
    Dispatch(view.type, [&](auto zero) {
      CopyStrided(to, from, stride, count, std::integral_constant<std::size_t, sizeof(zero)>{});
    });
  }
  else
  {
    CopyStrided(to, from, stride, count, pixelBytes);
  }
}

} // namespace

View
Simplify(View view)
{
  std::vector<Axis> axes;
  for (const Axis & axis : view.axes)
  {
    if (!axes.empty() && axis.stride == axes.back().stride * static_cast<std::ptrdiff_t>(axes.back().size))
    {
      axes.back().size *= axis.size;
    }
    else if (axis.size != 1)
    {
      axes.push_back(axis);
    }
  }
  if (view.Count() <= 1)
  {
    axes = { { view.Count(), static_cast<std::ptrdiff_t>(view.PixelBytes()) } };
  }
  view.axes = std::move(axes);
  return view;
}

View
AsScalars(View view)
{
  view.axes.insert(view.axes.begin(), { view.components, static_cast<std::ptrdiff_t>(SizeOf(view.type)) });
  view.components = 1;
  return view;
}

bool
IsDense(const View & view)
{
  return view.axes.size() == 1 && view.axes[0].stride == static_cast<std::ptrdiff_t>(view.PixelBytes()) &&
         reinterpret_cast<std::uintptr_t>(view.data) % SizeOf(view.type) == 0;
}

void
GatherOnHost(const View & view, std::size_t first, std::size_t count, void * to)
{
  const Axis        along = view.axes[0];
  const std::size_t pixelBytes = view.PixelBytes();
  for (std::size_t done = 0; done < count;)
  {
    const std::size_t column = (first + done) % along.size;
    const std::size_t run = std::min(count - done, along.size - column);
    const char *      row =
      static_cast<const char *>(view.data) + RowOffset(view.axes.data(), view.axes.size(), (first + done) / along.size);
    CopyRun(
      view, static_cast<char *>(to) + done * pixelBytes, row + static_cast<std::ptrdiff_t>(column) * along.stride, run);
    done += run;
  }
}

} // namespace cudaintensity
