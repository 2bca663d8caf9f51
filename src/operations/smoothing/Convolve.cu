#include "cudaintensity/Smoothing.h"
#include "operations/smoothing/Lines.cuh"
#include "passes/Slabs.h"

#include <numeric>

namespace cudaintensity
{

namespace
{

/** The weighted sums along one axis. Each is taken in double, from the first weight to the last. */
struct Sums
{
  AnyInput input;
  Strides  from;
  /** Along the axis: the input's pixels before the first result, all of them, and the results. */
  unsigned int   axis;
  std::ptrdiff_t before;
  std::ptrdiff_t size;
  std::ptrdiff_t results;
  const double * weights;
  std::ptrdiff_t radius;
  AnyOutput      output;
  Strides        to;
};

/** For the host, whose vectors take adjacent pixels of a row, along whichever axis they sum. */
struct SumRows : Sums
{
  Parts parts;

  /** `place` is that of `pixels[0]` along the axis. */
  template <typename T, typename TCount>
  CUDAINTENSITY_RULE void
  Sum(const T * pixels, std::ptrdiff_t place, TCount count, double (&sums)[ItemWidth]) const
  {
    constexpr std::ptrdiff_t width = ItemWidth;
    const std::ptrdiff_t     stride = from.along[axis];
    const bool               inside = place >= radius && place + (axis == 0 ? width : 1) + radius <= size;
    if (inside || axis != 0)
    {
      for (std::ptrdiff_t tap = -radius; tap <= radius; ++tap)
      {
        const T * const row = pixels + (inside ? tap : Within(place + tap, size) - place) * stride;
        const double    weight = weights[radius + tap];
        AddToFirst<width>(count, [&](std::size_t i) { sums[i] += weight * static_cast<double>(row[i]); });
      }
      return;
    }
    // At a row's end each column stops at another weight. So this sums from a copy, which goes on past the end.
    for (std::ptrdiff_t first = -radius; first <= radius; first += width)
    {
      const std::ptrdiff_t taps = radius + 1 - first < width ? radius + 1 - first : width;
      double               copy[2 * width];
      for (std::ptrdiff_t i = 0; i + 1 < taps + width; ++i)
      {
        copy[i] = static_cast<double>(pixels[Within(place + first + i, size) - place]);
      }
      for (std::ptrdiff_t tap = 0; tap < taps; ++tap)
      {
        const double weight = weights[radius + first + tap];
        AddToFirst<width>(width, [&](std::size_t i) { sums[i] += weight * copy[tap + i]; });
      }
    }
  }

  CUDAINTENSITY_RULE void
  Run(unsigned int item, Columns<ItemWidth>) const
  {
    const Index          start = parts.StartOf(item);
    const unsigned int   length = parts.SizeAt(start);
    const std::ptrdiff_t read = from.At(start);
    const std::ptrdiff_t written = to.At(start);
    const std::ptrdiff_t place = before + start[axis];
    for (unsigned int x = 0; x < length; x += ItemWidth)
    {
      double sums[ItemWidth];
      input.With([&](const auto * pixels) {
        WithCount<ItemWidth>(length - x, [&](auto count) {
          double own[ItemWidth]{}; // The compiler keeps these in registers, as it would not `sums`.
          Sum(pixels + read + x, place + (axis == 0 ? x : 0), count, own);
          ForFirst<ItemWidth>(ItemWidth, [&](std::size_t i) { sums[i] = own[i]; });
        });
      });
      output.With([&](const auto & store) {
        ForFirst<ItemWidth>(length - x, [&](std::size_t i) { store(written + x + i, sums[i]); });
      });
    }
  }
};

void
Sum(const HostLoops & loops, const Index & size, const Sums & sums)
{
  const Parts parts(size, 512);
  loops.Each(parts.Count(), Box{ {}, size }.Count() * (2 * sums.radius + 1), SumRows{ sums, parts });
}

#ifdef __CUDACC__
/** For a GPU, where loading a pixel and converting it cost more than a product. So a thread takes a block of results
 * along its line, and slides the weights over a window of pixels in its registers. */
struct SumLines : Sums
{
  LineParts parts;
  /** The results of each line that an item has, unless the line ends sooner. */
  int length;

