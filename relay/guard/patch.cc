#include "relay/guard/patch.h"

#include <algorithm>
#include <cstddef>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace yoke {
namespace {

// Whoever applies the patch may trim any kind of white space from before a heading.
bool MayBeHeading(std::string_view line) {
  const size_t first = std::ranges::find_if(line, absl::ascii_isgraph) - line.begin();
  return line.substr(first).starts_with("*** ");
}

}  // namespace

absl::Status JudgePatch(std::string_view patch, const GuardedFolder& folder) {
  patch = absl::StripAsciiWhitespace(patch);
  if (!absl::ConsumePrefix(&patch, "*** Begin Patch\n") ||
      !absl::ConsumeSuffix(&patch, "\n*** End Patch")) {
    return absl::PermissionDeniedError("it cannot be read as a patch");
  }
  for (std::string_view line : absl::StrSplit(patch, '\n')) {
    if (!MayBeHeading(line) || line == "*** End of File") continue;
    if (absl::ConsumePrefix(&line, "*** Add File: ") ||
        absl::ConsumePrefix(&line, "*** Update File: ")) {
      ABSL_RETURN_IF_ERROR(folder.MayEdit(line));
    } else {
      return absl::PermissionDeniedError(
          absl::StrCat("it does more than add and change files: ", line));
    }
  }
  return absl::OkStatus();
}

}  // namespace yoke
