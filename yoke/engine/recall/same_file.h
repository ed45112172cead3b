// Warns when two of an account's sessions write one file within two hours: at one path on one
// computer, or at one place in one project on two.

#ifndef YOKE_ENGINE_RECALL_SAME_FILE_H_
#define YOKE_ENGINE_RECALL_SAME_FILE_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "yoke/engine/call.h"
#include "yoke/engine/capture/archive.h"

namespace yoke {

inline constexpr std::string_view kSameFileKind = "same_file";

// False for imported history, so that an import need not look further.
bool WroteLately(const SessionChange& change, absl::Time now);

// Posts one inbox entry for each session that shares files with one of `writers`, which are keys.
absl::Status WarnOfSharedFiles(Call& call, std::span<const int64_t> writers);

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_SAME_FILE_H_
