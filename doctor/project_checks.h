// The programs that a project keeps in .yoke/doctor/.

#ifndef YOKE_DOCTOR_PROJECT_CHECKS_H_
#define YOKE_DOCTOR_PROJECT_CHECKS_H_

#include <cstddef>
#include <string_view>

#include "doctor/check.h"

namespace yoke::doctor {

inline constexpr std::string_view kProjectCheckPrefix = "project:";

// A check for each, in no set: a cloned repository is not trusted. Listing them runs nothing.
Checks ProjectChecks(const Subject& subject);

// Says that the project has `count` checks which were not asked for, or has none.
Check ProjectChecksNote(size_t count);

}  // namespace yoke::doctor

#endif  // YOKE_DOCTOR_PROJECT_CHECKS_H_
