#include "Command.h"

#include <csignal>
#include <fstream>
#include <future>
#include <pty.h>
#include <sys/wait.h>

namespace cudaintensity::test
{
namespace
{

std::string
Drain(int descriptor)
{
  std::string            text;
  std::array<char, 4096> part{};
  for (ssize_t length = 0; (length = read(descriptor, part.data(), part.size())) > 0;)
  {
    text.append(part.data(), length);
  }
  close(descriptor);
  return text;
}

/** Every path below the working folder, with the time at which each file last changed. */
std::map<fs::path, fs::file_time_type>
Snapshot()
{
  std::map<fs::path, fs::file_time_type> files;
  for (const fs::directory_entry & entry : fs::recursive_directory_iterator("."))
  {
    files[entry] = entry.is_regular_file() ? entry.last_write_time() : fs::file_time_type{};
  }
  return files;
}

} // namespace

Ending
Execute(Words arguments, const Conditions & conditions)
{
  arguments.insert(arguments.begin(), fs::read_symlink("/proc/self/exe").parent_path() / "itk-cuda");
  std::vector<char *> words;
  for (std::string & argument : arguments)
  {
    words.push_back(argument.data());
  }
  words.push_back(nullptr);

  std::array<int, 2> out{};
  std::array<int, 2> err{};
  if (pipe(out.data()) != 0 ||
      (conditions.terminal ? openpty(err.data(), &err[1], nullptr, nullptr, nullptr) : pipe(err.data())) != 0)
  {
    throw std::system_error(errno, std::generic_category());
  }
  const pid_t child = fork();
  if (child == 0)
  {
    for (const std::string & setting : conditions.environment)
    {
      putenv(const_cast<char *>(setting.c_str()));
    }
    const rlimit limit{ conditions.largestFile, conditions.largestFile };
    setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGINT, SIG_DFL);
    dup2(out[1], STDOUT_FILENO);
    dup2(err[1], STDERR_FILENO);
    execv(words[0], words.data());
    _exit(127);
  }
  close(out[1]);
  close(err[1]);
  if (conditions.meanwhile)
  {
    conditions.meanwhile(child);
  }
  std::future<std::string> errors = std::async(std::launch::async, Drain, err[0]);

  Ending ending{ 0, Drain(out[0]), errors.get() };
  int    status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  ending.status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
  ending.peakBytes = static_cast<std::size_t>(usage.ru_maxrss) * 1024;
  return ending;
}

Json
Succeed(Words arguments)
{
  arguments.emplace_back("--json");
  const Ending ending = Execute(arguments);
  if (ending.status != 0)
  {
    throw std::runtime_error(testing::PrintToString(arguments) + " failed: " + ending.err);
  }
  return Json::parse(ending.out);
}

testing::AssertionResult
Refuses(const Words & arguments, const std::string & cause, const Conditions & conditions)
{
  const auto   before = Snapshot();
  const Ending ending = Execute(arguments, conditions);
  if (ending.status <= 0 || Lines(ending.err).size() != 1 || !ending.out.empty())
  {
    return testing::AssertionFailure() << testing::PrintToString(arguments) << " ended with " << ending.status << ": "
                                       << ending.out << ending.err;
  }
  if (Snapshot() != before)
  {
    return testing::AssertionFailure() << "files changed: " << testing::PrintToString(Listing());
  }
  return Contains(ending.err, cause);
}

testing::AssertionResult
Contains(const std::string & text, const std::string & part)
{
  return testing::AssertionResult(text.find(part) != std::string::npos) << "looking for \"" << part << "\" in " << text;
}

Words
Lines(const std::string & text)
{
  Words              lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
  {
    lines.push_back(line);
  }
  return lines;
}

std::set<std::string>
Listing(const fs::path & folder)
{
  std::set<std::string> names;
  for (const fs::path & file : fs::directory_iterator(folder))
  {
    names.insert(file.filename());
  }
  return names;
}

std::string
Contents(const fs::path & file)
{
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return contents.str();
}

void
WriteFile(const fs::path & file, const std::string & contents)
{
  std::ofstream(file, std::ios::binary) << contents;
}

InFolder::InFolder()
{
  std::string name = fs::temp_directory_path() / "CommandTest-XXXXXX";
  m_Folder = mkdtemp(name.data());
  fs::current_path(m_Folder);
}

InFolder::~InFolder()
{
  fs::current_path(m_Previous);
  fs::remove_all(m_Folder);
}

} // namespace cudaintensity::test
