#ifndef itkCudaHandOver_h
#define itkCudaHandOver_h

#include "cudaintensity/Runtime.h"
#include "itkProcessObject.h"

#include <any>
#include <map>
#include <set>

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
};

/** Lets the CUDA filters of one update pass images to each other on the GPU.
 *
 * The filter that is updated makes one, on its stack. It takes in, as members, the filters upstream that it reaches
 * through CUDA filters alone. An image that members read is shared if no other code can touch it meanwhile. A shared
 * image has at most one DeviceCopy, which its producer or its first reader makes, and is not released until its last
 * reader has run. */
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
    this->Recruit(root);
    if (m_Members.size() > 1)
    {
      this->ChooseImages(root);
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

  /** Stops sharing an image, because ITK's own code is about to use it. If it is not on the host, it is released. */
  void
  Withdraw(DataObject * image)
  {
    if (const Shared * shared = this->Find(image); shared != nullptr && shared->IsOnlyOnDevice())
    {
      image->ReleaseData();
    }
    m_Images.erase(image);
  }

private:
  using Objects = std::set<const Object *>;

  static bool
  IsObserved(const Object & object)
  {
    return object.HasObserver(StartEvent()) || object.HasObserver(ProgressEvent()) || object.HasObserver(EndEvent()) ||
           object.HasObserver(AbortEvent()) || object.HasObserver(ModifiedEvent());
  }

  /** Whether running a filter calls the user's code, which may hold a pointer to any image. */
  static bool
  CallsUser(const ProcessObject & filter)
  {
    const auto * party = dynamic_cast<const Party *>(&filter);
    return IsObserved(filter) || (party != nullptr && party->RunsUserCode());
  }

  void
  Recruit(ProcessObject & filter)
  {
    auto * party = dynamic_cast<Party *>(&filter);
    if (party == nullptr || party->m_HandOver != nullptr || !party->MayUseGpu() || CallsUser(filter) ||
        !m_Members.emplace(&filter, party).second)
    {
      return;
    }
    for (const DataObject::Pointer & input : filter.GetInputs())
    {
      if (input && input->GetSource())
      {
        this->Recruit(*input->GetSource());
      }
    }
  }

  /** What ChooseImages learns of the pipeline upstream. */
  struct Survey
  {
    /** For each data object: all that calls the user's code, from it upstream. */
    std::map<const DataObject *, Objects> callers;
    /** The data objects that a filter reads which is no member. */
    Objects exposed;
  };

  /** Returns all that calls the user's code, from `filter` upstream. */
  Objects
  Explore(ProcessObject & filter, Survey & survey) const
  {
    Objects all = CallsUser(filter) ? Objects{ &filter } : Objects{};
    for (const DataObject::Pointer & input : filter.GetInputs())
    {
      if (!input)
      {
        continue;
      }
      if (m_Members.count(&filter) == 0)
      {
        survey.exposed.insert(input);
      }
      const auto [entry, isNew] = survey.callers.try_emplace(input);
      if (isNew && input->GetSource())
      {
        entry->second = this->Explore(*input->GetSource(), survey);
      }
      if (isNew && IsObserved(*input))
      {
        entry->second.insert(input);
        survey.exposed.insert(input);
      }
      all.insert(entry->second.begin(), entry->second.end());
    }
    return all;
  }

  /** An image is shared if only members read it, and all of the user's code is upstream of it and so runs before. */
  void
  ChooseImages(ProcessObject & root)
  {
    Survey            survey;
    const std::size_t callers = this->Explore(root, survey).size();
    for (const auto & [filter, party] : m_Members)
    {
      for (const DataObject::Pointer & input : filter->GetInputs())
      {
        if (input && survey.exposed.count(input) == 0 && survey.callers[input].size() == callers)
        {
          Shared & shared = m_Images[input];
          shared.readers.insert(party);
          shared.waiting.insert(party);
          shared.mayStayOnDevice &= party->WillRelease(*input);
        }
      }
    }
  }

  std::map<ProcessObject::Pointer, Party *> m_Members;
  std::map<DataObject::Pointer, Shared>     m_Images;
};

} // namespace itk::CudaDetail

#endif
