#include "yoke/hook/program_link.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>

#include "absl/status/status_macros.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/id.h"
#include "yoke/config/home.h"

namespace yoke {

absl::Status LinkHookProgram() {
  const std::string program = SiblingProgram("yoke-hook");
  const std::string link = MachinePath("bin/yoke-hook");
  if (CanonicalPath(link) == CanonicalPath(program)) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(MakeDirectories(MachinePath("bin")));
  const std::string draft = link + RandomHex(4);
  if (symlink(program.c_str(), draft.c_str()) != 0 ||
      std::rename(draft.c_str(), link.c_str()) != 0) {
    return SystemError(errno, "link", link);
  }
  return absl::OkStatus();
}

}  // namespace yoke
