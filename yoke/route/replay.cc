#include "yoke/route/replay.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/refusal.h"
#include "relay/fleet/adapter.h"
#include "relay/fleet/route.h"
#include "routing/placement.h"
#include "routing/refusals.h"

namespace yoke {
namespace {

using routing::Meter;
using routing::Surface;
using routing::Window;

constexpr absl::Duration kReadEvery = absl::Minutes(4);

class Simulation {
 public:
  explicit Simulation(const fleet::RoutingTable& table) : policy_(FromMessage(table)) {}

  void Apply(const api::TraceEvent& event) {
    now_ = FromTimestamp(event.at());
    if (event.has_machine()) AddMachine(FromMessage(event.machine()));
    if (event.has_meter()) SetWindow(event.meter());
    if (event.has_weight()) weights_.push_back(&event.weight());
    if (event.has_work()) Place(event.work());
  }

  api::ReplayResult Finish() {
    for (auto& [account, meter] : meters_) StartAgain(meter);
    const auto add = [](const std::map<std::string, int>& counts, auto& rows) {
      for (const auto& [name, count] : counts) {
        rows.Add()->set_name(name);
        rows.rbegin()->set_count(count);
      }
    };
    add(models_, *result_.mutable_models());
    add(refusals_, *result_.mutable_refusals());
    for (const auto& [minutes, left] : unused_) {
      api::UnusedQuota& unused = *result_.add_unused();
      unused.set_window_minutes(minutes);
      unused.set_resets(static_cast<int32_t>(std::min<double>(left.resets, INT32_MAX)));
      unused.set_percent(std::round(left.percent / left.resets * 10) / 10);
    }
    if (deciding_ > absl::ZeroDuration()) {
      result_.set_decisions_per_second(
          std::round((result_.placed() + result_.refused()) / absl::ToDoubleSeconds(deciding_)));
    }
    return result_;
  }

 private:
  struct Unused {
    double percent = 0;
    double resets = 0;
  };

  Meter& MeterOf(const routing::Machine& machine, const Surface& surface) {
    const std::string& account = machine.surfaces[SurfaceIndex(surface)].vendor_account;
    return meters_[std::tuple(&surface, account, account.empty() ? machine.id : "")];
  }

  void AddMachine(routing::Machine machine) {
    const std::string id = machine.id;
    const std::optional<uint32_t> known = fleet_.FindId(id);
    machine.seen_at.reset();
    machine.live_lanes = known ? fleet_.machine(*known).live_lanes : 0;
    // With a digest, the models need not be given again each time that the meters are read.
    for (auto& reading : machine.surfaces) reading.listing.digest = absl::StrCat(++listings_);
    fleet_.Update({std::move(machine)});
    const routing::Machine& added = fleet_.machine(*fleet_.FindId(id));
    for (const Surface& surface : routing::kSurfaces) {
      const routing::SurfaceReading& reading = added.surfaces[SurfaceIndex(surface)];
      for (const Meter* seen : {&reading.meter, &reading.worker_meter}) {
        if (CarriesData(seen->status)) Add(*seen, MeterOf(added, surface));
      }
    }
    read_at_ = absl::InfinitePast();
  }

  void SetWindow(const api::MeterSample& sample) {
    const std::optional<uint32_t> machine = fleet_.FindId(sample.machine_id());
    const Surface* surface = routing::FindSurface(sample.surface());
    if (!machine || surface == nullptr) return;
    Window window = {.scope = sample.scope(), .used_percent = sample.used_percent()};
    if (sample.has_window_minutes()) window.minutes = sample.window_minutes();
    if (sample.has_resets_at()) window.resets_at = FromTimestamp(sample.resets_at());
    Add({.windows = {window}}, MeterOf(fleet_.machine(*machine), *surface));
    fleet_.Update({Read(*machine)});
  }

  void Add(Meter seen, Meter& meter) {
    StartAgain(meter);
    for (Window& window : seen.windows) window.observed_at = now_;
    meter = AddToMeter(std::move(meter), seen);
  }

  // Resets each window whose time has come, and counts what was left of it.
  void StartAgain(Meter& meter) {
    for (Window& window : meter.windows) {
      if (!window.resets_at || *window.resets_at > now_ || window.minutes <= 0) continue;
      const absl::Duration length = absl::Minutes(*window.minutes);
      const int64_t idle = (now_ - *window.resets_at) / length;
      Unused& unused = unused_[*window.minutes];
      unused.percent += std::max(0.0, 100 - window.used_percent.value_or(0)) + 100.0 * idle;
      unused.resets += 1.0 + idle;
      *window.resets_at += (idle + 1) * length;
      window.used_percent = 0;
    }
  }

