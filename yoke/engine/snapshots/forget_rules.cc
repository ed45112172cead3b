#include "yoke/engine/snapshots/forget_rules.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "base/file.h"
#include "base/timestamp.h"

namespace yoke {

absl::StatusOr<ForgetRules> ForgetRules::Load(Call& call, std::string_view account_id) {
  ForgetRules all;
  ABSL_RETURN_IF_ERROR(call.archive().ForEach(
      "SELECT kind, name, from_ms, until_ms FROM capture_forgotten WHERE account_id = ?",
      {account_id}, [&](const SqlRow& row) {
        all.rules_.push_back({row.Text(0), row.Text(1), row.Time(2), row.Time(3)});
        return absl::OkStatus();
      }));
  return all;
}

bool ForgetRules::Covers(const api::Snapshot& snapshot) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    if (rule.kind == "session") return !rule.name.empty() && rule.name == snapshot.session_id();
    return rule.AppliesAt(FromTimestamp(snapshot.taken_at())) &&
           (rule.kind == "period" || IsWithin(snapshot.root(), rule.name));
  });
}

std::vector<std::string> ForgetRules::FoldersInside(const api::Snapshot& snapshot) const {
  const std::string top = JoinPath(snapshot.root(), "");
  std::vector<std::string> folders;
  for (const Rule& rule : rules_) {
    if (rule.kind == "folder" && rule.name.starts_with(top) &&
        rule.AppliesAt(FromTimestamp(snapshot.taken_at()))) {
      folders.push_back(rule.name.substr(top.size()));
    }
  }
  return folders;
}

}  // namespace yoke
