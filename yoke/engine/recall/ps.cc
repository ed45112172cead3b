#include "yoke/engine/recall/ps.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/engine/inbox/inbox.h"
#include "yoke/engine/recall/same_file.h"
#include "yoke/engine/recall/session_reader.h"
#include "yoke/engine/recall/session_text.h"
#include "yoke/engine/sessions/sessions.h"

namespace yoke {
namespace {

constexpr int kRecentFiles = 5;

// One conversation on one computer: its latest file, and the keys of that and of its subagents.
struct Family {
  capture::Session session;
  std::vector<int64_t> keys;
};
using Families = std::map<std::pair<std::string, std::string>, Family>;

// Those that have ended are left out where that is cheap to see.
absl::StatusOr<Families> ReadFamilies(SessionReader& reader, absl::Time since,
                                      const absl::flat_hash_set<std::string>& hooked,
                                      absl::Time now) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<const CapturedSession*> sessions,
      reader.Select("(active_ms >= ? OR state <> ?)", {since, int{capture::Session::ENDED}}));
  Families families;
  std::vector<std::pair<Family*, const capture::Session*>> subagents;
  for (const CapturedSession* each : sessions) {
    const capture::Session& session = each->session;
    if (session.turn_count() == 0 && !session.process_seen()) continue;
    if (absl::FromUnixMillis(session.active_ms()) < since &&
        CurrentState(session, now) == capture::Session::ENDED &&
        !hooked.contains(session.conversation_id())) {
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(const CapturedSession* root, reader.Root(each));
    Family& family = families[{root->session.conversation_id(), root->session.machine_id()}];
    if (family.keys.empty() || root->session.active_ms() > family.session.active_ms()) {
      family.session = root->session;
    }
    family.keys.push_back(each->key);
    if (root != each) subagents.emplace_back(&family, &session);
  }
  // A session whose subagent works on in the background is not at rest.
  for (const auto& [family, subagent] : subagents) {
    capture::Session& session = family->session;
    if (session.state() == capture::Session::IDLE &&
        CurrentState(*subagent, now) == capture::Session::RUNNING &&
        subagent->active_ms() > session.active_ms()) {
      session.set_state(capture::Session::RUNNING);
    }
    if (session.state() == capture::Session::RUNNING) {
      session.set_active_ms(std::max(session.active_ms(), subagent->active_ms()));
    }
  }
  return families;
}

// Cursor's sessions, and any while capture is off, are known only from their hooks.
absl::Status AddUncaptured(Call& call, absl::flat_hash_set<std::string> hooked,
                           Families& families) {
  for (const auto& [where, family] : families) hooked.erase(where.first);
  for (const std::string& id : hooked) {
    ABSL_ASSIGN_OR_RETURN(const std::optional<api::Session> live,
                          LoadSession(call, call.caller().account_id, id));
    if (!live || live->harness().empty() || live->state() == "ended") continue;
    capture::Session& session = families[{id, live->machine_id()}].session;
    session.set_id(id);
    session.set_conversation_id(id);
    session.set_harness(live->harness());
    session.set_machine_id(live->machine_id());
    session.set_folder(live->directory());
    session.set_state(ParseSessionState(live->state()));
    session.set_state_since_ms(absl::ToUnixMillis(FromTimestamp(live->state_since())));
    session.set_waiting_for(live->waiting_for());
    session.set_active_ms(absl::ToUnixMillis(FromTimestamp(live->active_at())));
  }
  return absl::OkStatus();
}

absl::Status AddRecentFiles(Call& call, const Family& family, api::RecalledSession& session) {
  std::vector<SqlRow> writes;
  for (const int64_t key : family.keys) {
    ABSL_RETURN_IF_ERROR(call.archive().ForEach(
        "SELECT path, time_ms FROM capture_writes WHERE session_key = ? ORDER BY turn DESC, "
        "time_ms DESC LIMIT 20",
        {key}, [&](const SqlRow& row) {
          writes.push_back(row);
          return absl::OkStatus();
        }));
  }
  std::ranges::stable_sort(writes, std::ranges::greater(),
                           [](const SqlRow& row) { return row.Int(1); });
  for (const SqlRow& write : writes) {
    const std::string_view path = PathInCheckout(family.session, write.Text(0));
    if (std::ranges::count(session.recent_files(), path) == 0) session.add_recent_files(path);
    if (session.recent_files_size() == kRecentFiles) break;
  }
  return absl::OkStatus();
}

api::NeedsYou Waiting(const api::RecalledSession& session) {
  api::NeedsYou entry;
  entry.set_kind("session_waiting");
  entry.set_text(absl::StrCat(
      session.agent(), " ", ShortSessionId(session.id()), " is waiting in its terminal",
      session.here() ? "" : " on " + session.machine(), session.waiting_for().empty() ? "" : ": ",
      Ellipsize(OneLine(session.waiting_for()), 200)));
  if (session.here()) entry.set_command(NativeResumeCommand(session));
  if (entry.command().empty()) entry.set_command("yield continue " + ShellQuote(session.id()));
  *entry.mutable_since() = session.state_since();
  entry.add_session_ids(session.id());
  return entry;
}

absl::Status AddNeedsYou(Call& call, api::PsResult& result) {
  absl::flat_hash_set<std::string_view> live;
  for (const api::RecalledSession& session : result.sessions()) {
    if (session.state() != "ended") live.insert(session.conversation_id());
    if (session.state() == "waiting") *result.add_needs_you() = Waiting(session);
  }
  ABSL_ASSIGN_OR_RETURN(const api::Inbox pending, PendingInInbox(call));
  for (const api::InboxEntry& entry : pending.entries()) {
    if (entry.kind() == kSameFileKind &&
        !std::ranges::all_of(entry.session_ids(), [&](auto& id) { return live.contains(id); })) {
      continue;
    }
    api::NeedsYou& out = *result.add_needs_you();
    out.set_kind(entry.kind());
    out.set_text(entry.text());
    out.set_command(entry.command());
    *out.mutable_since() = entry.created_at();
    *out.mutable_session_ids() = entry.session_ids();
  }
  return absl::OkStatus();
}

auto ListingOrder(const api::RecalledSession* session) {
  constexpr std::string_view kStates[] = {"waiting", "running", "idle", "ended"};
  return std::tuple(std::ranges::find(kStates, session->state()) - kStates,
                    absl::UnixEpoch() - FromTimestamp(session->active_at()));
}

}  // namespace

