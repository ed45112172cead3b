#include "yoke/route/files.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "routing/availability.h"
#include "routing/machine.h"
#include "routing/meter.h"
#include "routing/selector.h"
#include "routing/surface.h"
#include "yoke/api/json.h"
#include "yoke/config/keys.h"

namespace yoke {
namespace {

absl::Status Fault(std::string_view message, std::string_view hint) {
  return Refusal("payload_invalid", message, hint, absl::StatusCode::kInvalidArgument);
}

absl::Status At(std::string_view code, std::string_view place, const absl::Status& fault) {
  if (fault.ok()) return fault;
  return Refusal(code, absl::StrCat(place, ": ", fault.message()), RecoveryHint(fault),
                 absl::StatusCode::kInvalidArgument);
}

// A heartbeat's unknown state may come from a newer relay, but in a file it is a slip.
absl::Status CheckState(std::string_view field, std::string& value,
                        std::span<const std::string_view> names) {
  value = absl::AsciiStrToLower(absl::StripAsciiWhitespace(value));
  if (value.empty() || std::ranges::count(names, value) > 0) return absl::OkStatus();
  return Fault(absl::StrCat(field, " cannot be ", routing::Quoted(value), "."),
               absl::StrCat("Use one of ", absl::StrJoin(names, ", "), "."));
}

// Also fills in what a file that was written by hand may leave out.
absl::Status CheckReading(fleet::SurfaceReading& reading) {
  fleet::ModelListing& listing = *reading.mutable_listing();
  ABSL_RETURN_IF_ERROR(CheckState("sign_in", *reading.mutable_sign_in(), routing::kSignInNames));
  ABSL_RETURN_IF_ERROR(CheckState("billing", *reading.mutable_billing(), routing::kBillingNames));
  ABSL_RETURN_IF_ERROR(
      CheckState("listing.status", *listing.mutable_status(), routing::kAvailabilityNames));
  if (listing.status().empty() && !listing.models().empty()) listing.set_status("ok");
  for (fleet::Meter* meter : {reading.mutable_meter(), reading.mutable_worker_meter()}) {
    ABSL_RETURN_IF_ERROR(
        CheckState("meter.status", *meter->mutable_status(), routing::kAvailabilityNames));
    if (meter->status().empty() && !meter->windows().empty()) meter->set_status("ok");
    if (std::max<size_t>(meter->windows_size(), meter->refusals_size()) > routing::kMaxWindows) {
      return Fault("A meter has too many windows.",
                   absl::StrCat("Keep at most ", routing::kMaxWindows, "."));
    }
  }
  if (routing::FindSurface(reading.surface()) == nullptr && reading.sign_in() == "signed_in") {
    return routing::UnsupportedSurface(reading.surface());
  }
  if (reading.version().empty() && reading.sign_in() == "signed_in") reading.set_version("unknown");
  if (!listing.digest().empty() && listing.models().empty()) {
    return Fault(absl::StrCat("The models of ", reading.surface(), " were left out."),
                 "Write the file with: yoke machines list --models --json");
  }
  listing.clear_digest();
  return absl::OkStatus();
}

absl::Status CheckMachine(fleet::Machine& machine) {
  fleet::Heartbeat& heartbeat = *machine.mutable_heartbeat();
  if (heartbeat.machine_id().empty()) heartbeat.set_machine_id(heartbeat.name());
  if (heartbeat.machine_id().empty()) {
    return Fault("This machine has no name.", "Give its heartbeat a name or a machine_id.");
  }
  for (fleet::SurfaceReading& reading : *heartbeat.mutable_surfaces()) {
    ABSL_RETURN_IF_ERROR(CheckReading(reading));
  }
  return absl::OkStatus();
}

absl::Status ParseEvent(std::string_view line, api::TraceEvent& event) {
  ABSL_RETURN_IF_ERROR(JsonToMessage(line, event));
  if (!event.has_at() || event.event_case() == api::TraceEvent::EVENT_NOT_SET) {
    return Fault("This is not an event.", "Give it \"at\", and a machine, meter, work or weight.");
  }
  const auto valid = [](double amount) { return std::isfinite(amount) && amount >= 0; };
  if (!valid(event.weight().factor()) || !valid(event.meter().used_percent()) ||
      !valid(event.work().minutes()) ||
      !std::ranges::all_of(event.work().costs(), valid, &api::TraceCost::percent)) {
    return Fault("An amount is negative or not a number.", "Correct it.");
  }
  return event.has_machine() ? CheckMachine(*event.mutable_machine()) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<Json> ReadRoutingConfig(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(Json document, ReadJsonFile(path));
  ABSL_RETURN_IF_ERROR(ValidateConfig(document).ToStatus(path));
  return document;
}

absl::StatusOr<api::MachineList> ParseFleetFile(std::string_view text, std::string_view name) {
  constexpr std::string_view kCode = "fleet_invalid";
  ABSL_ASSIGN_OR_RETURN(const Json document, ParseJson(text, name));
  const Json& result = Member(document, "result");
  api::MachineList list;
  ABSL_RETURN_IF_ERROR(
      At(kCode, name, JsonToMessage(DumpJson(result.is_null() ? document : result), list)));
  absl::flat_hash_set<std::string> ids;
  for (fleet::Machine& machine : *list.mutable_machines()) {
    const std::string place = absl::StrCat(name, ": $.machines[", ids.size(), "]");
    ABSL_RETURN_IF_ERROR(At(kCode, place, CheckMachine(machine)));
    if (!ids.insert(machine.heartbeat().machine_id()).second) {
      return At(kCode, place,
                Fault("This machine is listed twice.", "Give each its own machine_id."));
    }
  }
  return list;
}

absl::StatusOr<api::Trace> ParseTraceFile(std::string_view text, std::string_view name) {
  api::Trace trace;
  int number = 0;
  for (const std::string_view line : absl::StrSplit(StripByteOrderMark(text), '\n')) {
    ++number;
    if (absl::StripAsciiWhitespace(line).empty()) continue;
    const absl::Status parsed = ParseEvent(line, *trace.add_events());
    if (!parsed.ok()) return At("trace_invalid", absl::StrCat(name, ", line ", number), parsed);
  }
  SortTrace(trace);
  return trace;
}

void SortTrace(api::Trace& trace) {
  std::stable_sort(trace.mutable_events()->pointer_begin(), trace.mutable_events()->pointer_end(),
                   [](const api::TraceEvent* a, const api::TraceEvent* b) {
                     return FromTimestamp(a->at()) < FromTimestamp(b->at());
                   });
}

std::string FormatTraceFile(const api::Trace& trace) {
  std::string text;
  for (const api::TraceEvent& event : trace.events()) {
    absl::StrAppend(&text, MessageToJson(event), "\n");
  }
  return text;
}

}  // namespace yoke
