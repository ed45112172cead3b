#ifndef YOKE_ENGINE_RECALL_GENERATED_FILES_H_
#define YOKE_ENGINE_RECALL_GENERATED_FILES_H_

#include <string_view>

namespace yoke {

// Whether a path within a repository is, by its name, a lockfile or the output of a tool. Two
// sessions that write such a file are not in each other's way.
bool IsLockOrGeneratedFile(std::string_view relative_path);

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_GENERATED_FILES_H_
