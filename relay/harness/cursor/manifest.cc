#include "relay/harness/manifest.h"

#include "base/registry.h"

namespace yoke {
namespace {

const Registered<Manifest> kManifest({
    .id = "cursor",
    .folder = "cursor",
    .name = "Cursor",
    .surfaces = {{"cursor-cli", "2026.10.01"}, {"cursor-desktop", "3.17.8"}},
    .executable = "cursor-agent",
    .bundled_candidates = {"~/.local/share/cursor-agent/versions/*/cursor-agent"},
    .login_command = "cursor-agent login",
    .resume_arguments = {"--resume"},
    .home_folder = ".cursor",
    .session_variables = {"CURSOR_AGENT"},
    .passed_variables = {"CURSOR_CONFIG_DIR"},
    .key_variables = {"CURSOR_API_KEY"},
    .agent_wake = {.idle_mechanism = "notify_on_output"},
});

}  // namespace
}  // namespace yoke
