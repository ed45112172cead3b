#include "relay/snapshot/scratch.h"

#include <fcntl.h>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/git.h"
#include "base/id.h"
#include "relay/snapshot/object.h"

namespace yoke {

absl::StatusOr<std::shared_ptr<const ScratchFolder>> ScratchFolder::Create(
    const std::string& parent) {
  ABSL_RETURN_IF_ERROR(MakeDirectories(parent));
  ABSL_ASSIGN_OR_RETURN(const Fd creating, LockFile(JoinPath(parent, "lock"), /*wait=*/true));
  ABSL_ASSIGN_OR_RETURN(const auto names, ListDirectory(parent));
  for (const std::string& name : names) {
    const std::string other = JoinPath(parent, name);
    if (name.starts_with("scratch-") && LockFile(JoinPath(other, "lock"), /*wait=*/false).ok()) {
      RemoveTree(other).IgnoreError();
    }
  }
  std::string path = JoinPath(CanonicalPath(parent), "scratch-" + RandomHex(6));
  ABSL_RETURN_IF_ERROR(MakeDirectories(path));
  ABSL_ASSIGN_OR_RETURN(Fd lock, LockFile(JoinPath(path, "lock"), /*wait=*/true));
  return std::make_shared<const ScratchFolder>(std::move(path), std::move(lock));
}

std::string ScratchFolder::GitFolder(size_t id_size) {
  return id_size == kSha256Size ? "sha256" : "sha1";
}

absl::StatusOr<Command> ScratchFolder::NeutralGit(size_t id_size,
                                                  const std::vector<std::string>& args) const {
  const std::string folder = Path(GitFolder(id_size));
  if (!Exists(JoinPath(folder, "HEAD"))) {
    ABSL_RETURN_IF_ERROR(MakeDirectories(JoinPath(folder, "objects")));
    ABSL_RETURN_IF_ERROR(MakeDirectories(JoinPath(folder, "refs")));
    ABSL_RETURN_IF_ERROR(WriteFileAtomically(
        JoinPath(folder, "config"),
        absl::StrCat("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ",
                     GitFolder(id_size), "\n")));
    ABSL_RETURN_IF_ERROR(WriteFileAtomically(JoinPath(folder, "HEAD"), "ref: refs/heads/none\n"));
  }
  Command command = GitCommand(JoinPath(folder, "refs"), args);
  Environment& environment = *command.environment;
  std::erase_if(environment, [](const auto& pair) { return pair.first.starts_with("GIT_CONFIG"); });
  environment["GIT_DIR"] = folder;
  environment["GIT_CONFIG_GLOBAL"] = "/dev/null";
  environment["GIT_CONFIG_NOSYSTEM"] = "1";
  return command;
}

absl::Status WriteScratchFile(const std::string& path, std::string_view bytes) {
  // Truncating instead would make ext4 flush the file when it is closed.
  ABSL_RETURN_IF_ERROR(RemoveTree(path));
  ABSL_ASSIGN_OR_RETURN(const Fd file, OpenFile(path, O_WRONLY | O_CREAT | O_EXCL));
  return WriteAll(file.get(), path, bytes);
}

}  // namespace yoke
