// Whether a change during a turn was the session's own doing.

#ifndef YOKE_ENGINE_SNAPSHOTS_ATTRIBUTION_H_
#define YOKE_ENGINE_SNAPSHOTS_ATTRIBUTION_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"

namespace yoke {

class TurnAuthorship {
 public:
  // A file that an edit tool wrote, relative to the checkout's root.
  void AddWrite(std::string_view path) { written_.emplace(path); }

  // A shell command. It counts for the files that it plainly names as a target: after `>`, or of
  // such programs as rm, mv and `sed -i`. What a formatter or a build writes is not known.
  void AddCommand(std::string_view command, std::string_view root);

  bool Wrote(std::string_view path) const;

 private:
  absl::flat_hash_set<std::string> written_;
  absl::flat_hash_set<std::string> targets_;  // Files or folders, seen from some folder.
};

}  // namespace yoke

#endif  // YOKE_ENGINE_SNAPSHOTS_ATTRIBUTION_H_
