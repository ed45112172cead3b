#include "relay/hooks/worker_hooks.h"

#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/json.h"
#include "relay/hooks/harness_api.h"
#include "relay/hooks/hook_file.h"

namespace yoke {

absl::StatusOr<std::vector<std::string>> PrepareWorkerHooks(const Manifest& manifest,
                                                            const std::string& directory) {
  const HookHarness* harness = FindHookHarness(manifest.id);
  if (harness == nullptr) return std::vector<std::string>();
  if (harness->worker_arguments != nullptr) return harness->worker_arguments(harness->format);

  const std::string path = JoinPath(directory, harness->project_file);
  if (Exists(path) || !IsWithin(CanonicalPath(path), CanonicalPath(directory))) {
    return std::vector<std::string>();
  }
  const std::string folder(Dirname(path));
  const std::string ignore = JoinPath(folder, ".gitignore");
  Json file = Json::object();
  ABSL_RETURN_IF_ERROR(AddYokeHooks(harness->format, HookLevel::kWorker, path, file));
  ABSL_RETURN_IF_ERROR(MakeDirectories(folder, 0755));
  if (!Exists(ignore)) {
    ABSL_RETURN_IF_ERROR(
        WriteFileAtomically(ignore, absl::StrCat("/.gitignore\n/", Basename(path), "\n"), 0644));
  }
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(path, DumpJson(file, 2) + "\n", 0644));
  return std::vector<std::string>();
}

}  // namespace yoke
