// Projects, and who is a member of each.

#ifndef YOKE_ENGINE_PROJECTS_PROJECTS_H_
#define YOKE_ENGINE_PROJECTS_PROJECTS_H_

#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "yoke/api/projects/projects.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// One of the caller's projects, by id, prefix or name. This is the gate to everything that a
// project shares. Refuses with `project_required` if `reference` is empty, else
// `project_not_found`.
absl::StatusOr<api::Project> ResolveProject(Call& call, std::string_view reference);

// The caller's projects, by prefix. In SQL:
//   project_id IN (SELECT project_id FROM project_members WHERE account_id = ?)
absl::StatusOr<std::vector<api::Project>> CallerProjects(Call& call);

}  // namespace yoke

#endif  // YOKE_ENGINE_PROJECTS_PROJECTS_H_
