#include "base/process.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/poll.h"

namespace yoke {
namespace {

struct ProcessState {
  int parent = 0;
  int group = 0;
  uint64_t start_ticks = 0;
};

std::optional<ProcessState> ReadState(int pid) {
  const auto stat = ReadFile(absl::StrCat("/proc/", pid, "/stat"));
  if (!stat.ok()) return std::nullopt;
  // The name in parentheses may hold anything; the fields after it start at number 3.
  const std::vector<std::string_view> fields =
      absl::StrSplit(std::string_view(*stat).substr(stat->rfind(')') + 1), ' ', absl::SkipEmpty());
  ProcessState state;
  if (fields.size() < 20 || fields[0] == "Z" || !absl::SimpleAtoi(fields[1], &state.parent) ||
      !absl::SimpleAtoi(fields[2], &state.group) ||
      !absl::SimpleAtoi(fields[19], &state.start_ticks)) {
    return std::nullopt;
  }
  return state;
}

}  // namespace

std::optional<ProcessIdentity> IdentifyProcess(int pid) {
  const std::optional<ProcessState> state = ReadState(pid);
  if (!state) return std::nullopt;
  return ProcessIdentity{pid, state->start_ticks};
}

std::optional<ProcessIdentity> ParentProcess(int pid) {
  const std::optional<ProcessState> state = ReadState(pid);
  return state ? IdentifyProcess(state->parent) : std::nullopt;
}

bool IsRunning(const ProcessIdentity& process) { return IdentifyProcess(process.pid) == process; }

bool AwaitExit(const ProcessIdentity& process, absl::Duration timeout) {
  const Fd handle(static_cast<int>(syscall(SYS_pidfd_open, process.pid, 0)));
  return !IsRunning(process) || AwaitReadable({handle.get()}, absl::Now() + timeout);
}

bool StopProcess(const ProcessIdentity& process, absl::Duration grace) {
  const std::optional<ProcessState> state = ReadState(process.pid);
  if (!state || state->start_ticks != process.start_ticks) return false;
  const int target = state->group == process.pid ? -process.pid : process.pid;
  kill(target, SIGTERM);
  // A group's number is not reused while any member lives, so its stragglers can still be ended.
  if (!AwaitExit(process, grace) || target < 0) kill(target, SIGKILL);
  AwaitExit(process, absl::Seconds(1));
  return true;
}

}  // namespace yoke
