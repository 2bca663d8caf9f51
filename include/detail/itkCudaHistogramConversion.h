#ifndef itkCudaHistogramConversion_h
#define itkCudaHistogramConversion_h

#include "cudaintensity/Histogram.h"
#include "itkHistogram.h"

namespace itk::CudaDetail
{

using ItkHistogram = Statistics::Histogram<double>;

/** Gives ITK's histogram the edges and counts of ours. */
inline void
Fill(ItkHistogram & to, const cudaintensity::Histogram & from)
{
  const auto             components = static_cast<unsigned int>(from.edges.size());
  ItkHistogram::SizeType size(components);
  for (unsigned int c = 0; c < components; ++c)
  {
    size[c] = from.edges[c].Bins();
  }
  to.SetClipBinsAtEnds(true);
  to.SetMeasurementVectorSize(components);
  to.Initialize(size);
  for (unsigned int c = 0; c < components; ++c)
  {
    const std::vector<double> & edges = from.edges[c].values;
    for (std::size_t bin = 0; bin < size[c]; ++bin)
    {
      to.SetBinMin(c, bin, edges[bin]);
      to.SetBinMax(c, bin, edges[bin + 1]);
    }
  }
  for (std::size_t bin = 0; bin < from.counts.size(); ++bin)
  {
    if (from.counts[bin] != 0)
    {
      to.SetFrequency(bin, from.counts[bin]);
    }
  }
}

inline ItkHistogram::Pointer
ToItk(const cudaintensity::Histogram & histogram)
{
  auto converted = ItkHistogram::New();
  Fill(*converted, histogram);
  return converted;
}

} // namespace itk::CudaDetail

#endif
