// How Yoke says no: a stable code, a sentence that names the cause, and the step that fixes it.
// A refusal is an absl::Status, so it travels through StatusOr and the status macros.

#ifndef YOKE_BASE_REFUSAL_H_
#define YOKE_BASE_REFUSAL_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace yoke {
namespace refusal_internal {
inline constexpr std::string_view kCode = "yoke/code";
inline constexpr std::string_view kHint = "yoke/hint";
inline constexpr std::string_view kUsage = "usage";
}  // namespace refusal_internal

// `code` is snake_case and never changes. `kind` picks the HTTP status, and tells a caller whether
// trying again may help (kUnavailable).
inline absl::Status Refusal(std::string_view code, std::string_view message, std::string_view hint,
                            absl::StatusCode kind = absl::StatusCode::kFailedPrecondition) {
  absl::Status status(kind, message);
  status.SetPayload(refusal_internal::kCode, absl::Cord(code));
  status.SetPayload(refusal_internal::kHint, absl::Cord(hint));
  return status;
}

// A command line that makes no sense. Programs exit 2 on it.
inline absl::Status UsageError(std::string_view message, std::string_view hint) {
  return Refusal(refusal_internal::kUsage, message, hint, absl::StatusCode::kInvalidArgument);
}

// A status that was not made by Refusal() has its kind as its code: "not_found". Empty when OK.
inline std::string RefusalCode(const absl::Status& status) {
  if (status.ok()) return "";
  if (auto code = status.GetPayload(refusal_internal::kCode)) return std::string(*code);
  return absl::AsciiStrToLower(absl::StatusCodeToString(status.code()));
}

inline std::string RecoveryHint(const absl::Status& status) {
  return std::string(status.GetPayload(refusal_internal::kHint).value_or(absl::Cord()));
}

// 0 on success, 2 on bad usage, 1 on any other refusal.
inline int ExitCode(const absl::Status& status) {
  if (status.ok()) return 0;
  return RefusalCode(status) == refusal_internal::kUsage ? 2 : 1;
}

// "error (code): message\nhint: step\n"
inline std::string FormatRefusal(const absl::Status& status) {
  const std::string hint = RecoveryHint(status);
  return absl::StrCat("error (", RefusalCode(status), "): ", status.message(), "\n",
                      hint.empty() ? "" : absl::StrCat("hint: ", hint, "\n"));
}

}  // namespace yoke

#endif  // YOKE_BASE_REFUSAL_H_
