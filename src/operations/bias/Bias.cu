#include "cudaintensity/Maps.h"
#include "operations/bias/Convergence.cuh"
#include "operations/bias/Product.cuh"
#include "operations/bias/Sweeps.cuh"
#include "passes/Binding.h"

#include <numeric>
#include <utility>

/** \file
 * N4's loop. An iteration sharpens the histogram of the corrected logarithms, fits a B-spline to what that would change
 * in each pixel, and adds the spline to the field's logarithm. */

namespace cudaintensity
{
namespace bias
{
namespace
{

/** One call of CorrectBias. */
struct Job
{
  const BiasSettings &                              settings;
  Plan                                              plan;
  Pixels &                                          pixels;
  PixelType                                         resultType;
  const std::optional<Output> &                     field;
  const std::function<void(const BiasEstimate &)> & observer;
};

/** The arrays in the scratch memory. */
class Scratch
{
public:
  /** With no memory, it only finds `bytes`. */
  Scratch(const Plan & plan, const BiasSettings & settings, void * memory = nullptr)
    : m_Memory(static_cast<char *>(memory))
  {
    const std::size_t points = plan.levels.back().shape.Count();
    const std::size_t runs = PartsOf(PartsOf(plan.image.Count(), RunLength), ItemWidth) * ItemWidth;
    words = PartsOf(plan.image.inner, ItemWidth) * plan.image.along * plan.image.outer;
    Take(logs, plan.image.Count());
    Take(fitted, words);
    Take(ranks, words);
    Take(lattice, 2 * points);
    Take(pointWeights, points);
    Take(planes, 2 * plan.mostResults);
    Take(between[0], 2 * plan.mostResults);
    Take(between[1], 2 * plan.mostResults);
    Take(sums, std::max(plan.mostSums, runs * RunLength));
    Take(excesses, settings.bins);
    Take(totals, SummariesWord(settings) + 2 * runs);
    Take(states, runs);
  }

  /** The totals are a Span, the histogram's counters, and from this word on a Summary of each run. */
  static std::size_t
  SummariesWord(const BiasSettings & settings)
  {
    return PartsOf(settings.bins + 2, 2) * 2;
  }

  std::size_t     bytes = 0;
  std::size_t     words = 0;
  float *         logs = nullptr;
  std::uint32_t * fitted = nullptr;
  std::uint32_t * ranks = nullptr;
  /** The control points, and then their last moves. */
  float * lattice = nullptr;
  float * pointWeights = nullptr;
  float * planes = nullptr;
  /** For the steps of a route to take turns with. */
  float * between[2]{};
  /** The sums of the bands. Between fits, it holds the Ratios. */
  float *  sums = nullptr;
  Excess * excesses = nullptr;
  /** All that the host reads in each iteration, so that one copy brings it. */
  std::uint64_t * totals = nullptr;
  Running *       states = nullptr;

private:
  template <typename T>
  void
  Take(T *& array, std::size_t count)
  {
    array = m_Memory != nullptr ? reinterpret_cast<T *>(m_Memory + bytes) : nullptr;
    bytes += PartsOf((count + ItemWidth) * sizeof(T), 256) * 256; // Loops may read an item past the end.
  }

  char * m_Memory;
};

template <typename TLoops>
class Corrector
{
public:
  Corrector(const Job & job, const Tile & tile)
    : m_Job(job)
    , m_Settings(job.settings)
    , m_Plan(job.plan)
    , m_Tile(tile)
    , m_Tables(tile.table.entries)
    , m_Confidence(static_cast<const float *>(tile.inputs[1]))
    , m_Loops(tile)
    , m_Scratch(job.plan, job.settings, tile.scratch)
    , m_Sharpener(job.settings)
  {}

  BiasEstimate
  Run()
  {
    const PixelType type = m_Job.pixels.GetView().type;
    m_Estimate.execution = m_Tile.location.OnDevice() ? Execution::Gpu : Execution::Host;
    m_Level = &m_Plan.levels.front();
    Sweep(TakeLogs{ m_Tile.inputs[0], type, m_Tile.mask, m_Confidence, m_Settings.fitsNonPositive });
    Rank();
    m_Loops.Fill(m_Scratch.lattice, m_Level->shape.Count());
    for (const Level & level : m_Plan.levels)
    {
      m_Level = &level;
      RunLevel();
    }
    float * const field = m_Job.field ? m_Scratch.logs : nullptr;
    Sweep(Divide{ m_Tile.inputs[0], type, m_Tile.output, m_Job.resultType, field });
    ReadLattice();
    if (m_Job.field)
    {
      Transfer(DenseView(field, PixelType::Float32, m_Plan.image.Count(), 1, m_Tile.location),
               *m_Job.field,
               m_Options.workUnits);
    }
    return std::move(m_Estimate);
  }

private:
  void
  RunLevel()
  {
    const std::size_t number = m_Estimate.iterations.size();
    unsigned int &    done = m_Estimate.iterations.emplace_back();
    m_Estimate.measure = BiasEstimate{}.measure;
    if (!m_Level->refine.empty()) // A step cannot write what it reads, so the result is moved back afterwards.
    {
      Follow(m_Level->refine, m_Scratch.lattice, Keep{ m_Scratch.planes });
      m_Loops.Write(m_Scratch.lattice, Fetch(m_Scratch.planes, m_Level->shape.Count()));
    }
    Survey(false);
    Fit(m_Level->weigh, nullptr, Keep{ m_Scratch.pointWeights });

    const auto converged = [this] {
      return m_Settings.threshold > 0 && m_Estimate.measure <= static_cast<float>(m_Settings.threshold);
    };
    while (done < m_Settings.iterations[number] && (done == 0 || !converged()))
    {
      m_Loops.Write(m_Scratch.excesses, m_Sharpener.Sharpen(&m_Totals[1], BitCast<Span>(m_Totals[0]).Range()));
      Fit(m_Level->pull,
          m_Scratch.excesses,
          Move{ m_Scratch.lattice, m_Scratch.lattice + m_Level->shape.Count(), m_Scratch.pointWeights });
      ++done;
      Survey(m_Settings.threshold > 0 || m_Job.observer || done == m_Settings.iterations[number]);
      if (m_Job.observer)
      {
        ReadLattice();
        m_Job.observer(m_Estimate);
      }
      ReportProgress();
    }
  }

