#include "relay/hooks/hook_state.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/sha256.h"

namespace yoke {
namespace {

std::string MemoryPath(const std::string& hooks_folder, std::string_view session_id) {
  return absl::StrCat(hooks_folder, "/sessions/", session_id);
}

std::string FiredPath(const std::string& hooks_folder, std::string_view harness,
                      std::string_view root) {
  return absl::StrCat(hooks_folder, "/fired/", harness, "-", Sha256Hex(root).substr(0, 16));
}

std::optional<absl::Time> Modified(const std::string& path) {
  const absl::StatusOr<FileInfo> info = Stat(path);
  return info.ok() ? std::optional(info->modified) : std::nullopt;
}

// These files can be made again, so none is worth waiting for the disk.
absl::Status Overwrite(const std::string& path, std::string_view bytes) {
  ABSL_RETURN_IF_ERROR(MakeDirectories(std::string(Dirname(path))));
  ABSL_ASSIGN_OR_RETURN(const Fd file, OpenFile(path, O_WRONLY | O_CREAT | O_TRUNC));
  return WriteAll(file.get(), path, bytes);
}

}  // namespace

absl::StatusOr<LockedMemory> LockedMemory::Open(const std::string& hooks_folder,
                                                std::string_view session_id) {
  LockedMemory locked;
  locked.path_ = MemoryPath(hooks_folder, session_id);
  absl::StatusOr<Fd> file = LockFile(locked.path_, /*wait=*/true);
  if (absl::IsNotFound(file.status())) {
    ABSL_RETURN_IF_ERROR(MakeDirectories(std::string(Dirname(locked.path_))));
    file = LockFile(locked.path_, /*wait=*/true);
  }
  ABSL_ASSIGN_OR_RETURN(locked.file_, std::move(file));
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, ReadAll(locked.file_.get(), locked.path_));
  if (!locked.memory_.ParseFromString(bytes)) locked.memory_.Clear();
  return locked;
}

absl::Status LockedMemory::Save() {
  const std::string bytes = memory_.SerializeAsString();
  const auto size = static_cast<ssize_t>(bytes.size());
  if (pwrite(file_.get(), bytes.data(), size, 0) != size || ftruncate(file_.get(), size) != 0) {
    return SystemError(errno, "write", path_);
  }
  return absl::OkStatus();
}

std::optional<absl::Time> LastHookOfSession(const std::string& hooks_folder,
                                            std::string_view session_id) {
  return Modified(MemoryPath(hooks_folder, session_id));
}

void NoteHookFired(const std::string& hooks_folder, std::string_view harness,
                   std::string_view root) {
  Overwrite(FiredPath(hooks_folder, harness, root), root).IgnoreError();
}

std::optional<absl::Time> LastHookInCheckout(const std::string& hooks_folder,
                                             std::string_view harness, std::string_view root) {
  return Modified(FiredPath(hooks_folder, harness, root));
}

void NoteHookFailure(const std::string& hooks_folder, const absl::Status& status) {
  Overwrite(JoinPath(hooks_folder, "last-failure"), FormatRefusal(status)).IgnoreError();
}

std::optional<HookFailure> LastHookFailure(const std::string& hooks_folder) {
  const std::string path = JoinPath(hooks_folder, "last-failure");
  const std::optional<absl::Time> at = Modified(path);
  if (!at) return std::nullopt;
  return HookFailure{*at, ReadFile(path).value_or("")};
}

void PruneHookMemories(const std::string& hooks_folder, absl::Time cutoff) {
  for (const std::string& id :
       ListDirectory(MemoryPath(hooks_folder, "")).value_or(std::vector<std::string>())) {
    if (LastHookOfSession(hooks_folder, id) < cutoff) {
      RemoveTree(MemoryPath(hooks_folder, id)).IgnoreError();
    }
  }
}

}  // namespace yoke
