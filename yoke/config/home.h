// Where Yoke keeps this computer's files.

#ifndef YOKE_CONFIG_HOME_H_
#define YOKE_CONFIG_HOME_H_

#include <string>
#include <string_view>

#include "base/environment.h"
#include "base/file.h"

namespace yoke {

// $YOKE_MACHINE_HOME, else ~/.yoke.
inline std::string MachineHome() {
  const std::string moved = GetEnv("YOKE_MACHINE_HOME");
  return moved.empty() ? JoinPath(HomeDirectory(), ".yoke") : CanonicalPath(moved);
}

inline std::string MachinePath(std::string_view name) { return JoinPath(MachineHome(), name); }

}  // namespace yoke

#endif  // YOKE_CONFIG_HOME_H_