  /** Numbers the fitted pixels in the image's order. */
  void
  Rank()
  {
    const Extents              image = m_Plan.image;
    const std::size_t          strips = PartsOf(image.inner, ItemWidth);
    std::vector<std::uint32_t> ranks = Fetch(m_Scratch.fitted, m_Scratch.words);
    detail::Vectorized([&] {
      std::uint32_t count = 0;
      for (std::size_t line = 0; line < std::size_t{ image.outer } * image.along; ++line)
      {
        const std::size_t first = line / image.along * strips * image.along + line % image.along;
        for (std::size_t strip = 0; strip < strips; ++strip)
        {
          count += CountOnes(std::exchange(ranks[first + strip * image.along], count));
        }
      }
      m_Estimate.fitted = count;
    });
    if (m_Estimate.fitted == 0)
    {
      const std::string cause = m_Tile.mask.bytes == nullptr ? "the image has no positive, finite pixel"
                                : m_Tile.mask.equal          ? "the mask has no positive, finite pixel under its label"
                                                             : "the mask is empty, or has no positive, finite pixel";
      throw NothingToFit(cause + (m_Confidence != nullptr ? " of positive confidence" : "") +
                         " to fit a bias field to");
    }
    m_Loops.Write(m_Scratch.ranks, ranks);
  }

  /** Evaluates the field, and brings the histogram of the corrected pixels to the host. If asked, it also measures the
   * field's last change. */
  void
  Survey(bool measures)
  {
    const std::size_t summariesWord = Scratch::SummariesWord(m_Settings);
    const Ratios      ratios{ m_Scratch.sums, static_cast<std::uint32_t>(m_Estimate.fitted) };
    Follow(m_Level->evaluate.steps, m_Scratch.lattice, Keep{ m_Scratch.planes }, measures ? 2 : 1);
    m_Loops.Fill(m_Scratch.totals, summariesWord);
    Sweep(FindSpan{ SpanIn(m_Scratch.totals) });
    WithBody(CountLogs{ SpanIn(m_Scratch.totals), m_Settings.bins }, [this](std::size_t patches, const auto & body) {
      m_Loops.Count(patches, m_Plan.image.Count(), m_Scratch.totals + 1, m_Settings.bins + 1, body);
    });
    if (measures)
    {
      Sweep(ListRatios{
        m_Scratch.planes + m_Level->evaluate.steps.back().result.Count(), m_Scratch.ranks, m_Scratch.sums });
      m_Loops.Each(PartsOf(ratios.Runs(), ItemWidth),
                   ratios.count,
                   Summarize{ ratios, reinterpret_cast<Summary *>(m_Scratch.totals + summariesWord) });
    }
    m_Totals = Fetch(m_Scratch.totals, summariesWord + (measures ? 2 * ratios.Runs() : 0));
    if (measures)
    {
      std::vector<Summary> summaries(ratios.Runs());
      std::memcpy(summaries.data(), &m_Totals[summariesWord], summaries.size() * sizeof(Summary));
      m_Estimate.measure = Measure(m_Loops, ratios, summaries, m_Scratch.states);
    }
  }

  /** Sums over each control point's pixels, as SumColumns says, and gives the totals to `store`. */
  template <typename TStore>
  void
  Fit(const Route & route, const Excess * excesses, const TStore & store)
  {
    Sweep(SumColumns{
      SpanIn(m_Scratch.totals), m_Settings.bins, excesses, m_Confidence, route.weights.In(m_Tables), m_Scratch.sums });
    Follow(route.steps, m_Scratch.sums, store);
  }

