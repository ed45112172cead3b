// Each session keeps every response that its file holds. Copies are set aside when summing, so
// forgetting or rewriting one session never changes what another counts for.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/timestamp.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/capture/functions.h"
#include "yoke/engine/capture/stored.h"

namespace yoke::capture_functions {
namespace {

constexpr int64_t kQuarterHourMs = int64_t{15} * 60 * 1000;
constexpr int64_t kMaxTokens = int64_t{1} << 32;

struct Counted {
  int64_t session_key;
  int64_t time_ms;
  int64_t tokens[4];
  int model;  // An index.
  bool inherited;
};

struct Ledger {
  void Add(int64_t session_key, const capture::Responses& stored) {
    int model = ModelIndex("unknown");
    for (const capture::Response& response : stored.responses()) {
      if (!response.model().empty()) model = ModelIndex(response.model());
      const Counted seen = {session_key,
                            response.time_ms(),
                            {response.input_tokens(), response.output_tokens(),
                             response.cache_write_tokens(), response.cache_read_tokens()},
                            model,
                            response.inherited()};
      const auto [index, added] = indexes.try_emplace(response.id(), responses.size());
      Counted& kept = added ? responses.emplace_back(seen) : responses[index->second];
      for (int i = 0; i < 4; ++i) {
        kept.tokens[i] =
            std::clamp<int64_t>(std::max(kept.tokens[i], seen.tokens[i]), 0, kMaxTokens);
      }
      if (std::tie(seen.inherited, seen.time_ms, seen.session_key) <
          std::tie(kept.inherited, kept.time_ms, kept.session_key)) {
        std::tie(kept.inherited, kept.time_ms, kept.session_key) =
            std::tie(seen.inherited, seen.time_ms, seen.session_key);
      }
    }
  }

  int ModelIndex(std::string_view name) {
    const auto [entry, added] = model_indexes.try_emplace(name, models.size());
    if (added) models.emplace_back(name);
    return entry->second;
  }

  std::deque<Counted> responses;  // Apart from the map, whose growth would copy them.
  absl::flat_hash_map<int64_t, size_t> indexes;
  absl::flat_hash_map<std::string, int> model_indexes;
  std::vector<std::string> models;
};

void AddTo(api::TokenCounts& sum, const Counted& response) {
  sum.set_input_tokens(sum.input_tokens() + response.tokens[0]);
  sum.set_output_tokens(sum.output_tokens() + response.tokens[1]);
  sum.set_cache_write_tokens(sum.cache_write_tokens() + response.tokens[2]);
  sum.set_cache_read_tokens(sum.cache_read_tokens() + response.tokens[3]);
  sum.set_responses(sum.responses() + 1);
}

absl::Status InsertUsage(Call& call, int64_t key, int64_t revision, std::string_view responses) {
  return call.archive().Exec("INSERT INTO capture_usage VALUES (?, ?, ?, ?)",
                             {call.caller().account_id, key, revision, Blob{responses}});
}

std::string RepositoryOf(const capture::Session& session) {
  for (const std::string* name :
       {&session.project(), &session.repository_root(), &session.folder()}) {
    if (!name->empty()) return *name;
  }
  return "unknown";
}

}  // namespace

absl::Status AddUsage(Call& call, int64_t key, const capture::Append& step) {
  if (step.responses().empty()) return absl::OkStatus();
  capture::Responses stored;
  *stored.mutable_responses() = step.responses();
  std::string model;
  for (capture::Response& response : *stored.mutable_responses()) {
    if (response.model().empty()) response.set_model("unknown");
    if (std::exchange(model, response.model()) == response.model()) response.clear_model();
  }
  return InsertUsage(call, key, step.progress().revision(), stored.SerializeAsString());
}

absl::Status PackUsage(Call& call, int64_t key, int64_t first_revision) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> rows,
                        call.archive().Query("DELETE FROM capture_usage WHERE session_key = ? "
                                             "AND revision >= ? RETURNING responses",
                                             {key, first_revision}));
  std::string joined;  // Serialised lists join by concatenation.
  for (const SqlRow& row : rows) joined += row.Text(0);
  return rows.empty() ? absl::OkStatus() : InsertUsage(call, key, first_revision, joined);
}

absl::StatusOr<api::TokenUsage> SumUsage(Call& call, const api::TokenUsageRequest& request) {
  Ledger ledger;
  capture::Responses stored;
  ABSL_RETURN_IF_ERROR(call.archive().ForEach(
      "SELECT u.session_key, u.responses FROM capture_sessions AS s JOIN capture_usage AS u "
      "ON u.session_key = s.session_key WHERE s.account_id = ?1 AND (?2 = '' OR s.harness = ?2)",
      {call.caller().account_id, request.agent()}, [&](const SqlRow& row) -> absl::Status {
        ABSL_RETURN_IF_ERROR(ParseStored(row.Text(1), stored));
        ledger.Add(row.Int(0), stored);
        return absl::OkStatus();
      }));

  api::TokenUsage usage;
  usage.set_by(request.by().empty() ? "model" : request.by());
  const bool by_day = usage.by() == "day";
  const bool by_model = usage.by() == "model";
  absl::flat_hash_map<int64_t, capture::Session> sessions;
  if (!by_day && !by_model) {
    ABSL_ASSIGN_OR_RETURN(auto all, SelectCapturedSessions(call, "1 = 1", {}));
    for (CapturedSession& captured : all) sessions[captured.key] = std::move(captured.session);
  }
  const int64_t since_ms = absl::ToUnixMillis(FromTimestamp(request.since()));
  const int64_t until_ms = request.has_until() ? absl::ToUnixMillis(FromTimestamp(request.until()))
                                               : std::numeric_limits<int64_t>::max();
  absl::flat_hash_map<int64_t, api::TokenUsageRow*> row_of_group;
  absl::flat_hash_map<std::string, api::TokenUsageRow*> row_of_key;
  api::TokenCounts& totals = *usage.mutable_totals();
  for (const Counted& response : ledger.responses) {
    if (response.time_ms < since_ms || response.time_ms >= until_ms) continue;
    const int64_t group = by_day     ? response.time_ms / kQuarterHourMs
                          : by_model ? response.model
                                     : response.session_key;
    api::TokenUsageRow*& row = row_of_group[group];
    if (row == nullptr) {
      const std::string key = by_day                 ? absl::StrCat(group * kQuarterHourMs / 1000)
                              : by_model             ? ledger.models[group]
                              : usage.by() == "repo" ? RepositoryOf(sessions[group])
                                                     : sessions[group].id();
      api::TokenUsageRow*& named = row_of_key[key];
      if (named == nullptr) named = usage.add_rows();
      row = named;
      row->set_key(key);
      if (usage.by() == "session") row->set_title(sessions[group].title());
    }
    AddTo(*row->mutable_tokens(), response);
    AddTo(totals, response);
  }
  std::sort(usage.mutable_rows()->pointer_begin(), usage.mutable_rows()->pointer_end(),
            [](const api::TokenUsageRow* a, const api::TokenUsageRow* b) {
              return std::pair(b->tokens().output_tokens(), std::string_view(a->key())) <
                     std::pair(a->tokens().output_tokens(), std::string_view(b->key()));
            });
  return usage;
}

}  // namespace yoke::capture_functions
