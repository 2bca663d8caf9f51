#include "Sink.h"

#include "common/Text.h"
#include "io/Geometry.h"

namespace cudaintensity::command
{

Sink::Sink(const Job & job, io::Header source, PixelType type, Staging & staging)
  : m_Name(job.output)
  , m_Header(std::move(source))
{
  m_Header.type = type;
  m_Header.components = 1;
  if (!m_Name.empty())
  {
    About("cannot write " + m_Name, [&] {
      m_Path = staging.Add(m_Name, job.mayReplace, io::DataFileWritten(m_Name));
      m_Writer = io::Create(m_Path, m_Header);
    });
  }
}

void
Sink::Write(const std::byte * pixels, std::size_t count)
{
  if (m_Writer)
  {
    About("cannot write " + m_Name, [&] { m_Writer->Write(pixels, count); });
  }
}

void
Sink::Finish(std::vector<std::string> & notes)
{
  if (!m_Writer)
  {
    return;
  }
  // Reading the header back tells what the format kept, with no table to go out of date.
  const io::Header written = About("cannot write " + m_Name, [&] {
    m_Writer->Finish();
    return io::Open(m_Path)->header;
  });
  // A NIfTI holds a shear only in the placement that ITK does not use.
  const Geometry & kept =
    written.alternative && !m_Header.alternative && !io::Differences(m_Header.geometry, written.geometry).empty()
      ? *written.alternative
      : written.geometry;
  const std::string lost = io::Differences(m_Header.geometry, io::WithDimension(kept, m_Header.geometry.size.size()));
  if (m_Header.alternative && !written.alternative)
  {
    notes.push_back("the input's qform and sform differ, and " + m_Name +
                    " holds only the one that ITK uses; .nii holds both");
  }
  if (!lost.empty())
  {
    notes.push_back(m_Name + " cannot hold the image's " + lost + "; .nrrd and .mha can");
  }
  const io::fs::path plain = io::fs::path(m_Name).replace_extension();
  if (io::Extension(m_Name) == ".nii.gz" && io::fs::exists(plain))
  {
    notes.push_back("asked for " + m_Name + ", ITK will read the pixels of " + plain.string() + ": rename one");
  }
  const std::string & unit = m_Header.geometry.unit;
  if (io::Millimetres(unit).value_or(1) < 1 && kept.unit != unit &&
      std::abs(kept.spacing[0] / m_Header.geometry.spacing[0] - 1) < 1e-5)
  {
    notes.push_back(m_Name + " cannot hold the spacing's unit, which is " + unit);
  }
}

} // namespace cudaintensity::command
