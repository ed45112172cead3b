#include "relay/harness/claude/probe_answers.h"

#include <string>
#include <string_view>

#include "absl/strings/strip.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/heartbeat/agent_probe.h"
#include "relay/heartbeat/meter.h"

namespace yoke {
namespace {

constexpr int kWeek = 7 * 24 * 60;

// "seven_day_opus" limits Opus alone. Empty for what is not a window of the plan, such as overage.
std::string_view Scope(std::string_view kind) {
  if (kind == "five_hour" || kind == "seven_day") return "all";
  return absl::ConsumePrefix(&kind, "seven_day_") ? kind : "";
}

void AddWindow(fleet::Meter& meter, std::string_view kind, const Json& window,
               std::string_view reset_key, double percent_per_unit) {
  AddMeterWindow(meter, Scope(kind), kind == "five_hour" ? 300 : kWeek,
                 Member(window, "utilization"), Member(window, reset_key), percent_per_unit);
}

}  // namespace

fleet::ModelListing ClaudeModels(const Json& initialized) {
  fleet::ModelListing listing;
  for (const Json& model : Elements(Member(initialized, "models"))) {
    // "opus[1m]" is the model "opus" with a context window.
    fleet::ModelEntry* entry =
        AddListedModel(listing, absl::StripSuffix(StringMember(model, "value"), "[1m]"),
                       StringMember(model, "description"));
    if (entry == nullptr) continue;
    entry->set_resolved_model(
        OneLine(absl::StripSuffix(StringMember(model, "resolvedModel"), "[1m]")));
    entry->set_takes_no_effort(Member(model, "supportsEffort") == false);
    for (const Json& effort : Elements(Member(model, "supportedEffortLevels"))) {
      if (effort.is_string()) entry->add_reasoning_efforts(effort.get<std::string>());
    }
  }
  return listing;
}

fleet::Meter ClaudeUsageMeter(const Json& usage, absl::Time now) {
  if (Member(usage, "rate_limits_available") == false) {
    return NoMeter("this kind of sign-in shows its quota only to a running worker");
  }
  const Json& limits = Member(usage, "rate_limits");
  if (!limits.is_object()) return FailedMeter("claude could not fetch the plan's usage");
  fleet::Meter meter = NewMeter("claude get_usage", now);
  meter.set_plan_tier(StringMember(usage, "subscription_type"));
  for (const auto& [kind, window] : limits.items()) AddWindow(meter, kind, window, "resets_at", 1);
  for (const Json& window : Elements(Member(limits, "model_scoped"))) {
    AddMeterWindow(meter, StringMember(window, "display_name"), kWeek,
                   Member(window, "utilization"), Member(window, "resets_at"));
  }
  return meter;
}

fleet::Meter ClaudeEventMeter(const Json& rate_limit_info, absl::Time now) {
  fleet::Meter meter = NewMeter("claude rate_limit_event", now);
  const std::string_view named = StringMember(rate_limit_info, "rateLimitType");
  if (const Json& windows = Member(rate_limit_info, "unifiedWindows"); windows.is_object()) {
    for (const auto& [kind, window] : windows.items()) {
      AddWindow(meter, kind, window, "resetsAt", 100);
    }
  }
  AddWindow(meter, named, rate_limit_info, "resetsAt", 100);
  if (StringMember(rate_limit_info, "status") == "rejected") {
    fleet::LimitRefusal& refusal = *meter.add_refusals();
    refusal.set_scope(Scope(named).empty() ? "all" : Scope(named));
    *refusal.mutable_refused_at() = ToTimestamp(now);
    if (const auto reset = JsonTime(Member(rate_limit_info, "resetsAt"))) {
      *refusal.mutable_resets_at() = ToTimestamp(*reset);
    }
  }
  return meter;
}

}  // namespace yoke
