// Helpers for tests.

#ifndef YOKE_BASE_TESTING_H_
#define YOKE_BASE_TESTING_H_

#include <string>
#include <string_view>

#include "absl/status/status_matchers.h"
#include "absl/status/statusor.h"
#include "base/file.h"
#include "base/id.h"
#include "base/refusal.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace yoke {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Matches a Status or StatusOr that was refused with `code` and names a recovery.
MATCHER_P(IsRefused, code, "") {
  *result_listener << StatusOf(arg);
  return RefusalCode(StatusOf(arg)) == code && !RecoveryHint(StatusOf(arg)).empty();
}

// A new empty folder.
inline std::string NewTestDirectory() {
  std::string path = JoinPath(CanonicalPath(testing::TempDir()), RandomHex(4));
  ABSL_EXPECT_OK(MakeDirectories(path));
  return path;
}

// Writes a file and the folders above it, and returns its path.
inline std::string WriteTestFile(std::string_view directory, std::string_view name,
                                 std::string_view content) {
  std::string path = JoinPath(directory, name);
  ABSL_EXPECT_OK(MakeDirectories(std::string(Dirname(path))));
  ABSL_EXPECT_OK(WriteFileAtomically(path, content, 0644));
  return path;
}

}  // namespace yoke

#endif  // YOKE_BASE_TESTING_H_
