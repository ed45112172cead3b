#include "yoke/cli/capture/local_traces.h"

#include <set>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "base/file.h"
#include "relay/launcher/runs.h"
#include "yoke/config/home.h"
#include "yoke/hook/uplink.h"

namespace yoke {
namespace {

std::vector<std::string> NamesIn(const std::string& folder) {
  return ListDirectory(folder).value_or(std::vector<std::string>());
}

}  // namespace

absl::Status EraseLocalTraces(const std::set<std::string>& conversations) {
  const std::string memories = JoinPath(HooksFolder(), "sessions");
  for (const std::string& id : NamesIn(memories)) {
    if (conversations.contains(id)) ABSL_RETURN_IF_ERROR(RemoveTree(JoinPath(memories, id)));
  }
  const Runs runs(MachineHome());
  for (const std::string& id : NamesIn(runs.Directory(""))) {
    const absl::StatusOr<launcher::Progress> progress = runs.ReadProgress(id);
    if (progress.ok() && conversations.contains(progress->session_id()) &&
        !Exists(JoinPath(runs.ActiveDirectory(), id))) {
      ABSL_RETURN_IF_ERROR(RemoveTree(runs.Directory(id)));
    }
  }
  return absl::OkStatus();
}

}  // namespace yoke
