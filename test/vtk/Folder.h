#ifndef cudaintensity_test_vtk_Folder_h
#define cudaintensity_test_vtk_Folder_h

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace cudaintensity::test
{

/** A temporary folder, removed with its files. */
class Folder
{
public:
  Folder()
  {
    if (mkdtemp(m_Path.data()) == nullptr)
    {
      throw std::runtime_error("cannot make " + m_Path);
    }
  }

  Folder(const Folder &) = delete;
  Folder &
  operator=(const Folder &) = delete;

  ~Folder() { std::filesystem::remove_all(m_Path); }

  std::string
  operator/(const std::string & name) const
  {
    return m_Path + "/" + name;
  }

private:
  std::string m_Path = std::filesystem::temp_directory_path() / "cudaintensity-XXXXXX";
};

inline std::string
BytesOf(const std::string & path)
{
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

} // namespace cudaintensity::test

#endif
