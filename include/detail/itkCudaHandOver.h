#ifndef itkCudaHandOver_h
#define itkCudaHandOver_h

#include "cudaintensity/Runtime.h"
#include "itkProcessObject.h"

#include <any>
#include <functional>
#include <map>
#include <set>
#include <string_view>

namespace itk::CudaDetail
{

/** An image's pixels on the GPU, for the length of one update. */
struct DeviceCopy
{
  std::shared_ptr<void> pixels;
  int                   device;
  /** The ImageRegion that they cover. */
  std::any region;
  /** The image's host buffer was not written. */
  bool isOnlyCopy = false;
  /** For a copy that was uploaded, the image's update time then. Its source may run again without our knowing. */
  std::optional<ModifiedTimeType> uploadedAt{};
  /** For the only copy: allocates the image's host buffer, and fills it. */
  std::function<void()> download{};
};

/** Lets the CUDA filters of one update pass images to each other on the GPU.
 *
 * The filter that is updated makes one, on its stack. It shares each of its inputs that no other code can touch
 * meanwhile, takes in the CUDA filters that make those as members, and so on upstream. A shared image has at most one
 * DeviceCopy, which its producer or its first reader makes, and is not released until its last reader has run. */
class HandOver
{
public:
  /** What a hand-over needs of a CUDA filter. */
  class CUDAINTENSITY_EXPORT Party
  {
  protected:
    virtual ~Party() = default;

    /** Whether an update runs code that is not ours, which might touch the pixels on the host. */
    [[nodiscard]] virtual bool
    RunsUserCode() const = 0;

    /** False if the filter is set to run on the host. */
    [[nodiscard]] virtual bool
    MayUseGpu() const = 0;

    /** Whether this filter releases an input once it has read it. */
    [[nodiscard]] virtual bool
    WillRelease(const DataObject & input) const
    {
      return input.ShouldIReleaseData();
    }

    /** The hand-over that the filter is a member of now, or null. */
    HandOver * m_HandOver = nullptr;

    friend class HandOver;
  };

  /** An image that stays among the members. */
  struct Shared
  {
    std::optional<DeviceCopy> copy{};
    /** Every reader will release it, so it need not reach the host. */
    bool mayStayOnDevice = true;

    std::set<const Party *> readers{};
    /** The readers that have yet to run. */
    std::set<const Party *> waiting{};
    /** A reader would have released it, had no other been waiting. */
    bool releaseIsOwed = false;

    [[nodiscard]] bool
    IsOnlyOnDevice() const
    {
      return copy && copy->isOnlyCopy;
    }

    [[nodiscard]] bool
    IsAwaitedByOthers(const Party & reader) const
    {
      return waiting.size() > waiting.count(&reader);
    }
  };

  ITK_DISALLOW_COPY_AND_MOVE(HandOver);

  /** Does nothing if `root` is a member of another hand-over already, or cannot be one. */
  explicit HandOver(ProcessObject & root)
  {
    const std::vector<DataObject::Pointer> inputs = root.GetInputs();
    const auto isOurs = [](const DataObject * input) { return input != nullptr && Eligible(input->GetSource()); };
    if (Eligible(&root) && std::any_of(inputs.begin(), inputs.end(), isOurs))
    {
      Survey            survey;
      const std::size_t strangers = Explore(root, survey).size();
      this->Recruit(root, survey, strangers);
    }
    for (const auto & [filter, party] : m_Members)
    {
      party->m_HandOver = this;
    }
  }

  ~HandOver()
  {
    for (const auto & [filter, party] : m_Members)
    {
      party->m_HandOver = nullptr;
    }
    for (const auto & [image, shared] : m_Images)
    {
      if (shared.releaseIsOwed || shared.IsOnlyOnDevice())
      {
        image->ReleaseData();
      }
    }
  }

  /** Null unless the image is shared. Its copy, if it has one, is current. */
  Shared *
  Find(DataObject * image)
  {
    const auto found = m_Images.find(image);
    if (found == m_Images.end())
    {
      return nullptr;
    }
    std::optional<DeviceCopy> & copy = found->second.copy;
    if (copy && copy->uploadedAt && copy->uploadedAt != image->GetUpdateMTime())
    {
      copy.reset();
    }
    return &found->second;
  }

