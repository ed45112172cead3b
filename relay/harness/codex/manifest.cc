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
    .bundled_candidates = {"~/.vscode*/extensions/openai.chatgpt-*/bin/*/codex",
                           "~/.cursor*/extensions/openai.chatgpt-*/bin/*/codex",
                           "/Applications/Codex.app/Contents/Resources/codex"},
    .login_command = "codex login",
    .resume_arguments = {"resume"},
    .home_variable = "CODEX_HOME",
    .home_folder = ".codex",
    .session_id_variables = {"CODEX_THREAD_ID", "CODEX_SESSION_ID"},
    .session_variables = {"CODEX_SANDBOX*"},
    .passed_variables = {"CODEX_CA_CERTIFICATE", "CODEX_SQLITE_HOME"},
    .key_variables = {"CODEX_API_KEY", "OPENAI_API_KEY"},
    .endpoint_variables = {"OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"},
});

}  // namespace
}  // namespace yoke
