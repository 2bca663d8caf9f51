#ifndef cudaintensity_io_File_h
#define cudaintensity_io_File_h

#include "common/Paths.h"
#include "common/Text.h"

namespace cudaintensity::io
{

/** An open regular file. */
class File
{
public:
  /** `flags` are those of `open`. */
  File(const fs::path & path, int flags);
  ~File();
  File(const File &) = delete;
  File &
  operator=(const File &) = delete;

  [[nodiscard]] std::size_t
  Size() const
  {
    return m_Size;
  }

  /** Throws if the file ends first. */
  void
  Read(std::size_t offset, std::size_t bytes, void * destination) const;

  /** Writes after what it has written already. */
  void
  Append(const void * data, std::size_t bytes) const;

  /** Some file systems report a full disk only here. */
  void
  Close();

private:
  int         m_Descriptor;
  std::size_t m_Size = 0;
};

/** A file's first `most` bytes, or all that it has. */
std::string
FirstBytes(const fs::path & path, std::size_t most = std::string::npos);

/** The error for a file that ends before its image does, or contradicts itself. */
Error
Truncated(const std::string & detail = {});

/** The error for a valid file of a rare `kind`, which `tool` can convert. */
Error
Unsupported(const std::string & kind, const std::string & tool);

} // namespace cudaintensity::io

#endif
