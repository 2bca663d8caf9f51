#ifndef cudaintensity_test_Operations_h
#define cudaintensity_test_Operations_h

#include "Comparisons.h"
#include "Executors.h"
#include "Reference.h"

/** \file
 * The core operations on Samples, on the executor under test. */

namespace cudaintensity::test
{

/** A copy of some Samples and their mask, bound to the executor under test. */
class Bound
{
public:
  explicit Bound(const Samples & samples, Place place = {}, const std::optional<Selection> & selection = {});

  Pixels &
  GetPixels()
  {
    return m_Pixels;
  }

  Pieces
  GetPieces()
  {
    return OnePiece(m_Pixels);
  }

private:
  Buffer                m_Buffer;
  std::optional<Buffer> m_Mask;
  Pixels                m_Pixels;
};

using MapOperation = std::function<void(Pixels &, const Output &)>;

/** What `operation` writes, with Keep::NonZero. */
Samples
Mapped(const MapOperation & operation, Pixels & pixels, PixelType type, Place place = {});

/** What `operation` writes, with the input and the output in the same kind of memory. */
Samples
Mapped(const MapOperation & operation, const Samples & samples, PixelType type, Place place = {});

MapOperation
Thresholding(const Interval & interval);

MapOperation
Labelling(const Steps & steps);

/** `bins` bins for each component, over its automatic range. */
EdgeRule
AutomaticEdges(std::size_t bins);

/** Expects the reference's counts from CountBins, wherever the pixels are. */
void
ExpectCounts(const Samples &                  samples,
             const std::vector<Edges> &       edges,
             const std::optional<Selection> & selection = {});

/** The right result of every operation on some scalar pixels, to hold against any number of layouts of them. */
class Answers
{
public:
  explicit Answers(const Samples & samples, const std::optional<Selection> & selection = {});

  /** Runs every operation on `view`, with outputs in `outputPlace`. */
  void
  Check(const View &                view,
        const std::optional<View> & mask,
        Place                       outputPlace,
        const Options &             options = TestedOptions()) const;

private:
  std::optional<Number> m_MaskValue;
  std::vector<Extrema>  m_Extrema;
  std::vector<Extrema>  m_FiniteExtrema;
  std::vector<Edges>    m_Edges;
  Counts                m_Counts;
  Interval              m_Interval;
  Steps                 m_Steps;
  Samples               m_Thresholded;
  Samples               m_Labels;
  Samples               m_Logs;
};

/** Names a case in a failure's message, for SCOPED_TRACE. */
template <typename... TParts>
std::string
Case(PixelType type, const TParts &... parts)
{
  testing::Message message;
  message << NameOf(type);
  ((message << ' ' << parts), ...);
  return message.GetString();
}

} // namespace cudaintensity::test

#endif
