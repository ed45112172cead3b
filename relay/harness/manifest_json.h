#ifndef YOKE_RELAY_HARNESS_MANIFEST_JSON_H_
#define YOKE_RELAY_HARNESS_MANIFEST_JSON_H_

#include <string>

#include "relay/harness/manifest.h"

namespace yoke {

// The whole of .yoke/harness/<folder>/manifest.json, the same on every computer. Agents read that
// file; Yoke never does.
std::string RenderManifestJson(const Manifest& manifest);

}  // namespace yoke

#endif  // YOKE_RELAY_HARNESS_MANIFEST_JSON_H_