  /** Notes that `reader` has run. Returns whether to release the image now, given whether the reader would. */
  bool
  Finish(const Party & reader, DataObject * image, bool release)
  {
    Shared * shared = this->Find(image);
    if (shared == nullptr)
    {
      return release;
    }
    shared->releaseIsOwed |= release || shared->IsOnlyOnDevice();
    shared->waiting.erase(&reader);
    if (!shared->waiting.empty())
    {
      return false;
    }
    shared->waiting = shared->readers; // Streaming may run them all again.
    shared->copy.reset();
    return std::exchange(shared->releaseIsOwed, false);
  }

  /** Stops sharing an image, because ITK's own code is about to use it. If it is only on the GPU, it is downloaded if
   * `needed` and the GPU still works, and otherwise released. */
  void
  Withdraw(DataObject * image, bool needed)
  {
    if (const Shared * shared = this->Find(image); shared != nullptr && shared->IsOnlyOnDevice())
    {
      try
      {
        needed ? shared->copy->download() : image->ReleaseData();
      }
      catch (const cudaintensity::Error &)
      {
        image->ReleaseData();
      }
    }
    m_Images.erase(image);
  }

private:
  using Objects = std::set<const Object *>;

  static bool
  IsObserved(const Object & object)
  {
    return object.HasObserver(StartEvent()) || object.HasObserver(ProgressEvent()) || object.HasObserver(EndEvent()) ||
           object.HasObserver(AbortEvent()) || object.HasObserver(ModifiedEvent()) ||
           object.HasObserver(IterationEvent());
  }

  /** The filter as a Party, if it can be a member. */
  static Party *
  Eligible(ProcessObject * filter)
  {
    auto * party = dynamic_cast<Party *>(filter);
    return party != nullptr && party->m_HandOver == nullptr && party->MayUseGpu() && !party->RunsUserCode() &&
               !IsObserved(*filter)
             ? party
             : nullptr;
  }

  /** ITK's file readers touch no image but their own. Any other filter may, through an adaptor, a functor or a bridge
   * to another toolkit, none of which the pipeline shows. */
  static bool
  OnlyReadsAFile(const ProcessObject & filter)
  {
    const std::string_view name = filter.GetNameOfClass();
    return (name == "ImageFileReader" || name == "ImageSeriesReader") && !IsObserved(filter);
  }

  /** For each data object, the nearest strangers upstream: filters that cannot be members, and observed objects. */
  using Survey = std::map<const DataObject *, Objects>;

  /** Returns the nearest strangers upstream of an eligible filter. */
  static Objects
  Explore(ProcessObject & filter, Survey & survey)
  {
    Objects all;
    for (const DataObject::Pointer & input : filter.GetInputs())
    {
      const auto [entry, isNew] = survey.try_emplace(input);
      if (input && isNew)
      {
        const ProcessObject::Pointer source = input->GetSource();
        entry->second = IsObserved(*input)                   ? Objects{ input }
                        : Eligible(source)                   ? Explore(*source, survey)
                        : source && !OnlyReadsAFile(*source) ? Objects{ source }
                                                             : Objects{};
      }
      all.insert(entry->second.begin(), entry->second.end());
    }
    return all;
  }

  /** An input is shared if all of the `strangers` are upstream of it, and so have run before it exists. The producer of
   * any other input is left out, and makes a hand-over of its own when it runs. */
  void
  Recruit(ProcessObject & filter, const Survey & survey, std::size_t strangers)
  {
    Party * party = Eligible(&filter);
    if (party == nullptr || !m_Members.emplace(&filter, party).second)
    {
      return;
    }
    for (const DataObject::Pointer & input : filter.GetInputs())
    {
      if (input && !IsObserved(*input) && survey.at(input).size() == strangers)
      {
        Shared & shared = m_Images[input];
        shared.readers.insert(party);
        shared.waiting.insert(party);
        shared.mayStayOnDevice &= party->WillRelease(*input);
        if (input->GetSource())
        {
          this->Recruit(*input->GetSource(), survey, strangers);
        }
      }
    }
  }

  std::map<ProcessObject::Pointer, Party *> m_Members;
  std::map<DataObject::Pointer, Shared>     m_Images;
};

} // namespace itk::CudaDetail

#endif
