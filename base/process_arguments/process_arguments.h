#ifndef YOKE_BASE_PROCESS_ARGUMENTS_PROCESS_ARGUMENTS_H_
#define YOKE_BASE_PROCESS_ARGUMENTS_PROCESS_ARGUMENTS_H_

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"

namespace yoke {

// The command line of a process, less empty words. Empty if it has gone.
inline std::vector<std::string> ProcessArguments(int pid) {
  return absl::StrSplit(ReadFile(absl::StrCat("/proc/", pid, "/cmdline")).value_or(""), '\0',
                        absl::SkipEmpty());
}

}  // namespace yoke

#endif  // YOKE_BASE_PROCESS_ARGUMENTS_PROCESS_ARGUMENTS_H_
