// The guard of a restricted run: a hook that lets the agent read and edit in one folder and run
// tests, and refuses all else. It tells the run's supervisor through two files in `state`, a folder
// that the run cannot edit:
//
//   guard.alive    the agent does run our hooks
//   guard.stopped  why the run must stop. From then on every call is refused

#ifndef YOKE_RELAY_GUARD_GUARD_H_
#define YOKE_RELAY_GUARD_GUARD_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "relay/guard/guard_harness.h"

namespace yoke {

// Judges what the agent passed to its hook. A refusal's message is a sentence for the run's owner.
absl::Status JudgeToolCall(const GuardHarness& harness, std::string_view payload,
                           const std::string& folder, std::span<const std::string> own_tests = {});

// Hooks that run `judge`, which must exit 0 to allow a call, and else write the reason to stderr.
// If it cannot be run, crashes or hangs, the call is refused and the run stopped just the same.
GuardHooks HooksAround(std::span<const std::string> judge, const std::string& state);

// Why the run must stop, if it must. Once the model has answered, the hooks must have been heard.
std::optional<std::string> GuardObjection(const std::string& state, bool model_answered);

}  // namespace yoke

#endif  // YOKE_RELAY_GUARD_GUARD_H_
