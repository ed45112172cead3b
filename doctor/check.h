// What a check is. A file under doctor/checks/ adds its own with a Registered<Checks>.

#ifndef YOKE_DOCTOR_CHECK_H_
#define YOKE_DOCTOR_CHECK_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "base/environment.h"
#include "base/git.h"
#include "relay/harness/manifest.h"

namespace yoke::doctor {

class Host;

// What is under examination.
struct Subject {
  Environment environment;
  std::optional<Checkout> checkout;  // Absent outside a repository.
  AgentSession session;
  absl::Time now;
  Host* host = nullptr;  // Null in yoke-doctor.
};

// A repair that is safe to make unasked, and to make twice.
struct Remedy {
  std::string action;  // Completes "Run --fix to ...".
  std::function<absl::Status()> apply;
};

struct Finding {
  absl::Status refusal;
  bool fails = false;
  std::optional<Remedy> remedy;  // It is the recovery of a refusal that has no hint.
};

// What one check saw. A finding outweighs Pass() and NotApplicable(); a check that says nothing at
// all has failed.
struct Findings {
  void Pass(std::string what) { passed = std::move(what); }
  void NotApplicable(std::string why) { skipped = std::move(why); }
  void Warn(absl::Status refusal, std::optional<Remedy> remedy = {}) {
    found.push_back({std::move(refusal), false, std::move(remedy)});
  }
  void Fail(absl::Status refusal, std::optional<Remedy> remedy = {}) {
    found.push_back({std::move(refusal), true, std::move(remedy)});
  }

  std::string passed;
  std::string skipped;
  std::vector<Finding> found;
};

// Bits of Check::traits. A check in no set runs with --full or by name.
enum Trait {
  kQuick = 1,
  kSession = 2,
  kYokeStatus = 4,  // The status commands show these checks' failures, so they must be instant.
  kYieldStatus = 8,
  kNeedsHost = 16,
};

struct Check {
  int order;  // Lower is shown first. A cause comes before what it keeps from running.
  std::string name;
  std::string_view summary;
  int traits;
  // Runs beside the others, and changes nothing of the user's. An error means it could not run.
  std::function<absl::Status(const Subject&, Findings&)> run;
};

using Checks = std::vector<Check>;

}  // namespace yoke::doctor

#endif  // YOKE_DOCTOR_CHECK_H_
