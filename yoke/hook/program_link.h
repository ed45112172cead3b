#ifndef YOKE_YOKE_HOOK_PROGRAM_LINK_H_
#define YOKE_YOKE_HOOK_PROGRAM_LINK_H_

#include "absl/status/status.h"

namespace yoke {

// Links bin/yoke-hook in the machine home to this installation. Hook entries look there after PATH,
// which a desktop app does not take from the user's shell.
absl::Status LinkHookProgram();

}  // namespace yoke

#endif  // YOKE_YOKE_HOOK_PROGRAM_LINK_H_
