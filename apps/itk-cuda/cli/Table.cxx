#include "Table.h"

#include "Shared.h"
#include "common/Text.h"
#include "io/File.h"
#include "io/Image.h"

#include <cmath>
#include <fcntl.h>
#include <unistd.h>

namespace cudaintensity::command
{

namespace
{

/** Of the physical axes, and of the image's own. */
constexpr const char * PhysicalNames = "xyzt";
constexpr const char * IndexNames = "ijkl";

/** An empty cell is what spreadsheets and pandas take for a missing number. */
std::string
Cell(Number value)
{
  return std::isnan(value) ? "" : ToString(value);
}

} // namespace

void
CheckTable(const std::string & name)
{
  if (io::Extension(name) != ".csv")
  {
    throw Error("a table's name must end in .csv");
  }
}

std::string
TableLayout::Heading() const
{
  std::string heading =
    std::string(namesInput ? "input," : "") + (numbersFrame ? "frame," : "") + "label,count,volume,unit";
  for (std::size_t axis = 0; axis < axes; ++axis)
  {
    heading += std::string(",centroid_") + PhysicalNames[axis];
  }
  for (std::size_t axis = 0; axis < axes; ++axis)
  {
    heading += std::string(",start_") + IndexNames[axis] + ",stop_" + IndexNames[axis];
  }
  return heading + ",minimum,maximum,mean,sigma\n";
}

std::string
TableRows(const TableLayout & layout, const TableSource & source, const Objects & objects)
{
  const Geometry &  grid = source.geometry;
  const std::size_t dimension = grid.size.size();
  double            pixelVolume = 1;
  for (std::size_t axis = 0; axis < std::min<std::size_t>(source.frameAxes, 3); ++axis) // A fourth axis is time.
  {
    pixelVolume *= grid.spacing[axis];
  }
  const std::string lead = (layout.namesInput ? CsvText(source.input) + "," : "") +
                           (layout.numbersFrame ? std::to_string(source.frame) + "," : "");
  std::string       rows;
  for (const Object & object : objects)
  {
    std::vector<double>      centroid = grid.origin;
    std::vector<std::string> bounds(dimension, "0,1");
    const auto               place = [&](std::size_t axis, double index, std::size_t first, std::size_t last) {
      bounds[axis] = std::to_string(first) + "," + std::to_string(last + 1);
      for (std::size_t physical = 0; physical < dimension; ++physical)
      {
        centroid[physical] += grid.direction[physical * dimension + axis] * grid.spacing[axis] * index;
      }
    };
    for (unsigned int own = 0; own < source.axes.size(); ++own)
    {
      place(source.axes[own], object.Centroid(own), object.first[own], object.last[own]);
    }
    if (source.frameAxes < dimension)
    {
      place(source.frameAxes, static_cast<double>(source.frame), source.frame, source.frame);
    }
    bounds.resize(layout.axes, ",");
    std::vector<std::string> cells{
      Cell(object.label), Cell(object.count), Cell(static_cast<double>(object.count) * pixelVolume), CsvText(grid.unit)
    };
    for (std::size_t axis = 0; axis < layout.axes; ++axis)
    {
      cells.push_back(axis < dimension ? Cell(centroid[axis]) : "");
    }
    const Statistics found = object.Intensities();
    cells.insert(cells.end(),
                 { Join(bounds, ","),
                   Cell(found.extrema.minimum),
                   Cell(found.extrema.maximum),
                   Cell(found.mean),
                   Cell(found.sigma) });
    rows += lead + Join(cells, ",") + '\n';
  }
  return rows;
}

void
WriteTable(const std::filesystem::path & path, const std::string & text)
{
  io::File file(path, O_WRONLY | O_CREAT | O_TRUNC);
  file.Append(text.data(), text.size());
  file.Close();
}

SharedRows::SharedRows()
  : m_File(std::tmpfile(), std::fclose)
  , m_Size(MakeShared<std::optional<std::size_t>>())
{
  if (!m_File)
  {
    throw Error(std::string("cannot make a temporary file for the table: ") + SystemError().what());
  }
}

void
SharedRows::Add(const std::string & rows)
{
  const std::size_t size = m_Size.value_or(0);
  for (std::size_t done = 0; done < rows.size();)
  {
    const ssize_t written =
      pwrite(fileno(m_File.get()), rows.data() + done, rows.size() - done, static_cast<off_t>(size + done));
    if (written < 0)
    {
      throw Error(std::string("cannot keep its rows of the table: ") + SystemError().what());
    }
    done += written;
  }
  m_Size = size + rows.size();
}

std::optional<std::string>
SharedRows::Read() const
{
  if (!m_Size)
  {
    return std::nullopt;
  }
  std::string rows(*m_Size, 0);
  if (std::fread(rows.data(), 1, rows.size(), m_File.get()) != rows.size())
  {
    throw SystemError();
  }
  return rows;
}

} // namespace cudaintensity::command
