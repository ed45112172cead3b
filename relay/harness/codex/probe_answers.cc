#include "relay/harness/codex/probe_answers.h"

#include <string_view>

#include "base/timestamp.h"
#include "relay/heartbeat/agent_probe.h"
#include "relay/heartbeat/meter.h"

namespace yoke {
namespace {

// The app server and the rollouts spell one structure in two ways.
struct Spelling {
  std::string_view id, name, plan, minutes, used, resets;
};
constexpr Spelling kAppServer = {"limitId",     "limitName", "planType", "windowDurationMins",
                                 "usedPercent", "resetsAt"};
constexpr Spelling kRollout = {"limit_id",       "limit_name",   "plan_type",
                               "window_minutes", "used_percent", "resets_at"};

std::string_view Either(std::string_view first, std::string_view second) {
  return first.empty() ? second : first;
}

void AddPool(const Json& pool, std::string_view key, const Spelling& spelling,
             fleet::Meter& meter) {
  const std::string_view id = Either(StringMember(pool, spelling.id), key);
  const std::string_view scope =
      id == "codex" ? "all" : Either(StringMember(pool, spelling.name), id);
  if (meter.plan_tier().empty()) meter.set_plan_tier(StringMember(pool, spelling.plan));
  // A slot says nothing of its window's length: the primary one may be the week.
  for (const std::string_view slot : {"primary", "secondary"}) {
    const Json& window = Member(pool, slot);
    AddMeterWindow(meter, scope, Member(window, spelling.minutes), Member(window, spelling.used),
                   Member(window, spelling.resets));
  }
}

}  // namespace

void AddCodexModels(const Json& page, fleet::ModelListing& listing) {
  for (const Json& model : Elements(Member(page, "data"))) {
    if (Member(model, "hidden") == true) continue;
    fleet::ModelEntry* entry = AddListedModel(
        listing, Either(StringMember(model, "model"), StringMember(model, "id")),
        Either(StringMember(model, "displayName"), StringMember(model, "description")));
    if (entry == nullptr) continue;
    for (const Json& option : Elements(Member(model, "supportedReasoningEfforts"))) {
      const std::string_view effort = StringMember(option, "reasoningEffort");
      if (!effort.empty()) entry->add_reasoning_efforts(effort);
    }
    entry->set_default_reasoning_effort(StringMember(model, "defaultReasoningEffort"));
    entry->set_is_default(Member(model, "isDefault") == true);
    const Json& upgrade = Member(model, "upgradeInfo");
    entry->set_replaced_by(Either(StringMember(upgrade, "model"), StringMember(model, "upgrade")));
    if (const auto retires = JsonTime(Member(upgrade, "retirementAt"))) {
      *entry->mutable_retires_at() = ToTimestamp(*retires);
    }
  }
}

fleet::Meter CodexAccountMeter(const Json& result, absl::Time now) {
  fleet::Meter meter = NewMeter("codex account/rateLimits/read", now);
  AddPool(Member(result, "rateLimits"), "codex", kAppServer, meter);
  if (const Json& pools = Member(result, "rateLimitsByLimitId"); pools.is_object()) {
    for (const auto& [id, pool] : pools.items()) AddPool(pool, id, kAppServer, meter);
  }
  return meter;
}

fleet::Meter CodexRolloutMeter(const Json& rate_limits, absl::Time observed_at) {
  fleet::Meter meter = NewMeter("codex token_count", observed_at);
  AddPool(rate_limits, "codex", kRollout, meter);
  return meter;
}

}  // namespace yoke
