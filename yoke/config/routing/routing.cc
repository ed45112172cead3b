#include "yoke/config/routing/routing.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "relay/fleet/adapter.h"
#include "routing/policy.h"
#include "routing/refusals.h"
#include "routing/selection.h"
#include "routing/selector.h"
#include "routing/surface.h"
#include "yoke/config/keys.h"

namespace yoke {
namespace {

using routing::Surface;

constexpr std::string_view kModels = "preferred_session_models";
constexpr std::string_view kEfforts = "preferred_session_reasoning_efforts";
constexpr std::string_view kRouting = "session_model_routing";
constexpr size_t kMaxListed = 500;

std::string_view Trimmed(const Json& value) {
  if (!value.is_string()) return "";
  return absl::StripAsciiWhitespace(value.get_ref<const std::string&>());
}

// Reads the parts of one top-level key, and reports their faults under its name.
class KeyReader {
 public:
  KeyReader(std::string_view key, ConfigFaults& faults) : key_(key), faults_(faults) {}

  void ForEachSurface(const Json& map,
                      absl::FunctionRef<void(const Surface&, const Json&, std::string)> visit) {
    const std::string path = absl::StrCat("$.", key_);
    if (map.is_null() || !Expect(map.is_object(), path, "an object, by surface")) return;
    std::vector<std::string_view> ids;
    for (const Surface& surface : routing::kSurfaces) {
      ids.push_back(surface.id);
      const auto entry = map.find(surface.id);
      if (entry != map.end()) visit(surface, *entry, absl::StrCat(path, ".", surface.id));
    }
    faults_.RefuseUnknownKeys(map, path, absl::StrCat(key_, "_surface_invalid"), ids);
  }

  bool Expect(bool holds, std::string_view path, std::string_view what) {
    if (!holds) {
      faults_.Add(std::string(path), absl::StrCat(key_, "_invalid"),
                  absl::StrCat("This must be ", what, "."), "Correct it, or remove it.");
    }
    return holds;
  }

  // Empty if it is blank or at fault.
  std::string Model(const Surface& surface, const Json& value, std::string_view path,
                    bool is_fallback = false) {
    const std::string_view text = Trimmed(value);
    if (!Expect(value.is_string(), path, "a string") || text.empty()) return "";
    const absl::Status parsed = is_fallback ? routing::ParseFallback(surface, text).status()
                                            : routing::ParseSelector(surface, text).status();
    if (parsed.ok()) return std::string(text);
    faults_.Add(std::string(path), absl::StrCat(key_, "_model_invalid"), parsed.message(),
                RecoveryHint(parsed));
    return "";
  }

  std::vector<std::string> Models(const Surface& surface, const Json& list, std::string_view path,
                                  bool are_fallbacks) {
    std::vector<std::string> models;
    if (!Expect(list.is_array() && list.size() <= kMaxListed, path,
                absl::StrCat("a list, in [], of at most ", kMaxListed, " models"))) {
      return models;
    }
    for (size_t i = 0; i < list.size(); ++i) {
      std::string model = Model(surface, list[i], absl::StrCat(path, "[", i, "]"), are_fallbacks);
      if (!model.empty()) models.push_back(std::move(model));
    }
    return models;
  }

 private:
  std::string_view key_;
  ConfigFaults& faults_;
};

routing::Policy ReadPolicy(const Json& map, ConfigFaults& faults) {
  routing::Policy policy;
  KeyReader read(kRouting, faults);
  read.ForEachSurface(map, [&](const Surface& surface, const Json& entry, const std::string& at) {
    if (!read.Expect(entry.is_object(), at, "an object")) return;
    faults.RefuseUnknownKeys(
        entry, at, absl::StrCat(kRouting, "_key_unknown"),
        {"tier1", "tier2", "worker_tier", "excluded", "fallbacks", "allow_api_key"});
    routing::SurfacePolicy& rules = policy[surface];
    for (const auto& [key, value] : entry.items()) {
      const std::string path = absl::StrCat(at, ".", key);
      if (key == "tier1") rules.tier1 = read.Model(surface, value, path);
      if (key == "tier2") rules.tier2 = read.Model(surface, value, path);
      if (key == "excluded") rules.excluded = read.Models(surface, value, path, false);
      if (key == "fallbacks") rules.fallbacks = read.Models(surface, value, path, true);
      if (key == "allow_api_key" && read.Expect(value.is_boolean(), path, "true or false")) {
        rules.allow_api_key = value.get<bool>();
      }
      if (key != "worker_tier") continue;
      const auto tier =
          std::ranges::find(routing::kTierNames, absl::AsciiStrToLower(Trimmed(value)));
      if (read.Expect(value.is_string() && tier != routing::kTierNames.end(), path,
                      R"("tier1" or "tier2")")) {
        rules.worker_tier = static_cast<routing::Tier>(tier - routing::kTierNames.begin());
      }
    }
  });
  return policy;
}

// Whether the CLI can encode the two defaults together, as far as is known without its model list.
absl::Status CheckDefaults(const Surface& surface, const routing::Defaults& defaults) {
  using routing::Fault;
  const routing::Selection selection = routing::Resolve(surface, {}, {}, {.defaults = &defaults});
  if (selection.fault == Fault::kModelInvalid || selection.fault == Fault::kAvailabilityUnknown) {
    return absl::OkStatus();
  }
  return routing::SelectionRefusal({.surface = &surface}, selection, {}, "");
}

routing::Defaults ReadDefaults(const Json& document, std::string_view surface) {
  return {std::string(Trimmed(Member(Member(document, kModels), surface))),
          absl::AsciiStrToLower(Trimmed(Member(Member(document, kEfforts), surface)))};
}

void ValidateModels(const Json& map, const Json&, ConfigFaults& faults) {
  KeyReader read(kModels, faults);
  read.ForEachSurface(map, [&](const Surface& surface, const Json& value, const std::string& path) {
    read.Model(surface, value, path);
  });
}

void ValidateEfforts(const Json& map, const Json& document, ConfigFaults& faults) {
  KeyReader read(kEfforts, faults);
  read.ForEachSurface(map, [&](const Surface& surface, const Json& value, std::string path) {
    if (!read.Expect(value.is_string(), path, "a string")) return;
    const absl::Status checked = CheckDefaults(surface, ReadDefaults(document, surface.id));
    if (checked.ok()) return;
    faults.Add(std::move(path), RefusalCode(checked), checked.message(), RecoveryHint(checked));
  });
}

void ValidateRouting(const Json& map, const Json&, ConfigFaults& faults) {
  ReadPolicy(map, faults);
}

Json BlankMap() {
  Json map = Json::object();
  for (const Surface& surface : routing::kSurfaces) map[std::string(surface.id)] = "";
  return map;
}

const Registered<ConfigKey> kModelsKey({kModels, &ValidateModels, &BlankMap});
const Registered<ConfigKey> kEffortsKey({kEfforts, &ValidateEfforts, &BlankMap});
const Registered<ConfigKey> kRoutingKey({kRouting, &ValidateRouting});

}  // namespace

fleet::SurfaceDefaults SurfaceDefaultsOf(const Json& document, std::string_view surface) {
  routing::Defaults defaults = ReadDefaults(document, surface);
  fleet::SurfaceDefaults message;
  message.set_model(std::move(defaults.model));
  message.set_reasoning_effort(std::move(defaults.effort));
  return message;
}

fleet::RoutingTable RoutingTableOf(const Json& document) {
  ConfigFaults ignored;
  return ToMessage(ReadPolicy(Member(document, kRouting), ignored));
}

}  // namespace yoke
