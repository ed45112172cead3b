#include "yoke/engine/handoffs/records.h"

#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/handoffs/link.h"
#include "yoke/engine/accounts/accounts.h"
#include "yoke/engine/handoffs/notices.h"
#include "yoke/engine/snapshots/records.h"

namespace yoke {
namespace {

using namespace handoff_state;  // NOLINT(google-build-using-namespace)

constexpr int kMaxListed = 500;
constexpr size_t kMaxLabelBytes = 4096;

// ?1 is the caller's account.
constexpr std::string_view kVisible =
    "(account_id = ?1 OR recipient_id = ?1 OR "
    "id IN (SELECT handoff_id FROM handoff_takers WHERE account_id = ?1) OR (recipient_id = '' AND "
    "project_id IN (SELECT project_id FROM project_members WHERE account_id = ?1)))";

absl::Status NoSuchHandoff(std::string_view reference) {
  return Refusal("handoff_not_found",
                 absl::StrCat("There is no handoff ", Ellipsize(OneLine(reference), 200),
                              " for your account on this connection."),
                 "A link works only for whom it was given to, on the giver's server. See yours "
                 "with: yield handoffs",
                 absl::StatusCode::kNotFound);
}

absl::Status Taken(const api::Handoff& handoff) {
  return Refusal("handoff_taken",
                 absl::StrCat("Handoff ", handoff.id(), " was already taken by ", handoff.taker(),
                              " on ", handoff.taker_machine(), "."),
                 "See how it stands: yield show " + handoff.id(), absl::StatusCode::kAlreadyExists);
}

}  // namespace

absl::StatusOr<std::vector<api::Handoff>> SelectHandoffs(Call& call, std::string_view rest,
                                                         SqlArgs args) {
  std::vector<api::Handoff> handoffs;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      absl::StrCat("SELECT detail FROM handoffs WHERE ", rest), args, [&](const SqlRow& row) {
        api::Handoff& handoff = handoffs.emplace_back();
        if (!handoff.ParseFromString(row.Text(0))) {
          return Refusal("store_damaged", "A stored handoff cannot be read.",
                         "Restore the store from a backup.", absl::StatusCode::kDataLoss);
        }
        if (handoff.state() == kOpen && HasLapsed(call, handoff)) handoff.set_state(kExpired);
        return absl::OkStatus();
      }));
  return handoffs;
}

absl::StatusOr<api::Handoff> FindHandoff(Call& call, std::string_view reference) {
  const std::string id = HandoffIdIn(reference);
  if (id.empty()) return NoSuchHandoff(reference);
  ABSL_ASSIGN_OR_RETURN(
      std::vector<api::Handoff> found,
      SelectHandoffs(call, absl::StrCat("id >= ?2 AND id < ?3 AND ", kVisible, " LIMIT 2"),
                     {call.caller().account_id, id, id + "g"}));
  if (found.empty()) return NoSuchHandoff(reference);
  if (found.size() == 1) return std::move(found[0]);
  return Refusal("handoff_ambiguous", absl::StrCat(id, " starts more than one handoff."),
                 "Give the whole link.", absl::StatusCode::kInvalidArgument);
}

absl::StatusOr<std::vector<api::Handoff>> VisibleHandoffs(Call& call, bool with_closed) {
  return SelectHandoffs(call,
                        absl::StrCat(kVisible,
                                     " AND (?2 = 1 OR (closed = 0 AND expires_at > ?3)) "
                                     "ORDER BY created_at DESC, id LIMIT ?4"),
                        {call.caller().account_id, with_closed, call.now(), kMaxListed});
}

bool HasLapsed(const Call& call, const api::Handoff& handoff) {
  return FromTimestamp(handoff.expires_at()) <= call.now();
}

bool MayReadContent(const Call& call, const api::Handoff& handoff) {
  const std::string& account = call.caller().account_id;
  if (account == handoff.giver_id()) return true;
  return handoff.state() == kOpen || (account == handoff.taker_id() && !HasLapsed(call, handoff));
}

api::Handoff HandoffForCaller(const Call& call, api::Handoff handoff) {
  const std::string& account = call.caller().account_id;
  const bool giver = account == handoff.giver_id(), taker = account == handoff.taker_id();
  handoff.set_next_command(NextCommand(handoff, account));
  if (!giver) {
    handoff.set_task(MaskSecrets(handoff.task()));
    handoff.set_title(MayReadContent(call, handoff) ? MaskSecrets(handoff.title()) : "");
  }
  if (!taker) {
    handoff.set_message(giver ? MaskSecrets(handoff.message()) : "");
    handoff.clear_resume_command();
    handoff.clear_taker_folder();
  }
  return handoff;
}

absl::Status SaveHandoff(Call& call, api::Handoff& handoff) {
  *handoff.mutable_changed_at() = ToTimestamp(call.now());
  const bool closed = handoff.state() == kCancelled || handoff.state() == kExpired ||
                      (handoff.state() == kDone && handoff.has_pulled_at());
  ABSL_ASSIGN_OR_RETURN(const auto before, SelectHandoffs(call, "id = ?", {handoff.id()}));
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "INSERT INTO handoffs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "
      "SET state = excluded.state, closed = excluded.closed, expires_at = excluded.expires_at, "
      "result_snapshot_id = excluded.result_snapshot_id, detail = excluded.detail",
      {handoff.id(), handoff.giver_id(), handoff.recipient_id(), handoff.project_id(),
       handoff.session_id(), handoff.snapshot_id(), handoff.result_snapshot_id(), handoff.state(),
       closed, FromTimestamp(handoff.created_at()), FromTimestamp(handoff.expires_at()),
       Blob{handoff.SerializeAsString()}}));
  if (handoff.taker_id().empty()) {
    ABSL_RETURN_IF_ERROR(
        call.db().Exec("DELETE FROM handoff_takers WHERE handoff_id = ?", {handoff.id()}));
  }
  ABSL_RETURN_IF_ERROR(AnnounceHandoff(call, handoff, before.empty() ? nullptr : &before[0]));
  if (before.empty() || handoff.to_device().empty()) return absl::OkStatus();
  for (const HandoffRunner& runner : Registered<HandoffRunner>::All()) {
    if (runner.changed != nullptr) ABSL_RETURN_IF_ERROR(runner.changed(call, handoff));
  }
  return absl::OkStatus();
}

