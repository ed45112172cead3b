#include "yoke/skills/content.h"

#include <span>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/embedded.h"
#include "relay/harness/manifest.h"
#include "relay/harness/manifest_json.h"

namespace yoke {

std::span<const EmbeddedFile> EmbeddedSkills();
std::span<const EmbeddedFile> EmbeddedDocs();

ProjectContent YokeProjectContent() {
  ProjectContent content;
  for (const EmbeddedFile& file : EmbeddedSkills()) {
    std::string_view path = file.path;
    if (absl::ConsumePrefix(&path, "yoke/skills/yoke")) {
      content.files[absl::StrCat(kSkillsFolder, path)] = file.content;
    } else {
      content.guidance = file.content;
    }
  }
  for (const EmbeddedFile& file : EmbeddedDocs()) {
    content.files[absl::StrCat(".yoke/", file.path)] = file.content;
  }
  for (const Manifest* manifest : AllManifests()) {
    content.files[absl::StrCat(".yoke/harness/", manifest->folder, "/manifest.json")] =
        RenderManifestJson(*manifest);
  }
  content.files[".yoke/.gitignore"] = "/BOARD.md\n";
  return content;
}

}  // namespace yoke
