// What an account has told capture to forget, as it bears on snapshots.

#ifndef YOKE_ENGINE_SNAPSHOTS_FORGET_RULES_H_
#define YOKE_ENGINE_SNAPSHOTS_FORGET_RULES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

class ForgetRules {
 public:
  static absl::StatusOr<ForgetRules> Load(Call& call, std::string_view account_id);

  bool empty() const { return rules_.empty(); }

  // Whether all of the snapshot is to be forgotten.
  bool Covers(const api::Snapshot& snapshot) const;

  // Its forgotten subfolders, relative to its root.
  std::vector<std::string> FoldersInside(const api::Snapshot& snapshot) const;

 private:
  struct Rule {
    bool AppliesAt(absl::Time time) const { return from <= time && time < until; }

    std::string kind;  // session, folder or period.
    std::string name;
    absl::Time from, until;
  };

  std::vector<Rule> rules_;
};

}  // namespace yoke

#endif  // YOKE_ENGINE_SNAPSHOTS_FORGET_RULES_H_
