#include "yoke/engine/recall/index.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "yoke/engine/recall/session_facts.h"

namespace yoke {
namespace {

// Block 0 holds the title and turns 1 to 31, block 1 turns 32 to 63, and so on. A live turn
// rewrites its block, so this bounds the work for an append.
constexpr int kTurnsInBlock = 32;
constexpr double kSubagentShare = 0.7;  // Nobody remembers work by what one agent told another.

// A block is a run of these, each followed by its document, in the order of the turns.
struct DocumentHeader {
  int32_t turn;
  uint32_t size;
};
using Documents = std::map<int, std::string>;

template <typename Visitor>
void ForEachDocument(std::string_view block, Visitor visit) {
  DocumentHeader header{};
  while (block.size() >= sizeof header) {
    std::memcpy(&header, block.data(), sizeof header);
    const std::string_view document = block.substr(sizeof header, header.size);
    visit(header.turn, document);
    block.remove_prefix(sizeof header + document.size());
  }
}

absl::StatusOr<Documents> ReadBlock(Call& call, int64_t key, int block) {
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> row,
      call.archive().QueryRow("SELECT documents FROM recall_index WHERE account_id = ? AND "
                              "session_key = ? AND block = ?",
                              {call.caller().account_id, key, block}));
  Documents documents;
  if (!row) return documents;
  ForEachDocument(row->Text(0), [&](int turn, std::string_view bytes) { documents[turn] = bytes; });
  return documents;
}

absl::Status WriteBlock(Call& call, int64_t key, int block, const Documents& documents) {
  std::string bytes;
  for (const auto& [turn, document] : documents) {
    const DocumentHeader header{turn, static_cast<uint32_t>(document.size())};
    bytes.append(reinterpret_cast<const char*>(&header), sizeof header).append(document);
  }
  return call.archive().Exec(
      "INSERT INTO recall_index VALUES (?, ?, ?, ?) ON CONFLICT (account_id, session_key, block) "
      "DO UPDATE SET documents = excluded.documents",
      {call.caller().account_id, key, block, Blob{bytes}});
}

// Of two equal matches the later is likelier to be meant, but age never outweighs a better match.
double RecencyShare(absl::Duration age) {
  return 1 + 0.05 / (1 + std::max(0.0, absl::FDivDuration(age, absl::Hours(7 * 24))));
}

}  // namespace

std::vector<SearchText> TitleTexts(const capture::Session& session) {
  return {{SearchField::kTitle, session.title()},
          {SearchField::kRepository, RepositoryName(session)},
          {SearchField::kRepository, session.branch()}};
}

std::vector<SearchText> TurnTexts(const capture::Session& session, const capture::Turn& turn) {
  std::vector<SearchText> texts;
  if (!turn.automatic()) texts.push_back({SearchField::kPrompt, turn.prompt()});
  for (const capture::WrittenFile& file : turn.files()) {
    texts.push_back({SearchField::kFile, PathInCheckout(session, file.path())});
  }
  texts.push_back({SearchField::kAnswer, turn.final_message()});
  return texts;
}

absl::StatusOr<bool> IndexSession(Call& call, const SessionChange& change) {
  std::map<int, Documents> blocks;
  blocks[0][kTitleTurn] = EncodeSearchDocument(TitleTexts(change.session));
  for (const capture::Turn& turn : change.turns) {
    blocks[turn.number() / kTurnsInBlock][turn.number()] =
        EncodeSearchDocument(TurnTexts(change.session, turn));
  }
  bool turns_changed = false;
  for (auto& [block, fresh] : blocks) {
    Documents documents;
    if (!change.created) {
      ABSL_ASSIGN_OR_RETURN(documents, ReadBlock(call, change.key, block));
    }
    bool changed = false;
    for (auto& [turn, document] : fresh) {
      if (documents[turn] == document) continue;
      documents[turn] = std::move(document);
      changed = true;
      turns_changed |= turn != kTitleTurn;
    }
    if (changed) ABSL_RETURN_IF_ERROR(WriteBlock(call, change.key, block, documents));
  }
  return turns_changed;
}

absl::Status EraseFromIndex(Call& call, const Erasure& erasure) {
  constexpr std::string_view kRows = "FROM recall_index WHERE account_id = ? AND session_key = ?";
  const SqlValue session[] = {call.caller().account_id, erasure.key};
  if (erasure.whole_session) return call.archive().Exec(absl::StrCat("DELETE ", kRows), session);

  ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> blocks,
                        call.archive().Query(absl::StrCat("SELECT block ", kRows), session));
  for (const SqlRow& block : blocks) {
    ABSL_ASSIGN_OR_RETURN(Documents documents, ReadBlock(call, erasure.key, block.Int(0)));
    // The title may have been made from an erased turn.
    const size_t erased = std::erase_if(documents, [&](const auto& document) {
      return document.first == kTitleTurn ||
             (document.first >= erasure.first_turn && document.first <= erasure.last_turn);
    });
    if (erased > 0) ABSL_RETURN_IF_ERROR(WriteBlock(call, erasure.key, block.Int(0), documents));
  }
  ABSL_ASSIGN_OR_RETURN(const auto left,
                        SelectCapturedSessions(call, "session_key = ?", {erasure.key}));
  for (const CapturedSession& each : left) {
    ABSL_RETURN_IF_ERROR(IndexSession(call, {each.key, each.session}).status());
  }
  return absl::OkStatus();
}

absl::Status ScanIndex(Call& call, absl::Time since, SessionRanker& ranker) {
  const std::string& account = call.caller().account_id;
  absl::flat_hash_map<int64_t, double> shares;
  int64_t first_key = INT64_MAX;
  ABSL_RETURN_IF_ERROR(call.archive().ForEach(
      "SELECT session_key, active_ms, LENGTH(parent_id) FROM capture_sessions "
      "WHERE account_id = ? AND active_ms >= ?",
      {account, since}, [&](const SqlRow& row) {
        shares[row.Int(0)] =
            RecencyShare(call.now() - row.Time(1)) * (row.Bool(2) ? kSubagentShare : 1);
        first_key = std::min(first_key, row.Int(0));
        return absl::OkStatus();
      }));
  return call.archive().ForEach(
      "SELECT session_key, documents FROM recall_index WHERE account_id = ? AND session_key >= ? "
      "ORDER BY session_key, block",
      {account, first_key}, [&](const SqlRow& row) {
        const auto share = shares.find(row.Int(0));
        if (share == shares.end()) return absl::OkStatus();
        ForEachDocument(row.Text(1), [&](int turn, std::string_view document) {
          ranker.Add({share->first, share->second}, turn, SearchDocument(document));
        });
        return absl::OkStatus();
      });
}

}  // namespace yoke
