// Changes to files that users own, worked out before any is made so that they can be shown.

#ifndef YOKE_RELAY_HOOKS_WRITE_PLAN_H_
#define YOKE_RELAY_HOOKS_WRITE_PLAN_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "relay/hooks/setup_finding.h"

namespace yoke {

enum class WriteAction { kCreate, kUpdate, kLink, kRemove };

// "create", "update", "link" or "remove".
std::string_view WriteActionName(WriteAction action);

struct PlannedWrite {
  WriteAction action;
  std::string path;
  std::string content;                // For a link, its target.
  std::optional<std::string> before;  // What the file held when the plan was made.
  std::string purpose;
  mode_t mode = 0644;  // For a new file.
};

struct WritePlan {
  std::string root;  // Folders below it that a removal empties are removed too.
  std::vector<PlannedWrite> writes;
  std::vector<SetupFinding> left_alone;

  // Plans to turn `before` into `after`, if they differ. Nothing means no file.
  void Change(std::string path, std::optional<std::string> before, std::optional<std::string> after,
              std::string purpose);

  // Notes that a file stays as it is because of `refusal`.
  void LeaveAlone(const absl::Status& refusal);
};

// Nothing if there is no such file.
absl::StatusOr<std::optional<std::string>> ReadIfPresent(const std::string& path);

// The target of a symbolic link, or nothing if `path` is not one.
std::optional<std::string> LinkTarget(const std::string& path);

// Writes each file atomically, through symlinks and keeping modes. If one has changed since the
// plan was made, refuses with `file_changed` and writes nothing.
absl::Status ApplyWritePlan(const WritePlan& plan);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_WRITE_PLAN_H_