absl::StatusOr<api::PsResult> ListRecalledSessions(Call& call, const api::PsRequest& request) {
  const absl::Time since = request.all() ? absl::UnixEpoch() : call.now() - kSilentAtRest;
  SessionReader reader(call);
  ABSL_ASSIGN_OR_RETURN(const absl::flat_hash_set<std::string> hooked,
                        reader.ReadHookStates(since));
  ABSL_ASSIGN_OR_RETURN(Families families, ReadFamilies(reader, since, hooked, call.now()));
  ABSL_RETURN_IF_ERROR(AddUncaptured(call, hooked, families));

  api::PsResult result;
  for (const auto& [where, family] : families) {
    ABSL_ASSIGN_OR_RETURN(api::RecalledSession session, reader.Describe(family.session));
    if (session.state() == "ended" && !request.all()) continue;
    ABSL_RETURN_IF_ERROR(AddRecentFiles(call, family, session));
    *result.add_sessions() = std::move(session);
  }
  std::stable_sort(result.mutable_sessions()->pointer_begin(),
                   result.mutable_sessions()->pointer_end(),
                   [](const auto* a, const auto* b) { return ListingOrder(a) < ListingOrder(b); });
  ABSL_RETURN_IF_ERROR(AddNeedsYou(call, result));
  return result;
}

}  // namespace yoke
