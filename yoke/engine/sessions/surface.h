// What a session's surface allows.

#ifndef YOKE_ENGINE_SESSIONS_SURFACE_H_
#define YOKE_ENGINE_SESSIONS_SURFACE_H_

#include <string_view>

#include "relay/harness/manifest.h"

namespace yoke {

// A desktop app or an editor: one process serves many chats, so it is never resumed or signalled.
inline bool IsWindowSurface(std::string_view surface) {
  const Manifest* manifest = FindManifest(surface);
  return manifest != nullptr && manifest->cli_surface() != surface;
}

}  // namespace yoke

#endif  // YOKE_ENGINE_SESSIONS_SURFACE_H_
