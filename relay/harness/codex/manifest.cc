#include "relay/harness/manifest.h"

#include "base/registry.h"

namespace yoke {
namespace {

const Registered<Manifest> kManifest({
    .id = "codex",
    .folder = "codex",
    .name = "Codex",
    .surfaces = {{"codex-cli", "0.161.0"},
                 {"codex-desktop", "26.814.41407"},
                 {"codex-vscode", "0.161.0"}},
    .executable = "codex",
    .login_command = "codex login",
    .home_variable = "CODEX_HOME",
    .home_folder = ".codex",
    .session_id_variables = {"CODEX_THREAD_ID", "CODEX_SESSION_ID"},
});

}  // namespace
}  // namespace yoke
