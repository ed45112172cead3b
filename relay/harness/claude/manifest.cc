#include "relay/harness/manifest.h"

#include "base/registry.h"

namespace yoke {
namespace {

const Registered<Manifest> kManifest({
    .id = "claude-code",
    .folder = "claude",
    .name = "Claude Code",
    .surfaces = {{"claude-cli", "2.1.281"},
                 {"claude-desktop", "1.32885.1"},
                 {"claude-vscode", "2.1.281"}},
    .executable = "claude",
    .login_command = "claude auth login",
    .home_variable = "CLAUDE_CONFIG_DIR",
    .home_folder = ".claude",
    .session_id_variables = {"CLAUDE_CODE_SESSION_ID"},
    .launch_environment = {{"BASH_DEFAULT_TIMEOUT_MS", "3600000"},
                           {"BASH_MAX_TIMEOUT_MS", "3600000"},
                           {"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", "0"}},
    .agent_wake = {.idle_mechanism = "Monitor",
                   .timer_mechanism = "ScheduleWakeup",
                   .default_limit = absl::Minutes(5),
                   .interactive_limit = absl::Minutes(30),
                   .headless_limit = absl::Minutes(10)},
});

}  // namespace
}  // namespace yoke
