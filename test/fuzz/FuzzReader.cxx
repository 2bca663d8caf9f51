// A libFuzzer target for each format's reader. `tools/dev fuzz` builds and runs it.

#include "io/Image.h"

#include <fstream>
#include <unistd.h>

namespace
{

using namespace cudaintensity;
namespace fs = std::filesystem;

/** The file's name chooses the reader, so $CUDAINTENSITY_FUZZ is an extension, such as "mha". */
fs::path
Scratch(const std::string & stem)
{
  const char * extension = std::getenv("CUDAINTENSITY_FUZZ");
  return fs::temp_directory_path() /
         (stem + std::to_string(getpid()) + "." + (extension != nullptr ? extension : "mha"));
}

/** Reads the last pixel and then all of them, and writes them back, which copies the placement fields. */
void
ReadAndWrite(const fs::path & input)
{
  constexpr std::size_t             mostBytes = 1 << 20;
  const std::unique_ptr<io::Reader> image = io::AsScalar(io::Open(input), 0);
  io::Header                        header = image->header;
  if (header.Bytes() > mostBytes || image->memory > mostBytes)
  {
    return;
  }
  std::vector<std::byte> pixels(header.Bytes());
  image->Read(header.Count() - 1, 1, pixels.data());
  image->Read(0, header.Count(), pixels.data());

  header.type = PixelType::UInt8;
  if (io::Extension(input) != ".bmp") // That writer is ITK's.
  {
    const std::unique_ptr<io::Writer> writer = io::Create(Scratch("mask"), header);
    writer->Write(pixels.data(), header.Count());
    writer->Finish();
  }
}

} // namespace

extern "C" int
LLVMFuzzerTestOneInput(const std::uint8_t * data, std::size_t size)
{
  static const fs::path input = Scratch("input");
  std::ofstream(input, std::ios::binary)
    .write(reinterpret_cast<const char *>(data), static_cast<std::streamsize>(size));
  try
  {
    ReadAndWrite(input);
  }
  catch (const std::exception &) // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  {}
  return 0;
}
