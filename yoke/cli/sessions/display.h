// How the coordination commands show what they have in common.

#ifndef YOKE_CLI_SESSIONS_DISPLAY_H_
#define YOKE_CLI_SESSIONS_DISPLAY_H_

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/terminal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/claims/claims.pb.h"
#include "yoke/engine/sessions/liveness.h"

namespace yoke {

inline std::string TimeAgo(const google::protobuf::Timestamp& time) {
  return FormatRelative(FromTimestamp(time), absl::Now());
}

inline void ShowNextPage(std::string_view cursor, Terminal& out) {
  if (!cursor.empty()) out.Line("More: add --cursor " + ShellQuote(cursor), Style::kDim);
}

inline Style LivenessStyle(std::string_view liveness) {
  if (IsDeadLiveness(liveness)) return Style::kBad;
  return liveness == "active" ? Style::kGood : liveness.empty() ? Style::kPlain : Style::kWarning;
}

// "ann", "ann/0199a2b4-77c1" or "ann/0199a2b4-77c1 (stale)". Empty for no claim.
inline Cell HolderCell(const api::Claim& claim) {
  std::string text = claim.account();
  if (!claim.session_id().empty()) absl::StrAppend(&text, "/", ShortSessionId(claim.session_id()));
  if (claim.liveness().empty() || claim.liveness() == "active") return text;
  return {absl::StrCat(text, " (", claim.liveness(), ")"), LivenessStyle(claim.liveness())};
}

}  // namespace yoke

#endif  // YOKE_CLI_SESSIONS_DISPLAY_H_