  // The machine, with its meters as they stand now.
  routing::Machine Read(uint32_t number) {
    routing::Machine machine = fleet_.machine(number);
    for (const Surface& surface : routing::kSurfaces) {
      Meter& meter = MeterOf(machine, surface);
      StartAgain(meter);
      routing::SurfaceReading& reading = machine.surfaces[SurfaceIndex(surface)];
      reading.meter = meter;
      reading.worker_meter = {};
      for (Window& window : reading.meter.windows) window.observed_at = now_;
    }
    return machine;
  }

  void CatchUp() {
    for (; !endings_.empty() && endings_.begin()->first <= now_; endings_.erase(endings_.begin())) {
      const uint32_t machine = endings_.begin()->second;
      fleet_.SetLiveLanes(machine, fleet_.machine(machine).live_lanes - 1);
    }
    if (now_ - read_at_ < kReadEvery) return;
    read_at_ = now_;
    std::vector<routing::Machine> machines;
    machines.reserve(fleet_.size());
    for (uint32_t number = 0; number < fleet_.size(); ++number) machines.push_back(Read(number));
    fleet_.Update(std::move(machines));
  }

  void Place(const api::TraceWork& work) {
    CatchUp();
    absl::StatusOr<routing::Request> request = ParseRouteRequest(work.request());
    if (!request.ok()) return Refuse(request.status());
    request->project = work.project_id();
    const absl::Time start = absl::Now();
    const routing::Decision decision = routing::Decide(fleet_, policy_, *request, now_);
    deciding_ += absl::Now() - start;
    if (decision.chosen == nullptr) return Refuse(decision.refusal);

    const routing::Candidate& chosen = *decision.chosen;
    const Surface& surface = decision.surface(chosen);
    const bool by_token = decision.reading(chosen).billing == routing::Billing::kApiKey;
    result_.set_placed(result_.placed() + 1);
    result_.set_fallen_back(result_.fallen_back() + (decision.is_fallback(chosen) ? 1 : 0));
    result_.set_on_api_key(result_.on_api_key() + (by_token ? 1 : 0));
    ++models_[absl::StrCat(surface.id, ":", routing::ModelName(decision.selection(chosen)))];
    Charge(work, surface, decision.selection(chosen).expected_model,
           MeterOf(decision.machine(chosen), surface));
    endings_.emplace(now_ + absl::Minutes(work.minutes()), chosen.machine);
    fleet_.SetLiveLanes(chosen.machine, decision.machine(chosen).live_lanes + 1);
    fleet_.Update({Read(chosen.machine)});
  }

  void Charge(const api::TraceWork& work, const Surface& surface, std::string_view model,
              Meter& meter) {
    double factor = 1;
    for (const api::TraceWeight* weight : weights_) {
      if (ScopeApplies(surface, weight->model(), model)) factor = weight->factor();
    }
    StartAgain(meter);
    for (Window& window : meter.windows) {
      for (const api::TraceCost& cost : work.costs()) {
        if (window.minutes == cost.window_minutes() && ScopeApplies(surface, window.scope, model)) {
          window.used_percent = window.used_percent.value_or(0) + factor * cost.percent();
        }
      }
    }
  }

  void Refuse(const absl::Status& refusal) {
    result_.set_refused(result_.refused() + 1);
    ++refusals_[RefusalCode(refusal)];
  }

  const routing::Policy policy_;
  routing::Fleet fleet_;
  absl::Time now_;
  absl::Time read_at_ = absl::InfinitePast();
  int64_t listings_ = 0;
  std::map<std::tuple<const Surface*, std::string, std::string>, Meter> meters_;
  std::multimap<absl::Time, uint32_t> endings_;  // When each worker frees its machine's lane.
  std::vector<const api::TraceWeight*> weights_;

  api::ReplayResult result_;
  std::map<std::string, int> models_;
  std::map<std::string, int> refusals_;
  std::map<int32_t, Unused> unused_;  // By the window's length.
  absl::Duration deciding_;
};

}  // namespace

api::ReplayResult Replay(const api::Trace& trace, const fleet::RoutingTable& table) {
  Simulation simulation(table);
  for (const api::TraceEvent& event : trace.events()) simulation.Apply(event);
  return simulation.Finish();
}

}  // namespace yoke
