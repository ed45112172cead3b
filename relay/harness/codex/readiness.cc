#include "relay/hooks/readiness.h"

#include <unistd.h>

#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/refusal.h"

namespace yoke {
namespace {

constexpr std::string_view kId = "codex";

// A command that a rule lets out of the sandbox gets the variable too, but can write at home.
absl::Status Confinement(const Environment& environment) {
  if (GetEnv(environment, "CODEX_SANDBOX_NETWORK_DISABLED").empty() ||
      access(HomeDirectory().c_str(), W_OK) == 0) {
    return absl::OkStatus();
  }
  return Refusal(
      "commands_sandboxed",
      "Codex runs `yoke` in its sandbox, which keeps it from the store and the relay.",
      absl::StrCat(R"(Add the line `prefix_rule(pattern=["yoke"], decision="allow")` to )",
                   JoinPath(FindManifest(kId)->Home(environment), "rules/default.rules"),
                   ", then open a new session."));
}

const Registered<Readiness> kReadiness({.id = kId, .confinement = &Confinement});

}  // namespace
}  // namespace yoke
