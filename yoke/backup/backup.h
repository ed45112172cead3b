// Moves a whole universe between stores through one file. The file is itself a SQLite store, so a
// later release opens it with the migrations that it uses for any other.

#ifndef YOKE_BACKUP_BACKUP_H_
#define YOKE_BACKUP_BACKUP_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "yoke/engine/universe.h"

namespace yoke {

// Refuses a path that exists, so that an export never replaces a file.
absl::Status CheckExportPath(const std::string& path);

// Writes a consistent copy, at mode 600, while the universe stays in use. With `account_id`, only
// that account's rows and the projects that it is a member of.
absl::Status ExportUniverse(Universe& universe, const std::string& path,
                            std::string_view account_id = "");

// Makes the universe hold what the file holds, and rebuilds its indexes. Without `replace`, one
// that holds any work is refused untouched, as `universe_not_empty`. The devices of its first
// account stay signed in, as the file's first account.
absl::Status ImportUniverse(Universe& universe, const std::string& path, bool replace);

// An import writes any row, so a caller over the network may do it only where nobody else has data.
absl::Status CheckSoleAccount(Universe& universe);

}  // namespace yoke

#endif  // YOKE_BACKUP_BACKUP_H_
