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
    .login_command = "cursor-agent login",
    .home_folder = ".cursor",
    .agent_wake = {.idle_mechanism = "notify_on_output"},
});

}  // namespace
}  // namespace yoke
