#ifndef cudaintensity_test_Command_h
#define cudaintensity_test_Command_h

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <set>
#include <sys/resource.h>

namespace cudaintensity::test
{

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

/** How a run of itk-cuda ended. */
struct Ending
{
  /** The exit status, or minus the signal that ended it. */
  int         status = 0;
  std::string out;
  std::string err;
  std::size_t peakBytes = 0;
};

/** What a run of itk-cuda finds around it. */
struct Conditions
{
  /** Each is NAME=value. */
  Words environment{};
  /** Writes beyond this fail, as on a full disk. */
  rlim_t largestFile = RLIM_INFINITY;
  /** Whether standard error is a terminal. */
  bool terminal = false;
  /** Called with the process's number while it runs. */
  std::function<void(pid_t)> meanwhile{};
};

/** Runs the itk-cuda that lies beside this program. Its small inputs are copied to $CUDAINTENSITY_SEEDS, if that is
 * set, for the fuzzer to start from. */
Ending
Execute(Words arguments, const Conditions & conditions = {});

/** The JSON of a run that must succeed. */
Json
Succeed(Words arguments);

/** Whether a run fails with one line that contains `cause`, and leaves every file as it was. */
testing::AssertionResult
Refuses(const Words & arguments, const std::string & cause, const Conditions & conditions = {});

/** Whether thresholding a file fails in that way, and within 200 MiB. */
testing::AssertionResult
RefusesInLittleMemory(const std::string & file, const std::string & cause);

/** Waits for `condition`, and gives up after many seconds. */
bool
Eventually(const std::function<bool()> & condition);

/** Waits until a run has begun to write into `folder`. */
void
AwaitScratch(const fs::path & folder = ".");

/** Waits for the child process in which a run does its work. */
pid_t
AwaitWorker(pid_t process);

testing::AssertionResult
Contains(const std::string & text, const std::string & part);

Words
Lines(const std::string & text);

/** The names in a folder, hidden ones too. */
std::set<std::string>
Listing(const fs::path & folder = ".");

std::string
Contents(const fs::path & file);

void
WriteFile(const fs::path & file, const std::string & contents);

/** Runs each test in a new, empty working folder. */
class InFolder : public testing::Test
{
protected:
  InFolder();
  ~InFolder() override;

private:
  fs::path m_Previous = fs::current_path();
  fs::path m_Folder;
};

} // namespace cudaintensity::test

#endif
