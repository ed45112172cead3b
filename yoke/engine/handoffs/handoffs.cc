// The tables and functions of handoffs. docs/handoffs.md describes what is stored.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/timestamp.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/handoffs/functions.h"
#include "yoke/engine/handoffs/notices.h"
#include "yoke/engine/handoffs/records.h"
#include "yoke/engine/snapshots/records.h"

namespace yoke {
namespace {

using namespace handoff_state;  // NOLINT(google-build-using-namespace)

constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE handoffs (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    recipient_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    session_id TEXT NOT NULL,
    snapshot_id TEXT NOT NULL,
    result_snapshot_id TEXT NOT NULL,
    state TEXT NOT NULL,
    closed INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    detail BLOB NOT NULL);
  CREATE INDEX handoffs_by_session ON handoffs (account_id, session_id);
  CREATE INDEX handoffs_by_snapshot ON handoffs (snapshot_id);
  CREATE INDEX handoffs_by_result ON handoffs (result_snapshot_id);
  CREATE TABLE handoff_takers (
    handoff_id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL))"}};

absl::StatusOr<api::Handoff> Get(Call& call, const api::HandoffReference& request) {
  ABSL_ASSIGN_OR_RETURN(api::Handoff handoff, FindHandoff(call, request.link()));
  return HandoffForCaller(call, std::move(handoff));
}

// Refuses as a claim would, so that nothing is restored in vain.
absl::StatusOr<api::Handoff> GetOpen(Call& call, const api::HandoffReference& request) {
  ABSL_ASSIGN_OR_RETURN(api::Handoff handoff, Get(call, request));
  ABSL_RETURN_IF_ERROR(CheckOpen(handoff));
  return handoff;
}

absl::StatusOr<api::HandoffList> List(Call& call, const api::ListHandoffsRequest& request) {
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Handoff> found, VisibleHandoffs(call, request.all()));
  api::HandoffList list;
  for (api::Handoff& handoff : found) {
    if (!request.all() && !MayReadContent(call, handoff)) continue;  // A teammate took it.
    *list.add_handoffs() = HandoffForCaller(call, std::move(handoff));
  }
  return list;
}

absl::StatusOr<api::Handoff> FindGiven(Call& call, std::string_view link) {
  ABSL_ASSIGN_OR_RETURN(api::Handoff handoff, FindHandoff(call, link));
  if (handoff.giver_id() == call.caller().account_id) return handoff;
  return Refusal("handoff_not_yours",
                 absl::StrCat("Only ", handoff.giver(), ", who gave it, can do that."),
                 "Ask them, or see how it stands: yield show " + handoff.id(),
                 absl::StatusCode::kPermissionDenied);
}

// Gives the snapshots a new pin, and then makes `change` in the main partition.
absl::StatusOr<api::Handoff> ChangeWithPins(Call& call, const std::string& link, absl::Time until,
                                            absl::Status (*change)(api::Handoff&)) {
  ABSL_ASSIGN_OR_RETURN(api::Handoff handoff, FindGiven(call, link));
  const auto apply = [until, change](api::Handoff& changed) {
    *changed.mutable_expires_at() = ToTimestamp(until);
    return change(changed);
  };
  ABSL_RETURN_IF_ERROR(apply(handoff));
  if (handoff.taker_id().empty() && handoff.state() == kOpen) {
    ABSL_RETURN_IF_ERROR(OwnSnapshot(call, handoff.snapshot_id()).status());
  }
  for (const auto& [id, owner] : {std::pair(handoff.snapshot_id(), handoff.giver_id()),
                                  std::pair(handoff.result_snapshot_id(), handoff.taker_id())}) {
    ABSL_ASSIGN_OR_RETURN(std::vector<api::Snapshot> snapshots,
                          SelectSnapshots(call, "id = ? AND account_id = ?", {id, owner}));
    for (api::Snapshot& snapshot : snapshots) {
      *snapshot.mutable_pinned_until() = ToTimestamp(until);
      ABSL_RETURN_IF_ERROR(SaveSnapshot(call, owner, snapshot));
    }
  }
  call.AtEnd([apply, id = handoff.id()](Call& call) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(api::Handoff latest, FindHandoff(call, id));  // It may just be taken.
    ABSL_RETURN_IF_ERROR(apply(latest));
    return SaveHandoff(call, latest);
  });
  return HandoffForCaller(call, std::move(handoff));
}

absl::StatusOr<api::Handoff> Renew(Call& call, const api::HandoffReference& request) {
  return ChangeWithPins(call, request.link(), call.now() + kHandoffLifetime,
                        [](api::Handoff& handoff) {
                          if (handoff.state() == kCancelled) return CheckOpen(handoff);
                          if (handoff.state() == kExpired) handoff.set_state(kOpen);
                          return absl::OkStatus();
                        });
}

absl::StatusOr<api::Handoff> Cancel(Call& call, const api::HandoffReference& request) {
  return ChangeWithPins(call, request.link(), call.now(), [](api::Handoff& handoff) {
    // One that has stopped is the giver's to give up.
    if (handoff.state() == kTaken || handoff.state() == kDone) return CheckOpen(handoff);
    handoff.set_state(kCancelled);
    handoff.clear_taker_id();
    return absl::OkStatus();
  });
}

