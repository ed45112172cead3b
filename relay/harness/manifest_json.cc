#include "relay/harness/manifest_json.h"

#include <string_view>

#include "absl/time/time.h"
#include "base/json.h"

namespace yoke {
namespace {

std::string_view Support(bool supported) { return supported ? "supported" : "none"; }

Json Cli(const Manifest& manifest) {
  Json environment = Json::object();
  for (const auto& [name, value] : manifest.launch_environment) environment[name] = value;
  return {{"surface_id", manifest.cli_surface()},
          {"executable", manifest.executable},
          {"bundled_candidates", manifest.bundled_candidates},
          {"login_command", manifest.login_command},
          {"resume_arguments", manifest.resume_arguments},
          {"session_id_variables", manifest.session_id_variables},
          {"launch_environment", environment}};
}

Json Surfaces(const Manifest& manifest) {
  Json surfaces = Json::object();
  for (const SurfaceManifest& surface : manifest.surfaces) {
    const bool cli = surface.id == manifest.cli_surface();
    surfaces[surface.id] = {{"minimum_version", surface.minimum_version},
                            {"create", Support(cli)},
                            {"message_stopped", Support(cli)},
                            {"wake_authority", cli ? "native" : "operator"}};
  }
  return surfaces;
}

Json Wake(const AgentWake& wake) {
  Json json = {{"idle_wake", Support(!wake.idle_mechanism.empty())},
               {"timer_wake", Support(!wake.timer_mechanism.empty())}};
  if (!wake.idle_mechanism.empty()) json["idle_wake_mechanism"] = wake.idle_mechanism;
  if (!wake.timer_mechanism.empty()) json["timer_wake_mechanism"] = wake.timer_mechanism;
  const auto limit = [&](std::string_view key, absl::Duration duration) {
    if (duration > absl::ZeroDuration()) json[key] = absl::ToInt64Seconds(duration);
  };
  limit("idle_wake_default_seconds", wake.default_limit);
  limit("idle_wake_subscription_limit_seconds", wake.interactive_limit);
  limit("idle_wake_headless_limit_seconds", wake.headless_limit);
  return json;
}

}  // namespace

std::string RenderManifestJson(const Manifest& manifest) {
  const Json json = {{"harness_id", manifest.id},
                     {"name", manifest.name},
                     {"cli", Cli(manifest)},
                     {"session_control", {{"surfaces", Surfaces(manifest)}}},
                     {"agent_wake", Wake(manifest.agent_wake)}};
  return DumpJson(json, 2) + "\n";
}

}  // namespace yoke
