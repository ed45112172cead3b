#include "yoke/daemon/heartbeat/settings.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace yoke {
namespace {

constexpr std::string_view kMeterCommands = "meter_commands";
constexpr std::string_view kAgentEnvironment = "agent_environment";
constexpr Setting kLanes = {"max_worker_lanes", /*fallback=*/-1, 0, 10'000};
constexpr Setting kTimeout = {"probe_timeout_seconds", /*fallback=*/20, 1, 120};

bool IsArgument(const Json& word) {
  return word.is_string() && !absl::StrContains(word.get_ref<const std::string&>(), '\0');
}

bool IsVariablePattern(const Json& word) {
  return word.is_string() && !word.get_ref<const std::string&>().empty() &&
         std::ranges::all_of(absl::StripSuffix(word.get_ref<const std::string&>(), "*"),
                             [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

void ValidateMeterCommands(const Json& commands, const Json&, ConfigFaults& faults) {
  constexpr std::string_view kCode = "meter_commands_invalid";
  constexpr std::string_view kHint = R"(Write it as {"SURFACE": ["program", "argument"]}.)";
  if (!commands.is_object()) {
    return faults.Add("$.meter_commands", kCode, "This must be an object.", kHint);
  }
  std::vector<std::string_view> surfaces;
  for (const Manifest* agent : AllManifests()) {
    for (const SurfaceManifest& surface : agent->surfaces) surfaces.push_back(surface.id);
  }
  faults.RefuseUnknownKeys(commands, "$.meter_commands", "meter_commands_surface_invalid",
                           surfaces);
  for (const auto& [surface, argv] : commands.items()) {
    if (argv.is_array() && !argv.empty() && std::ranges::all_of(argv, IsArgument) &&
        !argv[0].get_ref<const std::string&>().empty()) {
      continue;
    }
    faults.Add("$.meter_commands." + surface, kCode,
               "This must be a list of strings: a program and its arguments. No shell is used.",
               kHint);
  }
}

void ValidateAgentEnvironment(const Json& names, const Json&, ConfigFaults& faults) {
  constexpr std::string_view kCode = "agent_environment_invalid";
  constexpr std::string_view kHint =
      R"(List names, such as ["SSH_AUTH_SOCK", "MY_APP_*"]. The values are the relay's own.)";
  if (!names.is_array())
    return faults.Add("$.agent_environment", kCode, "This must be a list.", kHint);
  for (size_t i = 0; i < names.size(); ++i) {
    if (IsVariablePattern(names[i])) continue;
    faults.Add(absl::StrCat("$.agent_environment[", i, "]"), kCode,
               "This must be a variable's name, or the start of one and a *.", kHint);
  }
}

const Registered<ConfigKey> kMeterCommandsKey({kMeterCommands, &ValidateMeterCommands});
const Registered<ConfigKey> kAgentEnvironmentKey({kAgentEnvironment, &ValidateAgentEnvironment});
const Registered<Setting> kLanesSetting(kLanes);
const Registered<Setting> kTimeoutSetting(kTimeout);

}  // namespace

Readings ReadingsOf(const Config& config, int cancel_fd) {
  ProbeSettings settings = {.directory = MachinePath("readings"),
                            .environment = CurrentEnvironment(),
                            .timeout = absl::Seconds(config.Get(kTimeout)),
                            .cancel_fd = cancel_fd};
  for (const Json& name : config.Key(kAgentEnvironment)) {
    settings.extra_variables.push_back(name.get<std::string>());
  }
  for (const auto& [surface, argv] : config.Key(kMeterCommands).items()) {
    settings.meter_commands[surface] = argv.get<std::vector<std::string>>();
  }
  return Readings(std::move(settings));
}

std::optional<int> ConfiguredLanes(const Config& config) {
  const int64_t lanes = config.Get(kLanes);
  return lanes < 0 ? std::nullopt : std::optional(static_cast<int>(lanes));
}

}  // namespace yoke