absl::StatusOr<api::Handoff> Return(Call& call, const api::HandoffReference& request) {
  ABSL_ASSIGN_OR_RETURN(api::Handoff handoff, FindHandoff(call, request.link()));
  ABSL_RETURN_IF_ERROR(CheckTaker(call, handoff));
  if (handoff.state() == kDone) {
    return Refusal("handoff_done", absl::StrCat("Handoff ", handoff.id(), " is done."),
                   "To pass the work on, make a new one in its folder: yield --task TASK");
  }
  handoff.set_state(HasLapsed(call, handoff) ? kExpired : kOpen);
  handoff.clear_taker_id();
  handoff.clear_taker();
  handoff.clear_taker_machine_id();
  handoff.clear_taker_machine();
  handoff.clear_taker_folder();
  handoff.clear_message();
  handoff.clear_result_snapshot_id();
  handoff.clear_resume_command();
  handoff.clear_pulled_at();
  ABSL_RETURN_IF_ERROR(SaveHandoff(call, handoff));
  return HandoffForCaller(call, std::move(handoff));
}

// Takes the result's snapshot id, so that a newer result stays waiting.
absl::StatusOr<api::Handoff> MarkPulled(Call& call, const api::Handoff& pulled) {
  ABSL_ASSIGN_OR_RETURN(api::Handoff handoff, FindHandoff(call, pulled.id()));
  if (handoff.giver_id() == call.caller().account_id &&
      handoff.result_snapshot_id() == pulled.result_snapshot_id()) {
    *handoff.mutable_pulled_at() = ToTimestamp(call.now());
    ABSL_RETURN_IF_ERROR(SaveHandoff(call, handoff));
  }
  return HandoffForCaller(call, std::move(handoff));
}

absl::StatusOr<bool> SharesSnapshot(Call& call, std::string_view snapshot_id) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<api::Handoff> holders,
      SelectHandoffs(call, "snapshot_id = ?1 OR result_snapshot_id = ?1", {snapshot_id}));
  for (const api::Handoff& handoff : holders) {
    if (handoff.giver_id() == call.caller().account_id) return true;
    if (handoff.snapshot_id() != snapshot_id || !MayReadContent(call, handoff)) continue;
    absl::Status visible = FindHandoff(call, handoff.id()).status();
    if (visible.ok()) return true;
    if (!absl::IsNotFound(visible)) return visible;
  }
  return false;
}

// A handoff of a forgotten session goes with it. Its title comes from the first turn.
absl::Status OnErased(Call& call, const Erasure& erasure) {
  if (!erasure.forgotten || erasure.first_turn > 1) return absl::OkStatus();
  call.AtEnd([id = erasure.session.id(),
              whole = erasure.whole_session](Call& call) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(
        std::vector<api::Handoff> given,
        SelectHandoffs(call, "account_id = ? AND session_id = ?", {call.caller().account_id, id}));
    for (api::Handoff& handoff : given) {
      if (!whole) {
        handoff.clear_title();
        ABSL_RETURN_IF_ERROR(SaveHandoff(call, handoff));
        continue;
      }
      ABSL_RETURN_IF_ERROR(WithdrawHandoff(call, handoff));
      ABSL_RETURN_IF_ERROR(
          call.db().Exec("DELETE FROM handoff_takers WHERE handoff_id = ?", {handoff.id()}));
      ABSL_RETURN_IF_ERROR(call.db().Exec("DELETE FROM handoffs WHERE id = ?", {handoff.id()}));
    }
    return absl::OkStatus();
  });
  return absl::OkStatus();
}

absl::Status AnnounceExpiry(Call& call) {
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Handoff> expired,
                        SelectHandoffs(call, "state = ? AND expires_at <= ?", {kOpen, call.now()}));
  for (api::Handoff& handoff : expired) ABSL_RETURN_IF_ERROR(SaveHandoff(call, handoff));
  return absl::OkStatus();
}

const Registered<SnapshotSharing> kSharing({&SharesSnapshot});
const Registered<CaptureObserver> kObserver({.erased = &OnErased});

const FunctionRules kReading = {Access::kAccount, Effect::kReads};
const FunctionRules kWriting = {Access::kAccount, Effect::kWrites};
const FunctionRules kPinning = {Access::kAccount, Effect::kWritesArchive,
                                FunctionRules::kIdempotent};

const Registered<Domain> kDomain({
    .name = "handoffs",
    .migrations = kMigrations,
    .functions =
        {
            {"handoffs.prepare", kReading, &PrepareHandoff},
            {"handoffs.create", kWriting, &CreateHandoff},
            {"handoffs.list", kReading, &List},
            {"handoffs.get", kReading, &Get},
            {"handoffs.get_open", kReading, &GetOpen},
            {"handoffs.conversation", kReading, &GetHandoffConversation},
            {"handoffs.claim", kWriting, &ClaimHandoff},
            {"handoffs.report", kWriting, &ReportHandoff},
            {"handoffs.return", kWriting, &Return},
            {"handoffs.pulled", kWriting, &MarkPulled},
            {"handoffs.renew", kPinning, &Renew},
            {"handoffs.cancel", kPinning, &Cancel},
        },
    .sweeps = {{absl::Hours(1), Effect::kWrites, &AnnounceExpiry}},
});

}  // namespace
}  // namespace yoke
