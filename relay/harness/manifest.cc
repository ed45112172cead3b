#include "relay/harness/manifest.h"

#include <algorithm>

#include "absl/base/no_destructor.h"
#include "absl/strings/match.h"
#include "base/file.h"
#include "base/registry.h"

namespace yoke {

std::string Manifest::Home(const Environment& environment) const {
  const std::string_view moved = GetEnv(environment, home_variable);
  if (!moved.empty()) return std::string(moved);
  const std::string_view home = GetEnv(environment, "HOME");
  return JoinPath(home.empty() ? HomeDirectory() : home, home_folder);
}

const std::vector<const Manifest*>& AllManifests() {
  static const absl::NoDestructor<std::vector<const Manifest*>> sorted([] {
    std::vector<const Manifest*> all;
    for (const Manifest& manifest : Registered<Manifest>::All()) all.push_back(&manifest);
    std::ranges::sort(all, {}, &Manifest::id);
    return all;
  }());
  return *sorted;
}

const Manifest* FindManifest(std::string_view name) {
  const auto named = [&](std::string_view known) { return absl::EqualsIgnoreCase(known, name); };
  for (const Manifest* manifest : AllManifests()) {
    if (named(manifest->id) || named(manifest->folder) ||
        std::ranges::any_of(manifest->surfaces, named, &SurfaceManifest::id)) {
      return manifest;
    }
  }
  return nullptr;
}

AgentSession CurrentAgentSession(const Environment& environment) {
  AgentSession session{.id = std::string(GetEnv(environment, "YOKE_SESSION_ID"))};
  for (const Manifest* manifest : AllManifests()) {
    for (const std::string_view variable : manifest->session_id_variables) {
      const std::string_view id = GetEnv(environment, variable);
      if (id.empty()) continue;
      session.harness = manifest;
      if (session.id.empty()) session.id = id;
      return session;
    }
  }
  return session;
}

}  // namespace yoke
