// What Yoke puts in a project. .yoke/install.json records a digest of each thing as it was written,
// which is how a later run tells an older version of ours from a local edit.

#ifndef YOKE_RELAY_HOOKS_PROJECT_INSTALL_H_
#define YOKE_RELAY_HOOKS_PROJECT_INSTALL_H_

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "relay/hooks/write_plan.h"

namespace yoke {

inline constexpr std::string_view kInstallRecord = ".yoke/install.json";
inline constexpr std::string_view kSkillsFolder = ".agents/skills/yoke";

struct ProjectContent {
  std::string guidance;                      // The block in AGENTS.md.
  std::map<std::string, std::string> files;  // By path, under .yoke/ or kSkillsFolder.
};

// Plans the block, the files, each agent's hooks and the links to the skills. The plan is empty
// when all is in place. Without `overwrite`, what was edited is left alone.
absl::StatusOr<WritePlan> PlanProjectInstall(const std::string& root, const ProjectContent& content,
                                             bool overwrite = false);

// Plans the removal of all that, except what was edited.
absl::StatusOr<WritePlan> PlanProjectUninstall(const std::string& root,
                                               const ProjectContent& content);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_PROJECT_INSTALL_H_
