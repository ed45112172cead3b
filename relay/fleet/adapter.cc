#include "relay/fleet/adapter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "routing/surface.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace yoke {
namespace {

// The first value of each enumeration is its "unknown".
template <typename Enum, size_t kSize>
Enum Named(const std::array<std::string_view, kSize>& names, std::string_view name) {
  return static_cast<Enum>((std::ranges::find(names, name) - names.begin()) % kSize);
}

template <typename Enum, size_t kSize>
std::string_view NameOf(const std::array<std::string_view, kSize>& names, Enum value) {
  return names[static_cast<size_t>(value)];
}

std::optional<absl::Time> TimeIf(bool present, const google::protobuf::Timestamp& time) {
  if (!present) return std::nullopt;
  return FromTimestamp(ToTimestamp(FromTimestamp(time)));  // Within range, so that sums are safe.
}

routing::SurfaceReading FromMessage(const fleet::SurfaceReading& message) {
  return {.surface = message.surface(),
          .version = message.version(),
          .version_below_floor = message.version_below_floor(),
          .sign_in = Named<routing::SignIn>(routing::kSignInNames, message.sign_in()),
          .login_command = message.login_command(),
          .billing = Named<routing::Billing>(routing::kBillingNames, message.billing()),
          .vendor_account = message.vendor_account(),
          .defaults = {message.defaults().model(), message.defaults().reasoning_effort()},
          .listing = yoke::FromMessage(message.listing()),
          .meter = yoke::FromMessage(message.meter()),
          .worker_meter = yoke::FromMessage(message.worker_meter())};
}

fleet::SurfaceReading ToMessage(const routing::SurfaceReading& reading) {
  fleet::SurfaceReading message;
  message.set_surface(reading.surface);
  message.set_version(reading.version);
  message.set_version_below_floor(reading.version_below_floor);
  message.set_sign_in(NameOf(routing::kSignInNames, reading.sign_in));
  message.set_login_command(reading.login_command);
  message.set_billing(NameOf(routing::kBillingNames, reading.billing));
  message.set_vendor_account(reading.vendor_account);
  message.mutable_defaults()->set_model(reading.defaults.model);
  message.mutable_defaults()->set_reasoning_effort(reading.defaults.effort);
  *message.mutable_listing() = yoke::ToMessage(reading.listing);
  *message.mutable_meter() = yoke::ToMessage(reading.meter);
  *message.mutable_worker_meter() = yoke::ToMessage(reading.worker_meter);
  return message;
}

}  // namespace

routing::Listing FromMessage(const fleet::ModelListing& message) {
  routing::Listing listing = {
      .status = Named<routing::Availability>(routing::kAvailabilityNames, message.status()),
      .reason = message.reason(),
      .source = message.source(),
      .observed_at = TimeIf(message.has_observed_at(), message.observed_at()),
      .partial = message.partial(),
      .digest = message.digest()};
  listing.models.reserve(message.models_size());
  for (const fleet::ModelEntry& entry : message.models()) {
    listing.models.push_back(
        {.model = entry.model(),
         .description = entry.description(),
         .efforts = {entry.reasoning_efforts().begin(), entry.reasoning_efforts().end()},
         .default_effort = entry.default_reasoning_effort(),
         .replaced_by = entry.replaced_by(),
         .retires_at = TimeIf(entry.has_retires_at(), entry.retires_at()),
         .resolved_model = entry.resolved_model(),
         .is_default = entry.is_default(),
         .takes_no_effort = entry.takes_no_effort()});
  }
  return listing;
}

fleet::ModelListing ToMessage(const routing::Listing& listing) {
  fleet::ModelListing message;
  message.set_status(NameOf(routing::kAvailabilityNames, listing.status));
  message.set_reason(listing.reason);
  message.set_source(listing.source);
  if (listing.observed_at) *message.mutable_observed_at() = ToTimestamp(*listing.observed_at);
  message.set_partial(listing.partial);
  message.set_digest(listing.digest);
  for (const routing::ModelEntry& model : listing.models) {
    fleet::ModelEntry& entry = *message.add_models();
    entry.set_model(model.model);
    entry.set_description(model.description);
    entry.mutable_reasoning_efforts()->Assign(model.efforts.begin(), model.efforts.end());
    entry.set_default_reasoning_effort(model.default_effort);
    entry.set_replaced_by(model.replaced_by);
    if (model.retires_at) *entry.mutable_retires_at() = ToTimestamp(*model.retires_at);
    entry.set_resolved_model(model.resolved_model);
    entry.set_is_default(model.is_default);
    entry.set_takes_no_effort(model.takes_no_effort);
  }
  return message;
}

routing::Meter FromMessage(const fleet::Meter& message) {
  routing::Meter meter = {
      .status = Named<routing::Availability>(routing::kAvailabilityNames, message.status()),
      .reason = message.reason(),
      .source = message.source(),
      .plan_tier = message.plan_tier(),
      .observed_at = TimeIf(message.has_observed_at(), message.observed_at())};
  for (const fleet::MeterWindow& in : message.windows()) {
    routing::Window& window = meter.windows.emplace_back(in.scope());
    if (in.has_window_minutes()) window.minutes = in.window_minutes();
    if (in.has_used_percent() && std::isfinite(in.used_percent())) {
      window.used_percent = in.used_percent();
    }
    window.resets_at = TimeIf(in.has_resets_at(), in.resets_at());
    window.observed_at = TimeIf(in.has_observed_at(), in.observed_at());
  }
  for (const fleet::LimitRefusal& in : message.refusals()) {
    meter.refusals.push_back({in.scope(), TimeIf(in.has_refused_at(), in.refused_at()),
                              TimeIf(in.has_resets_at(), in.resets_at())});
  }
  return meter;
}