absl::Status CheckOpen(const api::Handoff& handoff) {
  if (handoff.state() == kOpen) return absl::OkStatus();
  if (!handoff.taker_id().empty()) return Taken(handoff);
  if (handoff.state() == kExpired) {
    return Refusal("handoff_expired", absl::StrCat("Handoff ", handoff.id(), " has expired."),
                   "Its giver can open it again: yield renew " + handoff.id());
  }
  return Refusal(absl::StrCat("handoff_", handoff.state()),
                 absl::StrCat("Handoff ", handoff.id(),
                              handoff.state() == kFailed ? " has failed." : " was cancelled."),
                 "Its giver can make a new one with: yield --task TASK");
}

absl::Status SetTaker(Call& call, api::Handoff& handoff, const api::ClaimHandoffRequest& request) {
  ABSL_RETURN_IF_ERROR(CheckOpen(handoff));
  const Caller& caller = call.caller();
  ABSL_ASSIGN_OR_RETURN(
      const int64_t added,
      call.db().Change("INSERT INTO handoff_takers VALUES (?, ?) ON CONFLICT DO NOTHING",
                       {handoff.id(), caller.account_id}));
  if (added == 0) return Taken(handoff);
  handoff.set_state(kTaken);
  handoff.set_taker_id(caller.account_id);
  ABSL_ASSIGN_OR_RETURN(*handoff.mutable_taker(), AccountName(call, caller.account_id));
  handoff.set_taker_machine_id(caller.machine_id);
  handoff.set_taker_machine(Ellipsize(OneLine(request.machine()), 100));
  handoff.set_taker_folder(Utf8Prefix(request.folder(), kMaxLabelBytes));
  return absl::OkStatus();
}

absl::StatusOr<api::Handoff> ClaimHandoff(Call& call, const api::ClaimHandoffRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Handoff handoff, FindHandoff(call, request.id()));
  ABSL_RETURN_IF_ERROR(SetTaker(call, handoff, request));
  ABSL_RETURN_IF_ERROR(SaveHandoff(call, handoff));
  return HandoffForCaller(call, std::move(handoff));
}

absl::Status CheckTaker(const Call& call, const api::Handoff& handoff) {
  if (handoff.taker_id() == call.caller().account_id) return absl::OkStatus();
  return Refusal("handoff_not_yours",
                 absl::StrCat("You are not the taker of handoff ", handoff.id(), ", which is ",
                              handoff.state(), "."),
                 "See how it stands: yield show " + handoff.id(),
                 absl::StatusCode::kPermissionDenied);
}

absl::Status CheckLength(std::string_view what, std::string_view text) {
  constexpr size_t kMaxBytes = 64 << 10;
  if (text.size() <= kMaxBytes) return absl::OkStatus();
  return Refusal("text_too_long", absl::StrCat("The ", what, " is over 64 KiB."),
                 "Put the details in a file in the repository, and name it.",
                 absl::StatusCode::kInvalidArgument);
}

absl::StatusOr<api::Snapshot> OwnSnapshot(Call& call, const std::string& id) {
  ABSL_ASSIGN_OR_RETURN(auto found,
                        SelectSnapshots(call, "id = ? AND account_id = ? AND expired = 0",
                                        {id, call.caller().account_id}));
  if (!found.empty()) return std::move(found[0]);
  return Refusal("snapshot_not_found", absl::StrCat("You have no snapshot ", OneLine(id), "."),
                 "Make a new handoff with: yield --task TASK", absl::StatusCode::kNotFound);
}

absl::Status SettleHandoff(Call& call, api::Handoff& handoff,
                           const api::ReportHandoffRequest& report) {
  handoff.set_state(report.state());
  handoff.set_message(ValidUtf8(report.message()));
  handoff.set_resume_command(Utf8Prefix(report.resume_command(), kMaxLabelBytes));
  if (!report.snapshot_id().empty()) handoff.set_result_snapshot_id(report.snapshot_id());
  handoff.clear_pulled_at();
  if (HasLapsed(call, handoff)) {
    *handoff.mutable_expires_at() = ToTimestamp(call.now() + kHandoffLifetime);
  }
  return SaveHandoff(call, handoff);
}

absl::StatusOr<api::Handoff> ReportHandoff(Call& call, const api::ReportHandoffRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Handoff handoff, FindHandoff(call, request.id()));
  const bool never_started = handoff.state() == kOpen && request.state() == kFailed &&
                             handoff.giver_id() == call.caller().account_id;
  if (!never_started) ABSL_RETURN_IF_ERROR(CheckTaker(call, handoff));
  ABSL_RETURN_IF_ERROR(CheckLength("message", request.message()));
  if (!request.snapshot_id().empty()) {
    ABSL_RETURN_IF_ERROR(OwnSnapshot(call, request.snapshot_id()).status());
  }
  ABSL_RETURN_IF_ERROR(SettleHandoff(call, handoff, request));
  return HandoffForCaller(call, std::move(handoff));
}

}  // namespace yoke
