#include "common/Text.h"
#include "io/Adapters.h"
#include "io/Formats.h"
#include "io/Geometry.h"

#include <set>

namespace cudaintensity::io
{
namespace
{

constexpr const char * Digits = "0123456789";

bool
IsHidden(const fs::path & path)
{
  return path.filename().string()[0] == '.';
}

/** A name with its numbers padded to one width, so that the order of text is numeric order. */
std::string
SortKey(const std::string & name)
{
  constexpr std::size_t width = 24;
  std::string           key;
  for (std::size_t start = 0; start < name.size();)
  {
    const std::size_t digits = std::min(name.find_first_not_of(Digits, start), name.size()) - start;
    key.append(digits > 0 && digits < width ? width - digits : 0, '0');
    key.append(name, start, std::max<std::size_t>(digits, 1));
    start += std::max<std::size_t>(digits, 1);
  }
  return LowerCase(key);
}

/** The last number in a name. */
double
NumberIn(const std::string & name)
{
  const std::size_t last = name.find_last_of(Digits);
  if (last == std::string::npos)
  {
    return 0;
  }
  const std::size_t first = name.find_last_not_of(Digits, last) + 1;
  return std::stod(name.substr(first, last + 1 - first));
}

/** Slices have no positions to check, but uneven numbers suggest that one is missing, or does not belong. */
void
NoteGap(Header & header, const fs::path & folder)
{
  const std::vector<std::string> & names = header.sliceNames;
  const auto                       step = [&](std::size_t i) { return NumberIn(names[i]) - NumberIn(names[i - 1]); };
  for (std::size_t i = 2; i < names.size(); ++i)
  {
    if (step(i) != step(1))
    {
      const std::size_t gap = step(i) > step(1) || step(i) <= 0 ? i : 1;
      header.notes.push_back("the slices in " + folder.string() + " are not evenly numbered: " + names[gap] +
                             " follows " + names[gap - 1]);
      return;
    }
  }
}

/** Adds the files at any depth that may be DICOM. What cannot be read may hold slices, so it is an error. */
void
AddFilesBelow(const fs::path & folder, std::vector<fs::path> & files)
{
  for (const fs::directory_entry & entry : fs::directory_iterator(folder))
  {
    if (IsHidden(entry) || entry.path().filename() == "lost+found" || Extension(entry).rfind(".tif", 0) == 0)
    {
      continue;
    }
    About(entry.path().filename(), [&] {
      if (entry.is_symlink() && !entry.exists())
      {
        throw Error("it is a link to a file that is missing");
      }
      if (entry.is_regular_file())
      {
        files.push_back(entry);
      }
      else if (entry.is_directory() && !entry.is_symlink())
      {
        AddFilesBelow(entry, files);
      }
    });
  }
}

class FolderWriter : public Writer
{
public:
  FolderWriter(fs::path folder, const Header & header)
    : m_Folder(std::move(folder))
    , m_Volume(WithDimension(header.geometry, 3))
    , m_Slice(header)
  {
    fs::create_directory(m_Folder);
    m_Slice.geometry = m_Volume;
    m_Slice.geometry.size[2] = 1;
  }

  void
  Write(const std::byte * pixels, std::size_t count) override
  {
    SplitRun(m_Written, count, m_Slice.Count(), [&](std::size_t slice, std::size_t within, std::size_t part) {
      if (within == 0)
      {
        m_Slice.geometry.origin[2] = m_Volume.origin[2] + static_cast<double>(slice) * m_Volume.spacing[2];
        m_File = CreateTiff(m_Folder / NameOfSlice(slice), m_Slice);
      }
      m_File->Write(pixels, part);
      pixels += part * m_Slice.PixelBytes();
      if (within + part == m_Slice.Count())
      {
        m_File->Finish();
      }
    });
    m_Written += count;
  }

  void
  Finish() override
  {
    m_File = nullptr;
  }

private:
  [[nodiscard]] std::string
  NameOfSlice(std::size_t slice) const
  {
    if (!m_Slice.sliceNames.empty())
    {
      return m_Slice.sliceNames[slice];
    }
    const std::string number = std::to_string(slice);
    const std::size_t width = std::max<std::size_t>(std::to_string(m_Volume.size[2]).size(), 4);
    return "slice" + std::string(width - number.size(), '0') + number + ".tif";
  }

  fs::path                m_Folder;
  Geometry                m_Volume;
  Header                  m_Slice;
  std::unique_ptr<Writer> m_File;
  std::size_t             m_Written = 0;
};

} // namespace

std::vector<fs::path>
TiffSlices(const fs::path & folder)
{
  std::set<std::pair<std::string, fs::path>> sorted;
  std::error_code                            unreadable; // OpenFolder reports that.
  for (fs::directory_iterator entry(folder, unreadable); entry != fs::end(entry); entry.increment(unreadable))
  {
    const fs::path & file = *entry;
    if (!IsHidden(file) && (Extension(file) == ".tif" || Extension(file) == ".tiff"))
    {
      sorted.emplace(SortKey(Stem(file)), file);
    }
  }
  std::vector<fs::path> files(sorted.size());
  std::transform(sorted.begin(), sorted.end(), files.begin(), [](const auto & entry) { return entry.second; });
  return files;
}

std::unique_ptr<Reader>
OpenFolder(const fs::path & folder, const std::string & series)
{
  std::vector<fs::path> below;
  AddFilesBelow(folder, below);
  std::sort(below.begin(), below.end());
  if (std::unique_ptr<Reader> dicom = OpenDicomSeries(below, series))
  {
    return dicom;
  }
  const std::vector<fs::path> files = TiffSlices(folder);
  if (files.empty())
  {
    throw Error("the folder holds no DICOM series and no TIFF slices");
  }
  std::unique_ptr<Reader> stack = Stack(files, [files](std::size_t index) { return OpenTiff(files[index]); });
  for (const fs::path & file : files)
  {
    stack->header.sliceNames.push_back(file.filename());
  }
  NoteGap(stack->header, folder);
  return stack;
}

std::unique_ptr<Writer>
CreateTiffFolder(const fs::path & path, const Header & header)
{
  return std::make_unique<FolderWriter>(path, header);
}

} // namespace cudaintensity::io
