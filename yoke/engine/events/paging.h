// Paging through a list that is sorted newest first.

#ifndef YOKE_ENGINE_EVENTS_PAGING_H_
#define YOKE_ENGINE_EVENTS_PAGING_H_

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"

namespace yoke {

// The page holds the rows whose (rank, key) is less than this one's.
struct PageStart {
  int size = 0;
  int64_t rank = std::numeric_limits<int64_t>::max();
  std::string key;
};

inline std::string PageCursor(int64_t rank, std::string_view key = "") {
  return absl::StrCat(rank, ".", key);
}

inline absl::StatusOr<PageStart> StartPage(int limit, std::string_view cursor, int usual = 50) {
  if (limit < 0 || limit > 1000) {
    return Refusal("limit_invalid", absl::StrCat("A page cannot hold ", limit, " rows."),
                   "Pass a --limit from 1 to 1000.", absl::StatusCode::kInvalidArgument);
  }
  PageStart start = {.size = limit == 0 ? usual : limit};
  if (cursor.empty()) return start;
  const size_t dot = cursor.find('.');
  if (dot == cursor.npos || !absl::SimpleAtoi(cursor.substr(0, dot), &start.rank)) {
    return Refusal("cursor_invalid", "That is not a cursor.",
                   "Pass the one that ended the previous page, or leave out --cursor.",
                   absl::StatusCode::kInvalidArgument);
  }
  start.key = cursor.substr(dot + 1);
  return start;
}

}  // namespace yoke

#endif  // YOKE_ENGINE_EVENTS_PAGING_H_
