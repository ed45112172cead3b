// The doctor on this computer, as one call.

#ifndef YOKE_YOKE_CLI_DOCTOR_RUN_DOCTOR_H_
#define YOKE_YOKE_CLI_DOCTOR_RUN_DOCTOR_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "doctor/report.pb.h"
#include "yoke/api/doctor/doctor.pb.h"

namespace yoke {

// Examines this computer and the repository that holds `directory`, loading the config afresh. A
// failed check is part of the report; the only refusals are a bad name in `only` and a `junit` file
// that cannot be written. `session_id` replaces the one in the environment. Thread-safe.
absl::StatusOr<doctor::Report> RunDoctor(const api::DoctorRequest& request,
                                         const std::string& directory,
                                         std::string_view session_id = "");

}  // namespace yoke

#endif  // YOKE_YOKE_CLI_DOCTOR_RUN_DOCTOR_H_
