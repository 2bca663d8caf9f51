#ifndef cudaintensity_Pixels_h
#define cudaintensity_Pixels_h

#include "cudaintensity/Runtime.h"

#include <functional>

namespace cudaintensity
{

/** What Execution::Auto does with pixels that are on the host. */
enum class Affinity : std::uint8_t
{
  /** The work costs less than a transfer, as a minimum or a comparison does: stay on the host. */
  Host,
  /** Use the GPU from the break-even size up. */
  BySize,
  /** The work is hundreds of passes: use the GPU from a far smaller size. */
  Iterative,
  /** The result is wanted on the GPU: use it at any size. */
  Gpu
};

/** How operations on some Pixels run. */
struct Options
{
  /** The executor. */
  Execution execution = DefaultExecution();
  /** Guides Execution::Auto. */
  Affinity affinity = Affinity::BySize;
  /** The most host threads to use; 0 is one for each core. */
  unsigned int workUnits = 0;
  /** More than one operation will follow, so keep what the first one uploads, if it fits. */
  bool reuse = false;
  /** Called on the caller's thread with the finished fraction of each pass. It may throw, to stop the pass. */
  std::function<void(double)> progress{};
  /** The GPU for pixels that are on the host. The default is GetDevice(). */
  std::optional<int> device{};
};

class Executor;

/** An image, or a piece of one, with its mask, bound to an executor: the argument of every operation.
 *
 * Every operation waits for the streams that its views name, and has finished, on every device, when it returns.
 * The viewed memory must stay alive and unchanged meanwhile. Use a Pixels from one thread at a time. */
class CUDAINTENSITY_EXPORT Pixels
{
public:
  /** Chooses the executor. Throws Error if Execution::Gpu cannot be had. */
  explicit Pixels(const View & view, const std::optional<Mask> & mask = {}, const Options & options = {});
  /** Several images with the same extents, for rules that take a pixel of each. */
  Pixels(std::vector<View> views, const std::optional<Mask> & mask, const Options & options);
  ~Pixels();
  Pixels(const Pixels &) = delete;
  Pixels &
  operator=(const Pixels &) = delete;

  /** Gpu or Host. */
  [[nodiscard]] Execution
  GetExecution() const;

  /** The GPU that does the work, or Location::Host. */
  [[nodiscard]] int
  GetDevice() const;

  /** The first image, as it was given. */
  [[nodiscard]] const View &
  GetView() const;

  /** How its operations run. */
  [[nodiscard]] const Options &
  GetOptions() const;

  /** Names fresh host memory that a later operation will fill, so that the next pass can take its page faults while
   * waiting for the bus. */
  void
  Prefault(void * data, std::size_t bytes);

  /** For the operations' own use. */
  Executor &
  GetExecutor()
  {
    return *m_Executor;
  }

private:
  std::shared_ptr<void>     m_ByteMask;
  std::unique_ptr<Executor> m_Executor;
};

/** Makes one pass over an image: calls its argument once for each piece. An operation may make several passes. */
using Pieces = std::function<void(const std::function<void(Pixels &)> &)>;

/** The Pieces of an image that is all in memory. */
inline Pieces
OnePiece(Pixels & pixels)
{
  return [&pixels](const std::function<void(Pixels &)> & visit) { visit(pixels); };
}

} // namespace cudaintensity

#endif