fleet::Meter ToMessage(const routing::Meter& meter) {
  fleet::Meter message;
  message.set_status(NameOf(routing::kAvailabilityNames, meter.status));
  message.set_reason(meter.reason);
  message.set_source(meter.source);
  message.set_plan_tier(meter.plan_tier);
  if (meter.observed_at) *message.mutable_observed_at() = ToTimestamp(*meter.observed_at);
  for (const routing::Window& window : meter.windows) {
    fleet::MeterWindow& out = *message.add_windows();
    out.set_scope(window.scope);
    if (window.minutes) out.set_window_minutes(*window.minutes);
    if (window.used_percent) out.set_used_percent(*window.used_percent);
    if (window.resets_at) *out.mutable_resets_at() = ToTimestamp(*window.resets_at);
    if (window.observed_at) *out.mutable_observed_at() = ToTimestamp(*window.observed_at);
  }
  for (const routing::LimitRefusal& refusal : meter.refusals) {
    fleet::LimitRefusal& out = *message.add_refusals();
    out.set_scope(refusal.scope);
    if (refusal.refused_at) *out.mutable_refused_at() = ToTimestamp(*refusal.refused_at);
    if (refusal.resets_at) *out.mutable_resets_at() = ToTimestamp(*refusal.resets_at);
  }
  return message;
}

routing::Machine FromMessage(const fleet::Machine& message) {
  const fleet::Heartbeat& heartbeat = message.heartbeat();
  routing::Machine machine = {
      .id = heartbeat.machine_id(),
      .name = heartbeat.name(),
      .projects = {heartbeat.project_ids().begin(), heartbeat.project_ids().end()},
      .live_lanes = message.live_lanes(),
      .seen_at = TimeIf(message.has_seen_at(), message.seen_at()),
      .offline = heartbeat.offline(),
      .borrowed = message.borrowed()};
  if (heartbeat.capacity().has_max_worker_lanes()) {
    machine.max_lanes = heartbeat.capacity().max_worker_lanes();
  }
  for (const fleet::SurfaceReading& reading : heartbeat.surfaces()) {
    machine.surfaces.push_back(FromMessage(reading));
  }
  return machine;
}

fleet::Machine ToMessage(const routing::Machine& machine) {
  fleet::Machine message;
  fleet::Heartbeat& heartbeat = *message.mutable_heartbeat();
  heartbeat.set_machine_id(machine.id);
  heartbeat.set_name(machine.name);
  heartbeat.mutable_project_ids()->Assign(machine.projects.begin(), machine.projects.end());
  heartbeat.set_offline(machine.offline);
  if (machine.max_lanes) heartbeat.mutable_capacity()->set_max_worker_lanes(*machine.max_lanes);
  for (const routing::SurfaceReading& reading : machine.surfaces) {
    *heartbeat.add_surfaces() = ToMessage(reading);
  }
  if (machine.seen_at) *message.mutable_seen_at() = ToTimestamp(*machine.seen_at);
  message.set_live_lanes(machine.live_lanes);
  message.set_borrowed(machine.borrowed);
  return message;
}

routing::Policy FromMessage(const fleet::RoutingTable& message) {
  routing::Policy policy;
  for (const fleet::SurfaceRouting& entry : message.surfaces()) {
    const routing::Surface* surface = routing::FindSurface(entry.surface());
    if (surface == nullptr) continue;
    policy[*surface] = {
        .tier1 = entry.tier1(),
        .tier2 = entry.tier2(),
        .worker_tier = Named<routing::Tier>(routing::kTierNames, entry.worker_tier()),
        .excluded = {entry.excluded().begin(), entry.excluded().end()},
        .fallbacks = {entry.fallbacks().begin(), entry.fallbacks().end()},
        .allow_api_key = entry.allow_api_key()};
  }
  return policy;
}

fleet::RoutingTable ToMessage(const routing::Policy& policy) {
  fleet::RoutingTable message;
  for (const routing::Surface& surface : routing::kSurfaces) {
    const routing::SurfacePolicy& rules = policy[surface];
    if (rules == routing::SurfacePolicy()) continue;
    fleet::SurfaceRouting& entry = *message.add_surfaces();
    entry.set_surface(surface.id);
    entry.set_tier1(rules.tier1);
    entry.set_tier2(rules.tier2);
    entry.set_worker_tier(NameOf(routing::kTierNames, rules.worker_tier));
    entry.mutable_excluded()->Assign(rules.excluded.begin(), rules.excluded.end());
    entry.mutable_fallbacks()->Assign(rules.fallbacks.begin(), rules.fallbacks.end());
    entry.set_allow_api_key(rules.allow_api_key);
  }
  return message;
}

fleet::ModelListing MergeListing(const fleet::ModelListing& before,
                                 const fleet::ModelListing& probe) {
  return ToMessage(routing::MergeListing(FromMessage(before), FromMessage(probe)));
}

fleet::Meter MergeMeter(const fleet::Meter& before, const fleet::Meter& probe) {
  return ToMessage(routing::MergeMeter(FromMessage(before), FromMessage(probe)));
}

std::string ModelsDigest(const fleet::ModelListing& listing) {
  if (listing.models().empty()) return "";
  XXH64_hash_t hash = 0;
  std::string bytes;
  for (const fleet::ModelEntry& entry : listing.models()) {
    bytes = entry.SerializeAsString();
    hash = XXH64(bytes.data(), bytes.size(), hash);
  }
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

}  // namespace yoke
