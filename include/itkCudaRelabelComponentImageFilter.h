#ifndef itkCudaRelabelComponentImageFilter_h
#define itkCudaRelabelComponentImageFilter_h

#include "cudaintensity/Labels.h"
#include "itkCudaTwoStepFilter.h"
#include "itkRelabelComponentImageFilter.h"

#include <cstring>

namespace itk
{

/** \class CudaRelabelComponentImageFilter
 * \brief Numbers the labels of an integer image from 1, largest first, and drops the small ones.
 *
 * Of equal ones the lower label comes first. It throws if the new labels do not fit the output's type.
 * \sa RelabelComponentImageFilter
 * \ingroup CudaIntensity */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CudaRelabelComponentImageFilter
  : public CudaTwoStepFilter<CudaRelabelComponentImageFilter<TInputImage, TOutputImage>,
                             RelabelComponentImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCudaFilterMacro(CudaRelabelComponentImageFilter);

protected:
  CudaRelabelComponentImageFilter() = default;

  /** Counts the labels, and then maps them. */
  void
  GenerateData() override
  {
    this->RunOrLeaveToTwin(
      [this] {
        this->Run({ 1,
                    [this](const cudaintensity::Pieces & pieces) { this->Choose(pieces); },
                    [this](auto & pixels, const auto & output) { Relabel(pixels, m_Sizes, m_Order, output); },
                    cudaintensity::Keep::All,
                    cudaintensity::Affinity::Host });
      },
      [this] { this->RunTwin(); },
      this->GetInPlace() && this->CanRunInPlace());
  }

private:
  /** The twin's results are private, and most of their getters are not virtual. So this writes them where they are. */
  void
  Choose(const cudaintensity::Pieces & pieces)
  {
    m_Sizes = cudaintensity::CountLabels(pieces);
    m_Order = cudaintensity::Rank(m_Sizes.sizes, { this->GetSortByObjectSize(), this->GetMinimumObjectSize() });

    float volume = 1;
    for (const double spacing : this->GetInput()->GetSpacing())
    {
      volume = static_cast<float>(volume * spacing);
    }
    auto & inPixels = const_cast<typename Self::ObjectSizeInPixelsContainerType &>(this->GetSizeOfObjectsInPixels());
    auto & inUnits =
      const_cast<typename Self::ObjectSizeInPhysicalUnitsContainerType &>(this->GetSizeOfObjectsInPhysicalUnits());
    inPixels.clear();
    inUnits.clear();
    for (const std::size_t object : m_Order)
    {
      inUnits.push_back(static_cast<float>(inPixels.emplace_back(m_Sizes.sizes[object])) * volume);
    }
    this->SetCount(-1, m_Order.size(), [this] { return Self::Twin::GetNumberOfObjects(); });
    this->SetCount(1, m_Sizes.sizes.size(), [this] { return Self::Twin::GetOriginalNumberOfObjects(); });
  }

  /** No getter returns a reference to the twin's two counts, yet `GetSizeOfObjectInPixels` reads the first. They lie on
   * either side of a member that has such a getter. If `get` shows that an ITK has moved them, this refuses. */
  template <typename TGet>
  void
  SetCount(std::ptrdiff_t side, SizeValueType count, const TGet & get)
  {
    auto * const  twin = reinterpret_cast<char *>(static_cast<typename Self::Twin *>(this));
    char * const  place = twin + (reinterpret_cast<const char *>(&Self::Twin::GetNumberOfObjectsToPrint()) - twin) +
                          side * std::ptrdiff_t{ sizeof(count) };
    SizeValueType before = 0;
    std::memcpy(&before, place, sizeof(count));
    std::memcpy(place, &count, sizeof(count));
    if (get() != count)
    {
      std::memcpy(place, &before, sizeof(count));
      throw cudaintensity::InvalidArgument("this version of ITK keeps its counts of objects in an unknown place");
    }
  }

  cudaintensity::LabelSizes m_Sizes{};
  std::vector<std::size_t>  m_Order{};
};

} // namespace itk

#endif
