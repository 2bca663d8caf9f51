#include "io/File.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace cudaintensity::io
{

// Without O_NONBLOCK, opening a pipe would wait for its writer.
File::File(const fs::path & path, int flags)
  : m_Descriptor(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666))
{
  struct stat status{};
  if (m_Descriptor < 0)
  {
    throw SystemError();
  }
  if (fstat(m_Descriptor, &status) != 0 || !S_ISREG(status.st_mode))
  {
    close(m_Descriptor);
    throw Error(S_ISDIR(status.st_mode)
                  ? "it is a folder"
                  : "it is a pipe or a device, and images are read more than once: save it to a file");
  }
  m_Size = static_cast<std::size_t>(status.st_size);
}

File::~File()
{
  if (m_Descriptor >= 0)
  {
    close(m_Descriptor);
  }
}

void
File::Read(std::size_t offset, std::size_t bytes, void * destination) const
{
  for (std::size_t done = 0; done < bytes;)
  {
    const ssize_t part =
      pread(m_Descriptor, static_cast<char *>(destination) + done, bytes - done, static_cast<off_t>(offset + done));
    if (part <= 0)
    {
      throw part == 0 ? Truncated() : SystemError();
    }
    done += static_cast<std::size_t>(part);
  }
}

void
File::Append(const void * data, std::size_t bytes) const
{
  for (std::size_t done = 0; done < bytes;)
  {
    const ssize_t part = write(m_Descriptor, static_cast<const char *>(data) + done, bytes - done);
    if (part < 0)
    {
      throw SystemError();
    }
    done += static_cast<std::size_t>(part);
  }
}

void
File::Close()
{
  if (close(std::exchange(m_Descriptor, -1)) != 0)
  {
    throw SystemError();
  }
}

std::string
FirstBytes(const fs::path & path, std::size_t most)
{
  const File  file(path, O_RDONLY);
  std::string bytes(std::min(most, file.Size()), 0);
  file.Read(0, bytes.size(), bytes.data());
  return bytes;
}

Error
Truncated(const std::string & detail)
{
  return Error{ "it is truncated or damaged" + (detail.empty() ? "" : " (" + detail + ")") +
                ": copy or export it again" };
}

Error
Unsupported(const std::string & kind, const std::string & tool)
{
  return Error{ kind + " is not read: convert the file, as with " + tool };
}

} // namespace cudaintensity::io
