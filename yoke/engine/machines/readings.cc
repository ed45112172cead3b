#include "yoke/engine/machines/readings.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/fleet/adapter.h"
#include "routing/meter.h"
#include "routing/quota_pool.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke {
namespace {

constexpr int kMaxSurfaces = 32;
constexpr int kMaxModels = 2000;
constexpr size_t kMaxScopeBytes = 160;
// A smaller difference between clocks may be only the time that the heartbeat took to arrive.
constexpr absl::Duration kClockTolerance = absl::Seconds(30);
// An unchanged window is sampled this often.
constexpr absl::Duration kSampleInterval = absl::Minutes(30);

// Empty if there is none, or it is damaged: the next heartbeat replaces it.
absl::StatusOr<fleet::Heartbeat> LastHeartbeat(Call& call) {
  fleet::Heartbeat heartbeat;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      "SELECT heartbeat FROM machines WHERE machine_id = ? AND account_id = ?",
      {call.caller().machine_id, call.caller().account_id}, [&](const SqlRow& row) {
        if (!heartbeat.ParseFromString(row.Text(0))) heartbeat.Clear();
        return absl::OkStatus();
      }));
  return heartbeat;
}

fleet::SurfaceReading* FindReading(fleet::Heartbeat& heartbeat, std::string_view surface) {
  auto& readings = *heartbeat.mutable_surfaces();
  const auto found = std::ranges::find(readings, surface, &fleet::SurfaceReading::surface);
  return found == readings.end() ? nullptr : &*found;
}

int64_t NewRevision() { return std::stoll(RandomHex(7), nullptr, 16); }

absl::Status CheckLimits(const fleet::Heartbeat& heartbeat) {
  absl::flat_hash_set<std::string_view> surfaces;
  const bool valid =
      heartbeat.surfaces_size() <= kMaxSurfaces &&
      std::ranges::all_of(heartbeat.surfaces(), [&](const fleet::SurfaceReading& reading) {
        return routing::IsModelToken(reading.surface()) &&
               surfaces.insert(reading.surface()).second &&
               reading.listing().models_size() <= kMaxModels;
      });
  if (valid) return absl::OkStatus();
  return Refusal("heartbeat_invalid",
                 absl::StrCat("A heartbeat names at most ", kMaxSurfaces,
                              " surfaces, each once and with at most ", kMaxModels, " models."),
                 "Update Yoke on this machine.", absl::StatusCode::kInvalidArgument);
}

// Moves the times of observation onto the store's clock, where none can be in the future. Reset
// times are the vendor's, and stay.
routing::Meter OnStoreClock(routing::Meter meter, absl::Duration skew, absl::Time now) {
  const auto move = [&](std::optional<absl::Time>& time) {
    if (time) time = std::min(*time + skew, now);
  };
  meter.windows.resize(std::min(meter.windows.size(), routing::kMaxWindows));
  meter.refusals.resize(std::min(meter.refusals.size(), routing::kMaxWindows));
  move(meter.observed_at);
  for (routing::Window& window : meter.windows) move(window.observed_at);
  for (routing::LimitRefusal& refusal : meter.refusals) move(refusal.refused_at);
  return meter;
}

// Adds to the history each window that has changed, or has not been sampled for a while.
absl::Status Sample(Call& call, std::string_view surface, const routing::Meter& before,
                    const routing::Meter& meter) {
  if (meter.status != routing::Availability::kOk) return absl::OkStatus();
  const auto time_of = [](const routing::Meter& of, const routing::Window& window) {
    return window.observed_at ? window.observed_at : of.observed_at;
  };
  const auto period = [](std::optional<absl::Time> time) {
    return (time.value_or(absl::UnixEpoch()) - absl::UnixEpoch()) / kSampleInterval;
  };
  for (const routing::Window& window : meter.windows) {
    const std::optional<absl::Time> at = time_of(meter, window);
    if (!at || !window.used_percent ||
        std::ranges::any_of(before.windows, [&](const routing::Window& old) {
          return old.scope == window.scope && old.minutes == window.minutes &&
                 old.used_percent == window.used_percent &&
                 period(time_of(before, old)) == period(at);
        })) {
      continue;
    }
    ABSL_RETURN_IF_ERROR(call.db().Exec(
        "INSERT INTO meter_samples VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        {call.caller().machine_id, call.caller().account_id, *at, surface,
         Utf8Prefix(window.scope, kMaxScopeBytes), window.minutes.value_or(0), *window.used_percent,
         window.resets_at}));
  }
  return absl::OkStatus();
}

