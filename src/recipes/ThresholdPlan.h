#ifndef cudaintensity_recipes_ThresholdPlan_h
#define cudaintensity_recipes_ThresholdPlan_h

#include "recipes/Outliers.h"
#include "recipes/Request.h"

namespace cudaintensity::recipes
{

/** What one pass of a ThresholdPlan found in some of the pixels. */
struct Measurement
{
  /** Of all finite pixels, from the first pass over pixels wider than 16 bits. */
  Extrema extrema{};
  /** Of those that still count. */
  Survey survey{};
  /** From a pass that counts. */
  Counts counts{};

  /** Takes in what the same pass found in other pixels. */
  void
  Merge(const Measurement & other);
};

/** What a method made of an image. */
struct Choice
{
  /** A value of the pixel type; or with `classes`, one fewer than that. With `bins`, those are ITK's doubles. */
  std::vector<Number> thresholds{};
  /** The pixels that had no part in the choice, because they were far from the rest. */
  std::uint64_t outliers = 0;
};

/** The steps from scalar pixels to their threshold, in order: the one place that knows them.
 *
 * Until the plan is Done, Measure makes the next pass and Take accepts its result. Parts of an image may be measured
 * apart, by copies of the plan, and merged: that is how Dask runs it. It needs PassesForHistogram passes; and for
 * pixels wider than 16 bits, two more each time that far outliers have left the other pixels in too few cells. */
class ThresholdPlan
{
public:
  /** Throws if the request is bad. */
  ThresholdPlan(PixelType type, Request request);

  /** True once no more passes are needed. */
  [[nodiscard]] bool
  Done() const
  {
    return m_Done;
  }

  /** Whether the next pass counts pixels. If not, it surveys them, which costs less than uploading them. */
  [[nodiscard]] bool
  CountsNext() const
  {
    return CountsValues() || !m_Edges.empty();
  }

  /** Makes the next pass. */
  [[nodiscard]] Measurement
  Measure(const Pieces & pieces) const;

  /** Takes that pass's result for the whole image. */
  void
  Take(const Measurement & measurement);

  /** Makes all the passes. */
  void
  Run(const Pieces & pieces);

  /** Of the finite pixels that the mask selects. This and all below need the plan to be Done. */
  [[nodiscard]] const Extrema &
  GetExtrema() const
  {
    return m_Extrema;
  }

  /** The number of pixels that count: those that are finite, in the mask and in the range, outliers included. */
  [[nodiscard]] std::uint64_t
  Counted() const
  {
    return m_Counted;
  }

  /** The least and the greatest finite value that would count. */
  [[nodiscard]] Range
  CountedRange() const;

  /** By the request's method, or by `method`. Throws if no pixel counts, or if the method finds no threshold. */
  [[nodiscard]] Choice
  Choose(std::optional<Method> method = {}, const Interrupt & interrupt = {}) const;

  /** For one item of a batch: as Choose, but an item with nothing in it has no thresholds, and is no error. That is one
   * in which no pixel counts, or in which the method finds just one mode or nearly one value. */
  [[nodiscard]] Choice
  ChooseIfAny(std::optional<Method> method = {}, const Interrupt & interrupt = {}) const;

  /** Otsu's measure of how well the pixels fall into two classes, outliers aside. Some pixel must count. */
  [[nodiscard]] double
  Separability() const;

  /** A histogram for a picture. It leaves out outliers that would cost it resolution. */
  [[nodiscard]] Histogram
  GetHistogram() const;

private:
  /** Whether one pass counts every value of the type. */
  [[nodiscard]] bool
  CountsValues() const;

  /** ITK's edges, for a request with bins. */
  [[nodiscard]] Edges
  ItkEdges(const Extrema & extrema) const;

  void
  TakeSurvey(const Measurement & measurement);

  void
  TakeHistogram(Histogram histogram);

  void
  TakeTally(Tally tally);

  /** All pixels that count, if some are far from the rest and yet each value has a cell. Otherwise null. */
  [[nodiscard]] const Tally *
  ExactWithOutliers() const;

  /** Whether Otsu's threshold of those pixels, which is scikit-image's, stands. */
  [[nodiscard]] bool
  KeepsOtsuWithOutliers(Number threshold) const;

  [[nodiscard]] Choice
  ChooseByDefault(Method method, const Interrupt & interrupt) const;

  PixelType m_Type;
  Request   m_Request;
  bool      m_Done = false;
  bool      m_First = true;

  Extrema       m_Extrema{};
  std::uint64_t m_Counted = 0;
  /** The values that still count. Once surveyed, their extrema. */
  Extrema m_Window;
  /** The edges of the one component, if the next pass counts into bins. */
  std::vector<Edges> m_Edges{};

  /** With bins, the result. */
  Histogram m_Histogram{};
  /** Without, the result, and the work towards it. */
  Verdict  m_Verdict{};
  Outliers m_Outliers{};
};

} // namespace cudaintensity::recipes

#endif
