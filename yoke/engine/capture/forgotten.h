// How the main partition takes part in `yield forget`.

#ifndef YOKE_ENGINE_CAPTURE_FORGOTTEN_H_
#define YOKE_ENGINE_CAPTURE_FORGOTTEN_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/registry.h"  // IWYU pragma: export
#include "yoke/engine/call.h"

namespace yoke {

// One of a session, a folder and a period, of the caller's.
struct ForgetScope {
  std::string session;  // An id, or its start.
  std::string folder;
  absl::Time since;
  absl::Time until;

  bool is_period() const { return since < until; }
};

// Add one with a Registered<ForgetObserver>.
struct ForgetObserver {
  // The conversations that it knows to lie wholly in the scope, captured or not.
  absl::StatusOr<std::vector<std::string>> (*find)(Call&, const ForgetScope&);
  // Erases what it has of those conversations and of the period. db() is writable.
  absl::Status (*erase)(Call&, const ForgetScope&, const std::set<std::string>& conversations);
};

}  // namespace yoke

#endif  // YOKE_ENGINE_CAPTURE_FORGOTTEN_H_
