// A report for people and for CI.

#ifndef YOKE_DOCTOR_RENDER_H_
#define YOKE_DOCTOR_RENDER_H_

#include <string>

#include "absl/status/status.h"
#include "base/terminal.h"
#include "doctor/report.pb.h"

namespace yoke::doctor {

// A line for each check that starts PASS, WARN, FAIL or N/A, its recoveries below it, then counts.
void RenderReport(const Report& report, Terminal& out);

// JUnit XML. A warning is a case that passed, with output; not applicable is skipped.
std::string JunitXml(const Report& report);

// The file may also be a pipe or a device.
absl::Status WriteJunitXml(const Report& report, const std::string& path);

}  // namespace yoke::doctor

#endif  // YOKE_DOCTOR_RENDER_H_
