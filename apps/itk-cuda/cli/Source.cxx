#include "Source.h"

#include "Terminal.h"
#include "common/Text.h"
#include "io/Geometry.h"

#include <cstring>
#include <fstream>
#include <future>

namespace cudaintensity::command
{
namespace
{

/** Enough to repay a GPU, and to make the cost of starting on a piece vanish. */
constexpr std::size_t LargestPiece = std::size_t{ 1 } << 23;
constexpr std::size_t SmallestPiece = std::size_t{ 1 } << 10;

/** By default, a plain file is not held beyond this: the system's cache holds it already, and streaming overlaps. */
constexpr std::size_t PlainHoldBytes = std::size_t{ 512 } << 20;

/** Half of the memory that the machine has free, or that a container or a batch job may have. */
std::size_t
DefaultBudget()
{
  std::size_t   bytes = std::size_t{ 2 } << 30;
  std::ifstream machine("/proc/meminfo");
  for (std::string word; machine >> word;)
  {
    if (word == "MemAvailable:" && machine >> bytes)
    {
      bytes *= 1024;
    }
  }
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);)
  {
    for (io::fs::path group = line.substr(line.rfind(':') + 1);; group = group.parent_path())
    {
      for (const std::string & file : { "/sys/fs/cgroup" + group.string() + "/memory.max",
                                        "/sys/fs/cgroup/memory" + group.string() + "/memory.limit_in_bytes" })
      {
        if (std::size_t limit = 0; std::ifstream(file) >> limit)
        {
          bytes = std::min(bytes, limit);
        }
      }
      if (!group.has_relative_path())
      {
        break;
      }
    }
  }
  return bytes / 2;
}

void
CheckSameGrid(const io::Header & image, const io::Header & mask)
{
  if (io::SizeText(mask.geometry) != io::SizeText(image.geometry))
  {
    throw Error("its size is " + io::SizeText(mask.geometry) + ", but the image's is " + io::SizeText(image.geometry));
  }
  const io::Parts   stated{ image.stated.spacing && mask.stated.spacing,
                            image.stated.origin && mask.stated.origin,
                            image.stated.direction && mask.stated.direction };
  const std::string differences = io::Differences(image.geometry, mask.geometry, stated);
  const auto        agrees = [&](const std::optional<Geometry> & one, const std::optional<Geometry> & other) {
    return one && other && io::Differences(*one, *other, stated).empty();
  };
  if (!differences.empty() && !agrees(image.alternative, mask.geometry) && !agrees(image.geometry, mask.alternative))
  {
    throw Error("it has another " + differences + " than the image: resample it onto the image's grid");
  }
}

} // namespace

Source::Source(std::string input, const Arguments & arguments)
  : m_Name(std::move(input))
  , m_MaskSubject("the mask " + arguments.mask)
  , m_Budget(arguments.memory)
  , m_Image(io::Open(m_Name, arguments.series))
{
  if (!arguments.joint)
  {
    m_Image = io::AsScalar(std::move(m_Image), arguments.channel);
  }
  m_Header = m_Image->header;
  if (arguments.perFrame && m_Header.geometry.size.size() > 2)
  {
    m_Frames = m_Header.geometry.size.back();
  }
  if (!arguments.mask.empty())
  {
    About(m_MaskSubject, [&] {
      m_Mask = io::AsMask(io::Open(arguments.mask));
      CheckSameGrid(m_Header, m_Mask->header);
    });
  }
}

std::size_t
Source::Budget() const
{
  static const std::size_t defaultBudget = DefaultBudget();
  return m_Budget.value_or(defaultBudget);
}

std::pair<std::size_t, std::size_t>
Source::OwnMemory() const
{
  // The core reduces a mask to a byte for each pixel.
  return { m_Image->memory + (m_Mask ? m_Mask->memory : 0),
           m_Header.PixelBytes() + (m_Mask ? m_Mask->header.PixelBytes() + 1 : 0) };
}

void
Source::PlanWhole(std::size_t resultBytes, std::size_t otherMemory)
{
  const auto [fixed, pixelBytes] = OwnMemory();
  if (const std::size_t need = fixed + otherMemory + FramePixels() * (pixelBytes + resultBytes); need > Budget())
  {
    throw Error("this needs all the pixels at once, which takes " + BytesText(need) + " of memory, and the budget is " +
                BytesText(Budget()) + ": give a larger --memory");
  }
  m_PiecePixels = FramePixels();
}

