// Naming a process in a way that outlives its parent and survives the reuse of its number.

#ifndef YOKE_BASE_PROCESS_H_
#define YOKE_BASE_PROCESS_H_

#include <cstdint>
#include <optional>

#include "absl/time/time.h"

namespace yoke {

struct ProcessIdentity {
  int pid = 0;
  uint64_t start_ticks = 0;  // Since boot, as in /proc/PID/stat.

  bool operator==(const ProcessIdentity&) const = default;
};

// Nothing if there is no such process or it has exited.
std::optional<ProcessIdentity> IdentifyProcess(int pid);
std::optional<ProcessIdentity> ParentProcess(int pid);
bool IsRunning(const ProcessIdentity& process);

// Returns whether the process was gone within `timeout`. It need not be our child.
bool AwaitExit(const ProcessIdentity& process, absl::Duration timeout);

// Sends TERM, then KILL after `grace`: to the process's whole group if it leads one. Does nothing,
// and returns false, if the number now belongs to another process or to none.
bool StopProcess(const ProcessIdentity& process, absl::Duration grace);

}  // namespace yoke

#endif  // YOKE_BASE_PROCESS_H_