  /** Takes each step in turn, for `arrays` adjacent arrays at once. */
  template <typename TStore>
  void
  Follow(const std::vector<Step> & steps, const float * input, const TStore & store, unsigned int arrays = 1)
  {
    const auto take = [&](const Step & step, auto to) {
      const Extents               result{ step.result.outer * arrays, step.result.along, step.result.inner };
      const Product<decltype(to)> product{ result, step.inputs, step.starts.In(m_Tables), step.terms.In(m_Tables),
                                           input,  to };
      m_Loops.Each(product.Items(), step.termCount * result.outer * PartsOf(result.inner, 8), product);
    };
    for (std::size_t i = 0; i + 1 < steps.size(); ++i)
    {
      take(steps[i], Keep{ m_Scratch.between[i % 2] });
      input = m_Scratch.between[i % 2];
    }
    take(steps.back(), store);
  }

  /** Calls `use(patches, body)`, with the loop body of a sweep. */
  template <typename TSweep, typename TUse>
  void
  WithBody(const TSweep & sweep, const TUse & use) const
  {
    const Grid grid{ m_Plan.image,
                     static_cast<std::uint32_t>(PartsOf(m_Plan.image.inner, ItemWidth)),
                     m_Level->bandCount,
                     m_Level->bands.In(m_Tables),
                     static_cast<std::uint32_t>(m_Level->shape.size[m_Plan.sweptAxis]),
                     m_Plan.points,
                     m_Level->evaluate.weights.In(m_Tables),
                     m_Scratch.planes,
                     m_Scratch.logs,
                     m_Scratch.fitted };
    m_Plan.taps == 4 ? use(grid.Patches(), OverPatches<4, TSweep>{ grid, sweep })
                     : use(grid.Patches(), OverPatches<MaximumSplineOrder + 1, TSweep>{ grid, sweep });
  }

  template <typename TSweep>
  void
  Sweep(const TSweep & sweep) const
  {
    WithBody(sweep,
             [this](std::size_t patches, const auto & body) { m_Loops.Each(patches, m_Plan.image.Count(), body); });
  }

  template <typename T>
  std::vector<T>
  Fetch(const T * values, std::size_t count)
  {
    const T * read = m_Loops.Read(values, count);
    return { read, read + count };
  }

  static Span *
  SpanIn(std::uint64_t * totals)
  {
    return reinterpret_cast<Span *>(totals);
  }

  void
  ReadLattice()
  {
    m_Estimate.shape = m_Level->shape;
    m_Estimate.lattice = Fetch(m_Scratch.lattice, m_Level->shape.Count());
  }

  /** A level that has ended early counts as all of its iterations. */
  void
  ReportProgress() const
  {
    if (m_Options.progress)
    {
      const auto level = m_Settings.iterations.begin() + static_cast<std::ptrdiff_t>(m_Estimate.iterations.size()) - 1;
      const double before = std::accumulate(m_Settings.iterations.begin(), level, 0.0);
      m_Options.progress((before + m_Estimate.iterations.back()) /
                         std::accumulate(level, m_Settings.iterations.end(), before + 1));
    }
  }

  const Job &          m_Job;
  const BiasSettings & m_Settings;
  const Plan &         m_Plan;
  const Options &      m_Options = m_Job.pixels.GetOptions();
  const Tile &         m_Tile;
  const std::byte *    m_Tables;
  const float *        m_Confidence;
  TLoops               m_Loops;
  const Scratch        m_Scratch;
  Sharpener            m_Sharpener;

  const Level * m_Level = nullptr;
  /** The host's copy of Scratch::totals. */
  std::vector<std::uint64_t> m_Totals{};
  BiasEstimate               m_Estimate{};
};

} // namespace
} // namespace bias

std::size_t
MemoryToCorrect(const View & image, const BiasSettings & settings)
{
  const bias::Plan plan(image, settings);
  return bias::Scratch(plan, settings).bytes + plan.tables.capacity();
}

BiasEstimate
CorrectBias(Pixels &                                          pixels,
            const BiasSettings &                              settings,
            const Output &                                    output,
            const std::optional<Output> &                     field,
            const std::function<void(const BiasEstimate &)> & observer)
{
  const View & image = pixels.GetView();
  if (field)
  {
    CheckResult(FormatOf<float>(), *field);
  }
  const bias::Job job{ settings, { image, settings }, pixels, output.type, field, observer };

  WholeImage whole{ {}, bias::Scratch(job.plan, settings).bytes };
  whole.rule.signature.inputs = { { SizeOf(image.type), image.type }, FormatOf<float>() };
  whole.rule.signature.inputs.resize(std::min<std::size_t>(pixels.GetExecutor().GetOperands().inputs.size(), 2));
  whole.rule.signature.table = { std::shared_ptr<void>(), job.plan.tables.data() };
  whole.rule.signature.tableBytes = job.plan.tables.size();
  whole.rule.result = { SizeOf(output.type), output.type };

  BiasEstimate estimate;
  whole.rule.host = [&](const Tile & tile) { estimate = bias::Corrector<HostLoops>(job, tile).Run(); };
#ifdef __CUDACC__
  whole.rule.gpu = [&](const Tile & tile) { estimate = bias::Corrector<GpuLoops>(job, tile).Run(); };
#endif
  Apply(pixels, whole, output);
  return estimate;
}

} // namespace cudaintensity