Geometry
Source::FrameGeometry() const
{
  return io::WithDimension(m_Header.geometry, m_Header.geometry.size.size() - (m_Frames > 1));
}

View
Source::FrameShape() const
{
  const Geometry frame = FrameGeometry();
  View           shape;
  for (const std::size_t size : io::WithDimension(frame, io::UsedDimension(frame)).size)
  {
    shape.axes.push_back({ size });
  }
  return shape;
}

std::size_t
Source::PlanSlabs(std::size_t resultBytes, std::size_t otherMemory, std::size_t layers, std::size_t halo)
{
  const auto [own, pixelBytes] = OwnMemory();
  const std::size_t layerBytes = FramePixels() / layers * (pixelBytes + resultBytes);
  const std::size_t least = std::min(1 + 2 * halo, layers);
  if (const std::size_t need = own + otherMemory + least * layerBytes; need > Budget())
  {
    throw Error("these steps need " + std::to_string(least) + (least == 1 ? " slice or row" : " slices or rows") +
                " at once, which takes " + BytesText(need) + " of memory, and the budget is " + BytesText(Budget()) +
                ": give a larger --memory");
  }
  const std::size_t held = std::min((Budget() - own - otherMemory) / layerBytes, layers);
  m_PiecePixels = FramePixels() / layers * held;
  return held == layers ? layers : held - 2 * halo;
}

std::pair<View, std::optional<Mask>>
Source::ReadShaped(const View & shape, std::size_t first)
{
  Piece &           piece = m_Pieces[0];
  const std::size_t start = m_Frame * FramePixels() + first;
  const bool        overlaps = start < piece.end && piece.end - start <= std::min(piece.view.Count(), shape.Count());
  Load(piece, first, shape.Count(), overlaps ? piece.end - start : 0);
  const auto shaped = [&shape](const View & flat) { return DenseLike(shape, flat.data, flat.type); };
  return { shaped(piece.view), piece.mask ? std::optional(Mask{ shaped(piece.mask->view) }) : std::nullopt };
}

void
Source::Plan(std::size_t resultBytes, std::size_t writerMemory)
{
  const std::size_t budget = Budget();
  const std::size_t maskMemory = m_Mask ? m_Mask->memory : 0;
  const std::size_t fixed = OwnMemory().first + writerMemory;
  const std::size_t pixelBytes = OwnMemory().second + resultBytes;
  const std::size_t least = fixed + std::min(2 * SmallestPiece, FramePixels()) * pixelBytes;
  if (least > budget)
  {
    const std::size_t most = std::max({ m_Image->memory, maskMemory, writerMemory });
    const std::string culprit = most == m_Image->memory ? "its format"
                                : most == maskMemory    ? "the mask's format"
                                                        : "the output's format";
    const std::string need = BytesText(least) + " of memory, and the budget is " + BytesText(budget);
    throw Error(fixed == 0 ? "streaming takes " + need + ": give a larger --memory, such as 512M"
                           : "at " + io::SizeText(m_Header.geometry) + ", " + culprit + " takes " + need +
                               ": use one that streams, such as .mha, or give a larger --memory");
  }
  const std::size_t room = budget - fixed;
  const std::size_t holdBytes = m_Image->plain && !m_Budget ? std::min(room, PlainHoldBytes) : room;
  m_PiecePixels =
    FramePixels() <= holdBytes / pixelBytes ? FramePixels() : std::min(LargestPiece, room / (2 * pixelBytes));
}

void
Source::SelectFrame(std::size_t frame)
{
  m_Frame = frame;
  m_Whole.reset();
  m_Observer = nullptr;
}

void
Source::ShowFraction(const std::string & activity, std::size_t done) const
{
  // Each frame goes through every activity, so with several only the frames' own progress can be followed.
  m_Frames > 1 ? ShowProgress("frames of " + m_Name, static_cast<double>(m_Frame) / static_cast<double>(m_Frames))
               : ShowProgress(activity + " " + m_Name, static_cast<double>(done) / static_cast<double>(FramePixels()));
}