  __device__ void
  Run(unsigned int item, Columns<1> columns) const
  {
    const std::ptrdiff_t place = parts.PlaceOf(item);
    const Lines<1>       pixels = parts.LinesOf(item, columns, from);
    const Lines<1>       written = parts.LinesOf(item, columns, to);
    const auto           taps = static_cast<int>(2 * radius + 1);
    double               window[2 * LineBlock][1]{};
#  pragma unroll 1
    for (int done = 0; done < length && place + done < results; done += LineBlock)
    {
      double sums[LineBlock][1]{};
      // A first turn only loads. With few weights, the last block has left those pixels in the window.
#  pragma unroll 1
      for (int first = done > 0 && taps <= LineBlock ? 0 : -LineBlock; first < taps; first += LineBlock)
      {
        ForFirst<LineBlock>(LineBlock, [&](int k) { window[k][0] = window[LineBlock + k][0]; });
        pixels.Load(
          input, done + first + LineBlock - radius, -before - place, size - 1 - before - place, window + LineBlock);
        ForFirst<LineBlock>(first < 0 ? 0 : taps - first, [&](int tap) {
          const double weight = weights[first + tap];
          ForFirst<LineBlock>(LineBlock, [&](int k) { sums[k][0] += weight * window[tap + k][0]; });
        });
      }
      written.Store(output, done, results - place, sums);
    }
  }
};

void
Sum(const GpuLoops & loops, const Index & size, Sums sums)
{
  // With few weights, longer items load less. But a small image needs all the threads that it can get.
  const int       length = (2 * sums.radius < LineBlock && Box{ {}, size }.Count() >> 24 > 0 ? 4 : 1) * LineBlock;
  const LineParts parts(size, sums.axis, length);
  sums.from = parts.Arrange(sums.from);
  sums.to = parts.Arrange(sums.to);
  loops.Each(parts.Count(), 0, SumLines{ sums, parts, length });
}
#endif

template <typename TLoops>
void
ConvolveTile(TLoops & loops, const Tile & tile, PixelType inputType, const Weights & weights, PixelType type)
{
  std::vector<unsigned int> axes;
  std::vector<double>       all;
  for (auto axis = static_cast<unsigned int>(weights.size()); axis-- > 0;)
  {
    axes.insert(axes.end(), weights[axis].empty() ? 0 : 1, axis);
    all.insert(all.end(), weights[axis].begin(), weights[axis].end());
  }
  // A step's results cover the slab, and its halo along the axes that are still to come.
  const auto boxOf = [&](const Box & slab, unsigned int axis) {
    Index radius = RadiusOf(weights);
    std::fill(radius.along + axis, radius.along + BoxAxes, 0);
    return WithHalo(slab, radius, tile.held);
  };
  const std::vector<Box> slabs = SlabsForSteps(tile.work, TLoops::OnGpu);
  const std::size_t      most =
    std::accumulate(slabs.begin(), slabs.end(), std::size_t{}, [&](std::size_t count, const Box & slab) {
      return std::max(count, boxOf(slab, axes[0]).Count());
    });
  void * between[2]{};
  std::generate_n(between, std::min<std::size_t>(axes.size() - 1, 2), [&] {
    return loops.template Take<std::byte>(most * SizeOf(type));
  });
  const double * const shared = Share(loops, all);

  for (std::size_t number = 0; number < slabs.size(); ++number)
  {
    AnyInput       input{ tile.inputs[0], inputType };
    Box            held = tile.held;
    const double * own = shared;
    for (std::size_t step = 0; step < axes.size(); ++step)
    {
      const unsigned int axis = axes[step];
      const bool         last = step + 1 == axes.size();
      const Box          box = boxOf(slabs[number], axis);
      const AnyOutput    output{ last ? tile.output : between[step % 2], type };
      Sum(loops,
          box.size,
          { input,
            StridesOf(box, held),
            axis,
            box.start[axis] - held.start[axis],
            held.size[axis],
            box.size[axis],
            own,
            RadiusOf(weights)[axis],
            output,
            StridesOf(box, last ? tile.room : box) });
      input = { output.data, type };
      held = box;
      own += weights[axis].size();
    }
    tile.progress(static_cast<double>(number + 1) / static_cast<double>(slabs.size()));
  }
}

} // namespace

Weights
GaussianWeights(const std::vector<double> & sigma, const std::vector<double> & spacing)
{
  Weights weights(sigma.size());
  for (std::size_t axis = 0; axis < sigma.size(); ++axis)
  {
    if (!(sigma[axis] >= 0 && std::isfinite(sigma[axis])))
    {
      throw InvalidArgument("a sigma must be finite and not negative, but one is " + ToString(sigma[axis]));
    }
    if (!(spacing.at(axis) > 0 && std::isfinite(spacing[axis])))
    {
      throw InvalidArgument("a spacing must be finite and positive, but one is " + ToString(spacing[axis]));
    }
    const double pixels = sigma[axis] / spacing[axis];
    if (!(8 * pixels + 2 < MaximumWindow))
    {
      throw InvalidArgument("a sigma of " + ToString(pixels) + " pixels is above the limit of 2^21");
    }
    std::vector<double> & own = weights[axis];
    const int             radius = static_cast<int>(std::floor(4 * pixels + 0.5));
    for (int x = -radius; x <= radius && radius > 0; ++x)
    {
      own.push_back(std::exp(-0.5 / (pixels * pixels) * x * x));
    }
    const double total = std::accumulate(own.begin(), own.end(), 0.0);
    std::for_each(own.begin(), own.end(), [total](double & weight) { weight /= total; });
  }
  return weights;
}

void
Convolve(Pixels & pixels, const Weights & weights, const Output & output, const std::optional<Box> & inner)
{
  const auto isBad = [](const std::vector<double> & own) {
    return (!own.empty() && own.size() % 2 == 0) || own.size() > MaximumWindow;
  };
  if (weights.size() > BoxAxes || std::any_of(weights.begin(), weights.end(), isBad))
  {
    throw InvalidArgument("there must be weights for up to 4 axes, and for each an odd number, of up to 2^24");
  }
  const bool      copies = std::all_of(weights.begin(), weights.end(), [](const auto & own) { return own.empty(); });
  const Weights & used = copies ? Weights{ { 1.0 } } : weights;
  const PixelType type = pixels.GetView().type;
  const auto      run = [&](auto & loops, const Tile & tile) { ConvolveTile(loops, tile, type, used, output.type); };
  Apply(pixels, Stencil{ MakeLoopRule(type, output.type, run), RadiusOf(used), true }, output, inner);
}

} // namespace cudaintensity
