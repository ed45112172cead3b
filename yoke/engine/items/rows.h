// The items table, for the files of this domain.

#ifndef YOKE_ENGINE_ITEMS_ROWS_H_
#define YOKE_ENGINE_ITEMS_ROWS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "yoke/api/items/items.pb.h"
#include "yoke/engine/call.h"

namespace yoke::item_rows {

inline bool IsClosed(const api::Item& item) {
  return item.status() == "done" || item.status() == "cancelled";
}

int PriorityRank(std::string_view priority);

// The items that match, without what lists leave out. `where` may end in ORDER BY and LIMIT.
absl::StatusOr<std::vector<api::Item>> Select(Call& call, std::string_view where, SqlArgs args);

// As ResolveItem(), with only its row and its claim.
absl::StatusOr<api::Item> Find(Call& call, std::string_view ref);

absl::Status AddDependencies(Call& call, api::Item& item);

// Writes the row, less its body, and updates the lanes and ranks that follow from it.
absl::Status Save(Call& call, const api::Item& item);

// These return whether anything changed. Save() the item afterwards.
absl::StatusOr<bool> Link(Call& call, const api::Item& item, const api::Item& prerequisite);
absl::StatusOr<bool> Unlink(Call& call, const api::Item& item, const api::Item& prerequisite);

absl::Status Record(Call& call, const api::Item& item, std::string_view event,
                    std::string_view summary);

}  // namespace yoke::item_rows

#endif  // YOKE_ENGINE_ITEMS_ROWS_H_
