#include "relay/heartbeat/agent_probe.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "relay/harness/program.h"
#include "relay/heartbeat/meter.h"

namespace yoke {
namespace {

bool IsToken(std::string_view text) {
  return !text.empty() && text.size() <= 160 && absl::ascii_isalnum(text.front()) &&
         std::ranges::all_of(text, [](char c) { return absl::ascii_isgraph(c); });
}

std::vector<uint64_t> VersionNumbers(std::string_view version) {
  std::vector<uint64_t> numbers;
  for (const std::string_view part :
       absl::StrSplit(version.substr(0, version.find_first_of("-+")), '.')) {
    if (!absl::SimpleAtoi(part, &numbers.emplace_back())) return {};
  }
  return numbers;
}

}  // namespace

Command ProbeRequest::Cli(std::vector<std::string> args,
                          std::span<const std::string> paying) const {
  args.insert(args.begin(), executable);
  return {std::move(args), directory,
          AgentEnvironment(agent, executable, parent, extra_variables, paying)};
}

void ProbeResult::SignedInWithPlan(std::string_view account) {
  surface.set_sign_in("signed_in");
  surface.set_billing("plan");
  surface.set_vendor_account(account);
}

void ProbeResult::SignedInWithKey() {
  surface.set_sign_in("signed_in");
  surface.set_billing("api_key");
  *surface.mutable_meter() = NoMeter("an API key has no quota");
}

void ProbeResult::SignedOut() {
  surface.set_sign_in("signed_out");
  surface.set_billing("unknown");
  *surface.mutable_meter() = NoMeter("signed out");
}

const AgentProbe* FindAgentProbe(std::string_view surface) {
  const std::vector<AgentProbe>& all = Registered<AgentProbe>::All();
  const auto found = std::ranges::find(all, surface, &AgentProbe::surface);
  return found == all.end() ? nullptr : &*found;
}

fleet::ModelEntry* AddListedModel(fleet::ModelListing& listing, std::string_view model,
                                  std::string_view description) {
  if (listing.models_size() >= kMaxListedModels) {
    listing.set_partial(true);
    return nullptr;
  }
  if (!IsToken(model) ||
      std::ranges::count(listing.models(), model, &fleet::ModelEntry::model) > 0) {
    return nullptr;
  }
  fleet::ModelEntry* entry = listing.add_models();
  entry->set_model(model);
  entry->set_description(Ellipsize(OneLine(description), 200));
  return entry;
}

void MarkDefaultModel(fleet::ModelListing& listing, std::string_view model) {
  if (!IsToken(model) || listing.models().empty()) return;
  fleet::ModelEntry* chosen = nullptr;
  for (fleet::ModelEntry& entry : *listing.mutable_models()) {
    entry.set_is_default(false);
    if (chosen == nullptr && (entry.model() == model || entry.resolved_model() == model)) {
      chosen = &entry;
    }
  }
  if (chosen == nullptr) chosen = AddListedModel(listing, model, "Named in the CLI's own settings");
  if (chosen != nullptr) chosen->set_is_default(true);
}

std::span<const Json> Elements(const Json& array) {
  return array.is_array() ? array.get_ref<const Json::array_t&>() : std::span<const Json>();
}

std::string FindVersion(std::string_view text) {
  for (std::string_view word : absl::StrSplit(text, absl::ByAnyChar(" /\t\r\n"))) {
    if (word.starts_with('v')) word.remove_prefix(1);
    if (IsToken(word) && VersionNumbers(word).size() > 1) return std::string(word);
  }
  return "";
}

bool IsOlderVersion(std::string_view version, std::string_view floor) {
  const std::vector<uint64_t> numbers = VersionNumbers(version);
  if (numbers.empty()) return false;
  if (numbers != VersionNumbers(floor)) return numbers < VersionNumbers(floor);
  // Any other ending names a build, as in 2026.10.01-fd13201.
  return version != floor &&
         (absl::StrContains(version, "-alpha") || absl::StrContains(version, "-beta") ||
          absl::StrContains(version, "-rc"));
}

}  // namespace yoke
