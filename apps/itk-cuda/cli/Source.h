#ifndef cudaintensity_Source_h
#define cudaintensity_Source_h

#include "Arguments.h"
#include "common/Buffer.h"
#include "cudaintensity/Pixels.h"
#include "io/Image.h"

#include <array>

namespace cudaintensity::command
{

/** An input and its mask, in as many passes as an operation needs.
 *
 * An image, or a frame of one, that fits the memory budget is read once, and is one piece. Any other is read again for
 * each pass, one piece ahead of the computation, while the results of the piece before are written. */
class Source
{
public:
  /** Sees each piece as it is read, on any thread: its first pixel's number, its pixels and its mask. */
  using Observer = std::function<void(std::size_t, const View &, const std::optional<Mask> &)>;
  /** Takes the next results, on any thread. */
  using Consumer = std::function<void(const std::byte *, std::size_t count)>;

  /** Reads the headers. */
  Source(std::string input, const Arguments & arguments);

  /** Of the pixels that operations see. */
  [[nodiscard]] const io::Header &
  GetHeader() const
  {
    return m_Header;
  }

  /** With `--per-frame`, the length of the last axis of an image that has more than two. Otherwise 1. */
  [[nodiscard]] std::size_t
  Frames() const
  {
    return m_Frames;
  }

  /** The pixels in each frame. */
  [[nodiscard]] std::size_t
  FramePixels() const
  {
    return m_Header.Count() / m_Frames;
  }

  /** Makes later passes cover this frame alone, and number their pixels from its first. */
  void
  SelectFrame(std::size_t frame);

  /** Sizes the pieces, given what the results take for each pixel and what their writer takes. Throws if the formats
   * cannot stay within the budget. Call it once, before any pass. */
  void
  Plan(std::size_t resultBytes = 0, std::size_t writerMemory = 0);

  /** As Plan, for work that needs a whole frame at once. Throws if that is beyond the budget. */
  void
  PlanWhole(std::size_t resultBytes, std::size_t otherMemory);

  /** As Plan, for work on slabs of whole layers, each with `halo` more layers on either side. Returns how many layers a
   * slab can have: all of them if the frame fits. Throws if not even one does. */
  std::size_t
  PlanSlabs(std::size_t resultBytes, std::size_t otherMemory, std::size_t layers, std::size_t halo);

  /** After PlanWhole or PlanSlabs: reads the frame's pixels from `first` on, and gives them and their mask the extents
   * and the start of `shape`. They last until the next call, which reads only what this one did not. */
  std::pair<View, std::optional<Mask>>
  ReadShaped(const View & shape, std::size_t first = 0);

  /** The grid of one frame. */
  [[nodiscard]] Geometry
  FrameGeometry() const;

  /** Its extents, without any last axes of one pixel. The view has no pixels. */
  [[nodiscard]] View
  FrameShape() const;

  /** Moves the progress bar, given the frame's pixels that an activity has done. */
  void
  ShowFraction(const std::string & activity, std::size_t done) const;

  /** `observer` sees the frame's first pass. */
  void
  Observe(Observer observer);

  /** `activity` is what the progress bar says. */
  Pieces
  Passes(const std::string & activity, Affinity affinity = Affinity::BySize);

  /** Makes one pass, in which `compute` writes a result of `type` for each pixel, and `consume` takes them in order. */
  void
  Map(const Pieces &                                        pieces,
      PixelType                                             type,
      const std::function<void(Pixels &, const Output &)> & compute,
      const Consumer &                                      consume);

  /** Gives `consume` some results, a part at a time, so that the progress bar moves. */
  void
  Deliver(const std::byte * results, std::size_t count, PixelType type, const Consumer & consume) const;

  /** Gpu if any piece so far was processed there. */
  [[nodiscard]] Execution
  GetExecution() const
  {
    return m_Execution;
  }

private:
  struct Piece
  {
    Buffer              pixels;
    Buffer              maskPixels;
    View                view;
    std::optional<Mask> mask;
    /** The number of the pixel after its last, in the whole image. */
    std::size_t end = 0;
  };

  /** The memory that the readers take, and for each pixel the image and its mask. */
  [[nodiscard]] std::pair<std::size_t, std::size_t>
  OwnMemory() const;

  [[nodiscard]] std::size_t
  Budget() const;

  /** Reads `count` pixels from `first` on. The first `kept` are already in the piece, as the last of those it has. */
  void
  Load(Piece & piece, std::size_t first, std::size_t count, std::size_t kept = 0);

  void
  Pass(const std::string & activity, Affinity affinity, const std::function<void(Pixels &)> & visit);

  [[nodiscard]] bool
  Held() const
  {
    return m_PiecePixels == FramePixels();
  }

  std::string                 m_Name;
  std::string                 m_MaskSubject;
  std::optional<std::size_t>  m_Budget;
  std::unique_ptr<io::Reader> m_Image;
  std::unique_ptr<io::Reader> m_Mask;
  io::Header                  m_Header;
  Observer                    m_Observer;
  std::size_t                 m_Frames = 1;
  std::size_t                 m_Frame = 0;
  std::size_t                 m_PiecePixels = 0;
  std::array<Piece, 2>        m_Pieces;
  std::optional<Pixels>       m_Whole;
  Execution                   m_Execution = Execution::Host;
};

} // namespace cudaintensity::command

#endif
