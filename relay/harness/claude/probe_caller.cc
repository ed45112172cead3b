// A subagent's commands get exactly its parent's environment. So while any subagent of the session
// is unfinished, the caller may be that one.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/json.h"
#include "relay/heartbeat/caller_probe.h"

namespace yoke {
namespace {

std::vector<std::string> Entries(const std::string& folder) {
  return ListDirectory(folder).value_or(std::vector<std::string>());
}

bool HasUnfinishedSubagent(const std::string& projects, std::string_view session_id) {
  for (const std::string& project : Entries(projects)) {
    const std::string folder = absl::StrCat(projects, "/", project, "/", session_id, "/subagents");
    for (const std::string& name : Entries(folder)) {
      if (!name.ends_with(".meta.json")) continue;
      const Json meta = ReadJsonFile(JoinPath(folder, name)).value_or(Json());
      if (Member(meta, "finished") != true) return true;
    }
  }
  return false;
}

CallerTraits Probe(const Manifest& agent, const Environment& environment,
                   std::string_view session_id) {
  int64_t limit_ms = 0;
  if (!absl::SimpleAtoi(GetEnv(environment, "BASH_MAX_TIMEOUT_MS"), &limit_ms)) limit_ms = 0;
  return {.headless = GetEnv(environment, "CLAUDE_CODE_ENTRYPOINT").starts_with("sdk"),
          .may_be_subagent =
              HasUnfinishedSubagent(JoinPath(agent.Home(environment), "projects"), session_id),
          .command_limit = absl::Milliseconds(limit_ms)};
}

const Registered<CallerProbe> kProbe({"claude-code", &Probe});

}  // namespace
}  // namespace yoke
