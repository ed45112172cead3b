// A private folder for the files that git needs from us.

#ifndef YOKE_RELAY_SNAPSHOT_SCRATCH_H_
#define YOKE_RELAY_SNAPSHOT_SCRATCH_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "base/subprocess.h"

namespace yoke {

// Removed with this object, or after a crash by the next one that is created in the same parent.
class ScratchFolder {
 public:
  static absl::StatusOr<std::shared_ptr<const ScratchFolder>> Create(const std::string& parent);

  ScratchFolder(std::string path, Fd lock) : path_(std::move(path)), lock_(std::move(lock)) {}
  ~ScratchFolder() { RemoveTree(path_).IgnoreError(); }

  std::string Path(std::string_view name) const { return JoinPath(path_, name); }

  // `git ARGS` in an empty repository here, which has nobody's configuration, refs or remotes.
  // Its git folder is Path(GitFolder(id_size)). Thread-safe.
  absl::StatusOr<Command> NeutralGit(size_t id_size, const std::vector<std::string>& args) const;
  static std::string GitFolder(size_t id_size);

 private:
  std::string path_;
  Fd lock_;
};

// Replaces a file that need not survive a crash.
absl::Status WriteScratchFile(const std::string& path, std::string_view bytes);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_SCRATCH_H_
