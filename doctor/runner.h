// Choosing checks and running them. Link //doctor/checks to have any.

#ifndef YOKE_DOCTOR_RUNNER_H_
#define YOKE_DOCTOR_RUNNER_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "doctor/check.h"
#include "doctor/report.pb.h"

namespace yoke::doctor {

inline constexpr std::string_view kPass = "pass";
inline constexpr std::string_view kWarn = "warn";
inline constexpr std::string_view kFail = "fail";
inline constexpr std::string_view kNotApplicable = "not_applicable";

// `directory`, with this process's environment, now.
Subject SubjectAt(const std::string& directory, Host* host);

// The choices add up. With none, it is the quick set.
struct Scope {
  int sets = 0;  // Traits.
  bool full = false;
  bool project_checks = false;
  std::vector<std::string> only;  // Each may hold several names, between commas.
};

// In order. A name that is unknown, or needs the host that the subject lacks, is a UsageError.
absl::StatusOr<Checks> SelectChecks(const Scope& scope, const Subject& subject);

struct RunSettings {
  bool fix = false;  // First apply the remedies, one check after another.
  std::string_view command = "yoke doctor run";  // For recoveries.
};

// Runs them side by side. Of several that could not run for one cause, the first fails with it and
// the others warn.
Report RunChecks(std::span<const Check> checks, const Subject& subject,
                 const RunSettings& settings = {});

}  // namespace yoke::doctor

#endif  // YOKE_DOCTOR_RUNNER_H_
