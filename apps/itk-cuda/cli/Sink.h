#ifndef cudaintensity_Sink_h
#define cudaintensity_Sink_h

#include "Jobs.h"
#include "Staging.h"
#include "io/Image.h"

namespace cudaintensity::command
{

/** A result image on its way to a staged file. Its errors name the file as the user did. */
class Sink
{
public:
  /** The result has the grid of `source`, and scalar pixels of `type`. If the job has no output, it is discarded. */
  Sink(const Job & job, io::Header source, PixelType type, Staging & staging);

  /** See io::Writer. */
  [[nodiscard]] std::size_t
  Memory() const
  {
    return m_Writer ? m_Writer->memory : 0;
  }

  void
  Write(const std::byte * pixels, std::size_t count);

  /** Completes the file, and adds to `notes` what of the geometry it could not hold. */
  void
  Finish(std::vector<std::string> & notes);

private:
  std::string                 m_Name;
  io::Header                  m_Header;
  std::filesystem::path       m_Path;
  std::unique_ptr<io::Writer> m_Writer;
};

} // namespace cudaintensity::command

#endif
