#include "Command.h"

#include <csignal>
#include <fstream>
#include <future>
#include <linux/capability.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>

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

void
KeepAsSeed(const fs::path & file)
{
  const char * seeds = std::getenv("CUDAINTENSITY_SEEDS");
  if (std::error_code error; seeds != nullptr && file.has_extension() && fs::file_size(file, error) < 20000)
  {
    const fs::path folder = fs::path(seeds) / file.extension().string().substr(1);
    fs::create_directories(folder);
    WriteFile(folder / std::to_string(std::hash<std::string>()(Contents(file))), Contents(file));
  }
}

} // namespace

Ending
Execute(Words arguments, const Conditions & conditions)
{
  std::for_each(arguments.begin(), arguments.end(), KeepAsSeed);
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
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); // So that permissions bind even if the tests run as root.
    prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH);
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
RefusesInLittleMemory(const std::string & file, const std::string & cause)
{
  // A forked child starts with this program's memory, which counts in its peak.
  const Conditions  host{ { "ITK_CUDA_EXECUTION=host" } };
  const std::size_t allowed = std::max(std::size_t{ 200 } << 20, Execute({ "--version" }).peakBytes + (1 << 20));
  if (const std::size_t peak = Execute({ "threshold", file }, host).peakBytes; peak > allowed)
  {
    return testing::AssertionFailure() << file << " took " << (peak >> 20) << " MiB";
  }
  return Refuses({ "threshold", file }, cause);
}

bool
Eventually(const std::function<bool()> & condition)
{
  for (int wait = 0; wait < 30000; ++wait)
  {
    if (condition())
    {
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

void
AwaitScratch(const fs::path & folder)
{
  EXPECT_TRUE(Eventually(
    [&] { return fs::exists(folder) && !Listing(folder).empty() && Listing(folder).begin()->front() == '.'; }));
}

pid_t
AwaitWorker(pid_t process)
{
  pid_t      worker = 0;
  const auto find = [&] {
    for (const std::string & name : Listing("/proc"))
    {
      // Its number, its name in brackets, its state and its parent's number.
      const std::string  status = Contents("/proc/" + name + "/stat");
      std::istringstream rest(status.substr(status.rfind(')') + 1));
      char               state = 0;
      if (pid_t parent = 0; rest >> state >> parent && parent == process)
      {
        worker = std::stoi(status);
      }
    }
    return worker != 0;
  };
  return Eventually(find) ? worker : throw std::runtime_error("the run has no child");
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
