#include "yoke/engine/recall/search.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/recall/index.h"
#include "yoke/engine/recall/session_reader.h"

namespace yoke {
namespace {

constexpr int kDefaultLimit = 10;
constexpr int kMaxLimit = 1000;
constexpr size_t kMaxQueryBytes = 2000;
constexpr size_t kReadForWordOrder = 20;

std::string_view NameOf(SearchField field) {
  switch (field) {
    case SearchField::kTitle:
      return "title";
    case SearchField::kPrompt:
      return "prompt";
    case SearchField::kFile:
      return "file";
    case SearchField::kAnswer:
      return "answer";
    case SearchField::kRepository:
      break;
  }
  return "repository";
}

// The index holds only hashes, so the words are found again in the few turns that matched.
absl::StatusOr<api::SearchMatch> Explain(Call& call, const CapturedSession& matched,
                                         const RankedSession& ranked) {
  api::SearchMatch match;
  match.set_turn(ranked.best_turn);
  std::map<int, std::vector<capture::Turn>> turns;
  for (const SearchEvidence& evidence : ranked.evidence) {
    std::vector<SearchText> texts = TitleTexts(matched.session);
    if (evidence.turn != kTitleTurn) {
      std::vector<capture::Turn>& turn = turns[evidence.turn];
      if (turn.empty()) {
        ABSL_ASSIGN_OR_RETURN(turn, LoadTurns(call, matched.key, evidence.turn, evidence.turn));
      }
      if (turn.empty()) continue;
      texts = TurnTexts(matched.session, turn[0]);
    }
    const SearchSighting sighting = FindSearchTerm(evidence.term, texts);
    if (sighting.found.empty()) continue;
    api::SearchMatch::Word& word = *match.add_words();
    word.set_word(evidence.word);
    word.set_found(sighting.found);
    word.set_field(NameOf(sighting.field));
    word.set_turn(evidence.turn);
    if (match.excerpt().empty() && evidence.turn == ranked.best_turn) {
      match.set_excerpt(sighting.excerpt);
    }
  }
  return match;
}

// The index has no word order, so the prompts of the leading few are read for it.
absl::Status FavourWordOrder(Call& call, std::string_view query, const SessionRanker& ranker,
                             std::span<SessionRanker::Place> order) {
  order = order.first(std::min(order.size(), kReadForWordOrder));
  if (order.size() < 2) return absl::OkStatus();
  for (SessionRanker::Place& place : order) {
    const RankedSession ranked = ranker.Explain(place);
    if (ranked.evidence.size() < 2) continue;
    const int number = std::max(ranked.best_turn, 1);  // A title is made from the first prompt.
    ABSL_ASSIGN_OR_RETURN(const auto turns, LoadTurns(call, place.session, number, number));
    if (!turns.empty()) place.score *= WordOrderFactor(query, turns[0].prompt());
  }
  std::ranges::stable_sort(order, std::ranges::greater(), &SessionRanker::Place::score);
  return absl::OkStatus();
}

bool LooksLikeId(std::string_view text) {
  return text.size() >= 6 && std::ranges::any_of(text, absl::ascii_isdigit) &&
         std::ranges::all_of(text, [](char c) { return absl::ascii_isxdigit(c) || c == '-'; });
}

absl::Status Invalid(std::string_view code, std::string_view message, std::string_view hint) {
  return Refusal(code, message, hint, absl::StatusCode::kInvalidArgument);
}

}  // namespace

absl::StatusOr<api::SearchResult> SearchSessions(Call& call, const api::SearchRequest& request) {
  const std::string text(absl::StripAsciiWhitespace(absl::StrJoin(request.words(), " ")));
  const int limit = request.has_limit() ? request.limit() : kDefaultLimit;
  if (limit < 1 || limit > kMaxLimit) {
    return Invalid("limit_invalid", absl::StrCat("A search cannot list ", limit, " sessions."),
                   absl::StrCat("Pass a --limit from 1 to ", kMaxLimit, "."));
  }
  if (text.size() > kMaxQueryBytes) {
    return Invalid("query_too_long", absl::StrCat("A query may have ", kMaxQueryBytes, " bytes."),
                   "Keep the words that set the work apart.");
  }
  SessionReader reader(call);
  api::SearchResult result;
  if (LooksLikeId(text)) {
    const std::string start = absl::AsciiStrToLower(text);
    ABSL_ASSIGN_OR_RETURN(
        const auto named,
        reader.Select("id >= ? AND id < ? ORDER BY active_ms DESC", {start, start + "~"}));
    for (const CapturedSession* session : named) {
      ABSL_ASSIGN_OR_RETURN(const CapturedSession* root, reader.Root(session));
      if (result.sessions_size() == limit ||
          std::ranges::count(result.sessions(), root->session.id(), &api::RecalledSession::id) >
              0) {
        continue;
      }
      ABSL_ASSIGN_OR_RETURN(*result.add_sessions(), reader.Describe(root->session));
    }
    if (!named.empty()) return result;
  }

  std::vector<SearchConcept> query = ParseSearchQuery(text);
  if (query.empty()) {
    return Invalid("query_empty", absl::StrCat("\"", text, "\" has no word to search for."),
                   "Name the work, a file or an error: yield search \"refund webhook\"");
  }
  SessionRanker ranker(std::move(query));
  ABSL_RETURN_IF_ERROR(ScanIndex(call, FromTimestamp(request.since()), ranker));

  std::vector<SessionRanker::Place> order = ranker.Order();
  ABSL_RETURN_IF_ERROR(FavourWordOrder(call, text, ranker, order));

  // A conversation's subagents and further files are listed as one, at the place of the best.
  std::set<std::pair<std::string, std::string>> listed;
  for (const SessionRanker::Place& place : order) {
    ABSL_ASSIGN_OR_RETURN(const CapturedSession* matched, reader.Get(place.session));
    ABSL_ASSIGN_OR_RETURN(const CapturedSession* root, reader.Root(matched));
    if (root->session.conversation_id() == request.skip_conversation()) continue;
    if (!listed.emplace(root->session.conversation_id(), root->session.machine_id()).second)
      continue;
    ABSL_ASSIGN_OR_RETURN(api::SearchMatch match, Explain(call, *matched, ranker.Explain(place)));
    if (match.words().empty()) continue;  // Another word has the same hash.
    match.set_score(place.score);
    if (root != matched) match.set_subagent_id(matched->session.id());
    api::RecalledSession& session = *result.add_sessions();
    ABSL_ASSIGN_OR_RETURN(session, reader.Describe(root->session));
    *session.mutable_match() = std::move(match);
    if (result.sessions_size() == limit) break;
  }
  return result;
}

absl::StatusOr<api::RecentTurns> ReadRecentTurns(Call& call,
                                                 const api::RecentTurnsRequest& request) {
  constexpr int kTurns = 3;
  constexpr size_t kCharacters = 1500;
  ABSL_ASSIGN_OR_RETURN(const auto found, FindCapturedSession(call, request.session_id()));
  const int last = found.session.turn_count();
  ABSL_ASSIGN_OR_RETURN(const auto turns, LoadTurns(call, found.key, last - kTurns + 1, last));
  api::RecentTurns result;
  for (const capture::Turn& turn : turns) {
    api::RecentTurns::Turn& out = *result.add_turns();
    out.set_number(turn.number());
    out.set_prompt(Ellipsize(turn.prompt(), kCharacters));
    out.set_answer(Ellipsize(turn.final_message(), kCharacters));
    for (const capture::WrittenFile& file : turn.files()) {
      out.add_files(PathInCheckout(found.session, file.path()));
    }
  }
  return result;
}

}  // namespace yoke
