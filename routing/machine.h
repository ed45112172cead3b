// One machine, as much of it as routing needs.

#ifndef YOKE_ROUTING_MACHINE_H_
#define YOKE_ROUTING_MACHINE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "routing/availability.h"
#include "routing/meter.h"

namespace yoke::routing {

// A machine that has been silent for longer takes no work.
inline constexpr absl::Duration kLiveFor = absl::Minutes(3);

enum class SignIn : uint8_t { kUnknown, kSignedIn, kSignedOut };
inline constexpr std::array<std::string_view, 3> kSignInNames = {"unknown", "signed_in",
                                                                 "signed_out"};

enum class Billing : uint8_t { kUnknown, kPlan, kApiKey };
inline constexpr std::array<std::string_view, 3> kBillingNames = {"unknown", "plan", "api_key"};

// The machine's entries in the two preferred maps. Empty is unset.
struct Defaults {
  std::string model;  // A selector, so it may carry a context window.
  std::string effort;

  bool operator==(const Defaults&) const = default;
};

struct SurfaceReading {
  std::string surface;
  std::string version;  // Empty if it is not installed.
  bool version_below_floor = false;
  SignIn sign_in = SignIn::kUnknown;
  std::string login_command;
  Billing billing = Billing::kUnknown;
  std::string vendor_account;  // Machines with the same one share their meters, unless it is empty.
  Defaults defaults;
  Listing listing;
  Meter meter;
  Meter worker_meter;

  bool operator==(const SurfaceReading&) const = default;
};

struct Machine {
  std::string id;
  std::string name;
  std::vector<std::string> projects;
  std::vector<SurfaceReading> surfaces;
  std::optional<int32_t> max_lanes;
  int32_t live_lanes = 0;
  std::optional<absl::Time> seen_at;  // If absent, it is taken to be live.
  bool offline = false;
  bool borrowed = false;  // It is not the requester's own.

  bool operator==(const Machine&) const = default;

  absl::Time live_until() const {
    if (offline) return absl::InfinitePast();
    return seen_at ? *seen_at + kLiveFor : absl::InfiniteFuture();
  }
};

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_MACHINE_H_
