// The files that yoke-route reads. A fault names the file and the place in it.

#ifndef YOKE_ROUTE_FILES_H_
#define YOKE_ROUTE_FILES_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/json.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/api/machines/trace.pb.h"

namespace yoke {

// A config.json, with its routing keys checked.
absl::StatusOr<Json> ReadRoutingConfig(const std::string& path);

// The output of `yoke machines list --models --json`, or only its result.
absl::StatusOr<api::MachineList> ParseFleetFile(std::string_view text, std::string_view name);

// The events come back in order of time.
absl::StatusOr<api::Trace> ParseTraceFile(std::string_view text, std::string_view name);

// By time, keeping the order of events at one time.
void SortTrace(api::Trace& trace);

std::string FormatTraceFile(const api::Trace& trace);

}  // namespace yoke

#endif  // YOKE_ROUTE_FILES_H_