// Moves the models to their own table, and leaves their digest. False if they were left out and
// the store does not have them.
absl::StatusOr<bool> StoreModels(Call& call, fleet::SurfaceReading& reading,
                                 const fleet::ModelListing& before) {
  fleet::ModelListing& listing = *reading.mutable_listing();
  if (listing.models().empty()) {
    if (listing.digest().empty() || listing.digest() == before.digest()) return true;
    fleet::ModelListing kept = before;
    kept.set_status(before.digest().empty() ? "unknown" : "stale");
    kept.set_reason("a newer list is on its way");
    listing = std::move(kept);
    return false;
  }
  listing.set_digest(ModelsDigest(listing));
  fleet::ModelListing models;
  models.mutable_models()->Swap(listing.mutable_models());
  if (listing.digest() == before.digest()) return true;
  models.set_digest(listing.digest());
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "INSERT INTO machine_models VALUES (?, ?, ?, ?) "
      "ON CONFLICT (machine_id, account_id, surface) DO UPDATE SET models = excluded.models",
      {call.caller().machine_id, call.caller().account_id, reading.surface(),
       Blob{models.SerializeAsString()}}));
  return true;
}

}  // namespace

absl::StatusOr<api::HeartbeatReply> StoreHeartbeat(Call& call,
                                                   const api::HeartbeatRequest& request) {
  ABSL_RETURN_IF_ERROR(CheckLimits(request.heartbeat()));
  ABSL_ASSIGN_OR_RETURN(fleet::Heartbeat last, LastHeartbeat(call));
  fleet::Heartbeat heartbeat = request.heartbeat();
  heartbeat.set_machine_id(call.caller().machine_id);
  heartbeat.set_name(Ellipsize(OneLine(heartbeat.name()), 100));
  absl::Duration skew;
  if (heartbeat.has_sent_at()) skew = call.now() - FromTimestamp(heartbeat.sent_at());
  if (absl::AbsDuration(skew) < kClockTolerance) skew = absl::ZeroDuration();

  api::HeartbeatReply reply;
  for (fleet::SurfaceReading& reading : *heartbeat.mutable_surfaces()) {
    const fleet::SurfaceReading* found = FindReading(last, reading.surface());
    const auto& before = found != nullptr ? *found : fleet::SurfaceReading::default_instance();
    ABSL_ASSIGN_OR_RETURN(const bool has_models, StoreModels(call, reading, before.listing()));
    if (!has_models) reply.set_need_models(true);

    const routing::Meter meter = OnStoreClock(FromMessage(reading.meter()), skew, call.now());
    ABSL_RETURN_IF_ERROR(Sample(call, reading.surface(), FromMessage(before.meter()), meter));
    *reading.mutable_meter() = ToMessage(meter);
    // What workers saw belongs to the account that they ran under.
    reading.clear_worker_meter();
    if (before.has_worker_meter() && before.vendor_account() == reading.vendor_account() &&
        before.billing() == reading.billing()) {
      *reading.mutable_worker_meter() = before.worker_meter();
    }
  }
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "INSERT INTO machines VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (machine_id, account_id) "
      "DO UPDATE SET name = excluded.name, revision = excluded.revision, "
      "seen_at = excluded.seen_at, heartbeat = excluded.heartbeat",
      {call.caller().machine_id, call.caller().account_id, heartbeat.name(), NewRevision(),
       call.now(), Blob{heartbeat.SerializeAsString()}}));
  return reply;
}

absl::Status RecordWorkerMeter(Call& call, std::string_view surface, const fleet::Meter& seen,
                               std::string_view model) {
  const routing::Surface* known = routing::FindSurface(surface);
  if (known == nullptr) return routing::UnsupportedSurface(surface);
  ABSL_ASSIGN_OR_RETURN(fleet::Heartbeat heartbeat, LastHeartbeat(call));
  fleet::SurfaceReading* reading = FindReading(heartbeat, known->id);
  if (reading == nullptr || (seen.windows().empty() && seen.refusals().empty())) {
    return absl::OkStatus();
  }
  routing::Meter news = OnStoreClock(FromMessage(seen), absl::ZeroDuration(), call.now());
  if (!news.observed_at) news.observed_at = call.now();
  for (routing::LimitRefusal& refusal : news.refusals) {
    if (!refusal.refused_at) refusal.refused_at = news.observed_at;
    if (refusal.scope.empty()) refusal.scope = routing::PoolName(*known, model);
  }
  const routing::Meter before = FromMessage(reading->worker_meter());
  const routing::Meter after = routing::AddToMeter(before, news);
  ABSL_RETURN_IF_ERROR(Sample(call, known->id, before, after));
  *reading->mutable_worker_meter() = ToMessage(after);
  return call.db().Exec(
      "UPDATE machines SET revision = ?, heartbeat = ? WHERE machine_id = ? AND account_id = ?",
      {NewRevision(), Blob{heartbeat.SerializeAsString()}, call.caller().machine_id,
       call.caller().account_id});
}

}  // namespace yoke
