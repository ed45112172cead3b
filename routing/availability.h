// Which models one surface of one machine offers. They are observed, never declared.

#ifndef YOKE_ROUTING_AVAILABILITY_H_
#define YOKE_ROUTING_AVAILABILITY_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/time/time.h"

namespace yoke::routing {

// Of a model list or a meter.
enum class Availability : uint8_t {
  kUnknown,      // It has never answered.
  kOk,           // It answered the last time that it was asked.
  kStale,        // It did not, and this is what it said before.
  kUnsupported,  // There is no way to ask.
};
inline constexpr std::array<std::string_view, 4> kAvailabilityNames = {"unknown", "ok", "stale",
                                                                       "unsupported"};

constexpr bool CarriesData(Availability status) {
  return status == Availability::kOk || status == Availability::kStale;
}

// The status of a reading that was `before` when the next attempt fails.
constexpr Availability AfterFailure(Availability before) {
  return CarriesData(before) ? Availability::kStale : Availability::kUnknown;
}

struct ModelEntry {
  std::string model;
  std::string description;
  std::vector<std::string> efforts;  // Empty if the vendor published none.
  std::string default_effort;
  std::string replaced_by;
  std::optional<absl::Time> retires_at;
  std::string resolved_model;  // If `model` is an alias.
  bool is_default = false;
  bool takes_no_effort = false;

  bool operator==(const ModelEntry&) const = default;

  template <typename H>
  friend H AbslHashValue(H hash, const ModelEntry& entry) {
    return H::combine(std::move(hash), entry.model, entry.description, entry.efforts);
  }
};

struct Listing {
  Availability status = Availability::kUnknown;
  std::string reason;
  std::string source;
  std::optional<absl::Time> observed_at;
  std::vector<ModelEntry> models;
  bool partial = false;
  std::string digest;  // If not empty, listings with one digest have the same models.

  bool operator==(const Listing&) const = default;

  // Whether a model's absence from `models` shows that it cannot be selected.
  bool complete() const { return CarriesData(status) && !partial; }
};

// What to publish after a probe. One that failed, or found no models, withdraws nothing: the list
// and its observation time stay, and become stale.
inline Listing MergeListing(Listing before, Listing probe) {
  if (probe.status == Availability::kOk && !probe.models.empty()) return probe;
  if (probe.status == Availability::kUnsupported) {
    return {.status = probe.status, .reason = std::move(probe.reason)};
  }
  if (!CarriesData(before.status)) before = {.source = std::move(probe.source)};
  before.status = AfterFailure(before.status);
  before.reason = probe.reason.empty() ? "it listed no models" : std::move(probe.reason);
  return before;
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_AVAILABILITY_H_
