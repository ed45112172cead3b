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
    .bundled_candidates =
        {"~/.claude/local/claude", "~/.config/Claude/claude-code/*/claude",
         "~/.vscode*/extensions/anthropic.claude-code-*/resources/native-binary/claude",
         "~/.cursor*/extensions/anthropic.claude-code-*/resources/native-binary/claude",
         "~/Library/Application Support/Claude/claude-code/*/claude.app/Contents/MacOS/claude"},
    .login_command = "claude auth login",
    .resume_arguments = {"--resume"},
    .home_variable = "CLAUDE_CONFIG_DIR",
    .home_folder = ".claude",
    .session_id_variables = {"CLAUDE_CODE_SESSION_ID"},
    .session_variables = {"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_MESSAGING_*",
                          "CLAUDE_EFFORT", "CLAUDE_PID", "CLAUDE_PROJECT_DIR"},
    .passed_variables = {"CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
                         "CLAUDE_CODE_CLIENT_*", "CLAUDE_CODE_MAX_RETRIES", "DISABLE_AUTOUPDATER",
                         "DISABLE_ERROR_REPORTING", "DISABLE_TELEMETRY"},
    .key_variables = {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY",
                      "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_FOUNDRY",
                      "CLAUDE_CODE_USE_VERTEX"},
    .endpoint_variables = {"ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_DEFAULT_*"},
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
