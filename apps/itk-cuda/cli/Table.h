#ifndef cudaintensity_Table_h
#define cudaintensity_Table_h

#include "common/Geometry.h"
#include "cudaintensity/Objects.h"

#include <cstdio>
#include <filesystem>
#include <memory>

/** \file
 * The CSV of `--table`, which has a row for each object. */

namespace cudaintensity::command
{

/** Throws unless a table can be called `name`. */
void
CheckTable(const std::string & name);

/** The columns of a table. */
struct TableLayout
{
  /** Whether rows start with their input's name, and with their frame's number. */
  bool namesInput = false;
  bool numbersFrame = false;
  /** The axes that have columns. Those that an image lacks are left empty. */
  std::size_t axes = 3;

  [[nodiscard]] std::string
  Heading() const;
};

/** The columns of a table that a whole batch shares. They are fixed before any input is read. */
inline TableLayout
SharedLayout(bool perFrame)
{
  return { true, perFrame, 3 };
}

/** Where some objects were found. */
struct TableSource
{
  std::string input;
  std::size_t frame;
  /** The whole image's grid, and how many of its axes a frame has. Any other is that of the frames. */
  Geometry    geometry;
  std::size_t frameAxes;
  /** For each axis of the objects' indices, that of the grid. A frame has one pixel along the others. */
  std::vector<unsigned int> axes;
};

/** The lines for some objects. */
std::string
TableRows(const TableLayout & layout, const TableSource & source, const Objects & objects);

/** Writes a whole table to a staged path. */
void
WriteTable(const std::filesystem::path & path, const std::string & text);

/** Gathers the rows of a batch from the child processes, in a file with no name. Make it before they start. */
class SharedRows
{
public:
  SharedRows();

  /** Adds one input's rows, or if it throws, none. */
  void
  Add(const std::string & rows);

  /** The rows so far; or nothing, if no input has added any. */
  [[nodiscard]] std::optional<std::string>
  Read() const;

private:
  std::unique_ptr<std::FILE, int (*)(std::FILE *)> m_File;
  /** The bytes of the complete additions. All processes share it. */
  std::optional<std::size_t> & m_Size;
};

} // namespace cudaintensity::command

#endif
