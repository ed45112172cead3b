// The files under ~/.yoke/hooks from which hooks answer. Any number of processes and threads may
// use them at once. docs/hooks.md describes the formats.

#ifndef YOKE_RELAY_HOOKS_HOOK_STATE_H_
#define YOKE_RELAY_HOOKS_HOOK_STATE_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/file.h"
#include "relay/hooks/hooks.pb.h"

namespace yoke {

// One session's memory, locked until this is destroyed.
class LockedMemory {
 public:
  // A memory that is absent or damaged starts empty.
  static absl::StatusOr<LockedMemory> Open(const std::string& hooks_folder,
                                           std::string_view session_id);

  hooks::Memory& memory() { return memory_; }
  absl::Status Save();

 private:
  LockedMemory() = default;

  std::string path_;
  Fd file_;
  hooks::Memory memory_;
};

// When a hook of that session last ran on this computer.
std::optional<absl::Time> LastHookOfSession(const std::string& hooks_folder,
                                            std::string_view session_id);

// When a hook of that agent last ran in the checkout at `root`.
void NoteHookFired(const std::string& hooks_folder, std::string_view harness,
                   std::string_view root);
std::optional<absl::Time> LastHookInCheckout(const std::string& hooks_folder,
                                             std::string_view harness, std::string_view root);

// A hook that fails lets the agent carry on, and leaves its reason here.
struct HookFailure {
  absl::Time at;
  std::string text;
};
void NoteHookFailure(const std::string& hooks_folder, const absl::Status& status);
std::optional<HookFailure> LastHookFailure(const std::string& hooks_folder);

// Forgets the sessions whose hooks have not run since `cutoff`.
void PruneHookMemories(const std::string& hooks_folder, absl::Time cutoff);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_HOOK_STATE_H_
