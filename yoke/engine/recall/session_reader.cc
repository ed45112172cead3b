#include "yoke/engine/recall/session_reader.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/timestamp.h"

namespace yoke {

absl::StatusOr<std::vector<const CapturedSession*>> SessionReader::Select(
    std::string_view condition, SqlArgs args) {
  ABSL_ASSIGN_OR_RETURN(auto found, SelectCapturedSessions(call_, condition, args));
  std::vector<const CapturedSession*> sessions;
  for (CapturedSession& each : found) {
    const int64_t key = each.key;
    const CapturedSession& kept = by_key_.try_emplace(key, std::move(each)).first->second;
    by_id_[kept.session.id()] = &kept;
    sessions.push_back(&kept);
  }
  return sessions;
}

absl::StatusOr<const CapturedSession*> SessionReader::Get(int64_t key) {
  if (const auto known = by_key_.find(key); known != by_key_.end()) return &known->second;
  ABSL_ASSIGN_OR_RETURN(const auto found, Select("session_key = ?", {key}));
  if (found.empty()) return absl::InternalError(absl::StrCat("No session has the key ", key, "."));
  return found[0];
}

absl::StatusOr<const CapturedSession*> SessionReader::Root(const CapturedSession* session) {
  constexpr int kMaxDepth = 16;  // Files can name each other as parents.
  for (int depth = 0; depth < kMaxDepth && !session->session.parent_id().empty(); ++depth) {
    const std::string parent_id = session->session.parent_id();
    if (!by_id_.contains(parent_id)) ABSL_RETURN_IF_ERROR(Select("id = ?", {parent_id}).status());
    const auto parent = by_id_.find(parent_id);
    if (parent == by_id_.end()) break;
    session = parent->second;
  }
  return session;
}

absl::Status SessionReader::SelectHookStates(std::string_view condition, const SqlValue& value) {
  return call_.db().ForEach(
      absl::StrCat("SELECT id, machine_id, state, state_since, waiting_for FROM sessions "
                   "WHERE account_id = ? AND ",
                   condition),
      {call_.caller().account_id, value}, [&](const SqlRow& row) {
        hooked_[{row.Text(0), row.Text(1)}] = {ParseSessionState(row.Text(2)), row.Time(3),
                                               row.Text(4)};
        return absl::OkStatus();
      });
}

absl::StatusOr<absl::flat_hash_set<std::string>> SessionReader::ReadHookStates(absl::Time since) {
  ABSL_RETURN_IF_ERROR(SelectHookStates("active_at >= ?", since));
  hooked_all_ = true;
  absl::flat_hash_set<std::string> ids;
  for (const auto& [where, state] : hooked_) ids.insert(where.first);
  return ids;
}

absl::StatusOr<api::RecalledSession> SessionReader::Describe(capture::Session session) {
  if (!hooked_all_) ABSL_RETURN_IF_ERROR(SelectHookStates("id = ?", session.conversation_id()));
  const auto hooked = hooked_.find({session.conversation_id(), session.machine_id()});
  SettleState(session, hooked == hooked_.end() ? HookedState() : hooked->second, call_.now());

  if (machine_names_.empty()) {
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<SqlRow> devices,
        call_.archive().Query("SELECT machine_id, name FROM capture_devices WHERE account_id = ?",
                              {call_.caller().account_id}));
    for (const SqlRow& device : devices) machine_names_[device.Text(0)] = device.Text(1);
  }
  machine_names_.try_emplace(session.machine_id(), session.machine_id().substr(0, 8));

  api::RecalledSession out;
  out.set_id(session.id());
  out.set_conversation_id(session.conversation_id());
  out.set_agent(session.harness());
  out.set_title(session.title());
  out.set_state(session.state() == capture::Session::STATE_UNSPECIFIED
                    ? "idle"
                    : absl::AsciiStrToLower(capture::Session::State_Name(session.state())));
  *out.mutable_state_since() = ToTimestamp(absl::FromUnixMillis(session.state_since_ms()));
  out.set_waiting_for(session.waiting_for());
  *out.mutable_active_at() = ToTimestamp(absl::FromUnixMillis(session.active_ms()));
  out.set_machine_id(session.machine_id());
  out.set_machine(machine_names_[session.machine_id()]);
  out.set_here(session.machine_id() == call_.caller().machine_id);
  out.set_folder(session.folder());
  out.set_repository(RepositoryName(session));
  out.set_branch(session.branch());
  out.set_turn_count(session.turn_count());
  return out;
}

}  // namespace yoke
