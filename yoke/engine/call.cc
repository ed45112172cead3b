#include "yoke/engine/call.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

// A topic may hold a caller's text, and becomes a file's name.
std::string SafeTopic(std::string topic) {
  std::ranges::replace_if(topic, [](char c) { return !absl::ascii_isalnum(c) && c != '-'; }, '_');
  topic.resize(std::min<size_t>(topic.size(), 200));
  return topic;
}

}  // namespace

Call::Call(Store& store, const Caller& caller, Effect effect, absl::Time now)
    : store_(store),
      caller_(caller),
      effect_(effect),
      now_(absl::FromUnixMillis(absl::ToUnixMillis(now))) {
  if (store.dialect() == Dialect::kPostgres) {
    db_.emplace(store, Partition::kMain, effect != Effect::kReads);
  } else {
    db_.emplace(store, Partition::kMain, effect == Effect::kWrites);
    archive_.emplace(store, Partition::kArchive, effect == Effect::kWritesArchive);
  }
}

absl::Status Call::Invoke(std::string_view function, const google::protobuf::Message& request,
                          google::protobuf::Message& response) {
  ABSL_ASSIGN_OR_RETURN(const Function* found, FindFunction(function));
  ABSL_RETURN_IF_ERROR(Admit(*found, caller_, request, response));
  return found->handler(*this, request, response);
}

void Call::Notify(std::string topic) {
  topic = SafeTopic(std::move(topic));
  if (std::ranges::find(topics_, topic) == topics_.end()) topics_.push_back(std::move(topic));
}

void Call::WaitFor(std::string topic, absl::Duration patience) {
  awaited_topic_ = SafeTopic(std::move(topic));
  patience_ = std::min(patience, kMaxWait);
}

void Call::AtEnd(std::function<absl::Status(Call&)> step) { at_end_.push_back(std::move(step)); }

absl::Status Call::Commit() {
  if (!at_end_.empty() && archive_ && effect_ == Effect::kWritesArchive) {
    ABSL_RETURN_IF_ERROR(db_->status());
    db_.emplace(store_, Partition::kMain, true);
  }
  while (!at_end_.empty()) {
    for (const auto& step : std::exchange(at_end_, {})) ABSL_RETURN_IF_ERROR(step(*this));
  }
  if (archive_) {
    ABSL_RETURN_IF_ERROR(db_->status());
    ABSL_RETURN_IF_ERROR(archive_->Commit());
  }
  ABSL_RETURN_IF_ERROR(db_->Commit(topics_));
  if (!scrub_) return absl::OkStatus();
  if (archive_) ABSL_RETURN_IF_ERROR(store_.Scrub(Partition::kArchive));
  return store_.Scrub(Partition::kMain);
}

absl::StatusOr<std::string> ResolveOwnId(Call& call, Transaction& db, std::string_view table,
                                         std::string_view noun, std::string_view prefix,
                                         std::string_view hint) {
  prefix = absl::StripAsciiWhitespace(prefix);
  const std::string sql = absl::StrCat(
      "SELECT id FROM ", table, " WHERE id >= ? AND id < ? AND account_id = ? ORDER BY id LIMIT 2");
  for (const std::string& start : {std::string(prefix), absl::AsciiStrToLower(prefix)}) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> rows,
                          db.Query(sql, {start, start + "\U0010FFFF", call.caller().account_id}));
    if (rows.empty() || start.empty()) continue;
    if (rows.size() == 1 || rows[0].Text(0) == start) return rows[0].Text(0);
    return Refusal(absl::StrCat(noun, "_ambiguous"),
                   absl::StrCat("\"", prefix, "\" starts more than one ", noun, ", such as ",
                                rows[0].Text(0), " and ", rows[1].Text(0), "."),
                   "Give more of the id.", absl::StatusCode::kInvalidArgument);
  }
  return Refusal(absl::StrCat(noun, "_not_found"),
                 absl::StrCat("You have no ", noun, " whose id starts with \"", prefix, "\"."),
                 hint, absl::StatusCode::kNotFound);
}

}  // namespace yoke