void
Source::Observe(Observer observer)
{
  m_Observer = std::move(observer);
}

void
Source::Load(Piece & piece, std::size_t first, std::size_t count, std::size_t kept)
{
  const std::size_t dropped = kept > 0 ? piece.view.Count() - kept : 0;
  const auto        read = [&](io::Reader & reader, Buffer & buffer) {
    const io::Header & header = reader.header;
    std::byte *        pixels = buffer.Reserve(m_PiecePixels * header.PixelBytes());
    std::memmove(pixels, pixels + dropped * header.PixelBytes(), kept * header.PixelBytes());
    for (std::size_t done = kept; done < count; done += LargestPiece)
    {
      if (Held())
      {
        ShowFraction("reading", done);
      }
      reader.Read(m_Frame * FramePixels() + first + done,
                  std::min(LargestPiece, count - done),
                  pixels + done * header.PixelBytes());
    }
    return DenseView(pixels, header.type, count, header.components);
  };
  piece.view = read(*m_Image, piece.pixels);
  if (m_Mask)
  {
    piece.mask = Mask{ About(m_MaskSubject, [&] { return read(*m_Mask, piece.maskPixels); }) };
  }
  piece.end = m_Frame * FramePixels() + first + count;
  if (m_Observer)
  {
    m_Observer(first, piece.view, piece.mask);
  }
}

void
Source::Pass(const std::string & activity, Affinity affinity, const std::function<void(Pixels &)> & visit)
{
  Options options;
  options.affinity = affinity;
  options.reuse = Held();
  const auto process = [&](Pixels & pixels, std::size_t first) {
    ShowFraction(activity, first);
    m_Execution = pixels.GetExecution() == Execution::Gpu ? Execution::Gpu : m_Execution;
    visit(pixels);
  };
  if (Held())
  {
    if (!m_Whole)
    {
      Load(m_Pieces[0], 0, FramePixels());
      m_Whole.emplace(m_Pieces[0].view, m_Pieces[0].mask, options);
    }
    process(*m_Whole, 0);
    return;
  }

  const auto pieceAt = [&](std::size_t first) -> Piece & { return m_Pieces.at(first / m_PiecePixels % 2); };
  const auto load = [&](std::size_t first) {
    Load(pieceAt(first), first, std::min(m_PiecePixels, FramePixels() - first));
  };
  auto loading = std::async(std::launch::async, load, 0);
  for (std::size_t first = 0; first < FramePixels(); first += m_PiecePixels)
  {
    loading.get();
    if (first + m_PiecePixels < FramePixels())
    {
      loading = std::async(std::launch::async, load, first + m_PiecePixels);
    }
    Pixels pixels(pieceAt(first).view, pieceAt(first).mask, options);
    process(pixels, first);
  }
  m_Observer = nullptr;
}

Pieces
Source::Passes(const std::string & activity, Affinity affinity)
{
  return [=](const std::function<void(Pixels &)> & visit) { Pass(activity, affinity, visit); };
}

void
Source::Deliver(const std::byte * results, std::size_t count, PixelType type, const Consumer & consume) const
{
  for (std::size_t done = 0; done < count; done += LargestPiece)
  {
    if (Held())
    {
      ShowFraction("writing the result of", done);
    }
    consume(results + done * SizeOf(type), std::min(LargestPiece, count - done));
  }
}

void
Source::Map(const Pieces &                                        pieces,
            PixelType                                             type,
            const std::function<void(Pixels &, const Output &)> & compute,
            const Consumer &                                      consume)
{
  const auto deliver = [&](const std::byte * results, std::size_t count) { Deliver(results, count, type, consume); };
  std::array<Buffer, 2> buffers;
  std::future<void>     delivering = std::async(std::launch::deferred, [] {});
  pieces([&](Pixels & pixels) {
    std::byte * results = buffers[0].Reserve(m_PiecePixels * SizeOf(type));
    compute(pixels, { results, type });
    delivering.get();
    delivering = std::async(std::launch::async, deliver, results, pixels.GetView().Count());
    std::swap(buffers[0], buffers[1]);
  });
  delivering.get();
}

} // namespace cudaintensity::command
