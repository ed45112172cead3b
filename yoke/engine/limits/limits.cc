// When a session that a person runs stops on a usage limit, routing learns of it and the inbox gets
// the command that continues the session where there is room.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/conversation/placement.h"
#include "relay/harness/manifest.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/inbox/inbox.h"
#include "yoke/engine/launches/listener.h"
#include "yoke/engine/machines/placement.h"
#include "yoke/engine/machines/readings.h"
#include "yoke/engine/sessions/sessions.h"

namespace yoke {
namespace {

constexpr absl::Duration kNews = absl::Hours(1);  // An older limit is imported history.

std::string KeyOf(std::string_view conversation_id) {
  return absl::StrCat("limit:", conversation_id);
}

absl::StatusOr<fleet::Decision> FindRoom(Call& call, const Manifest& agent) {
  api::RouteFlags flags;
  flags.set_surface(agent.cli_surface());
  return PlaceOnOwnMachines(call, flags);
}

// Another agent on this computer is nearest; then any agent on another. A key that bills by the
// token is never suggested.
absl::Status SuggestPlace(Call& call, const capture::Session& session, const Manifest& spent,
                          InboxPost& post) {
  std::string advice = "No other plan of yours has room; this reopens it after the reset.";
  const Manifest* chosen = nullptr;
  for (const Manifest* agent : AllManifests()) {
    if (!ConversationHarness(agent->id).ok()) continue;
    ABSL_ASSIGN_OR_RETURN(const fleet::Decision room, FindRoom(call, *agent));
    const bool here = room.machine_id() == session.machine_id();
    if (!room.launchable() || room.billing() == "api_key" || (here && agent == &spent) ||
        (chosen != nullptr && !here)) {
      continue;
    }
    chosen = agent;
    advice = absl::StrCat(agent->name, " has room on ", room.machine_name(),
                          here ? "." : "; run this there.");
  }
  absl::StrAppend(&post.text, " ", advice);
  post.command = absl::StrCat("yield continue ", ShellQuote(session.id()), " --agent ",
                              (chosen != nullptr ? chosen : &spent)->id, " --open");
  return absl::OkStatus();
}

absl::Status Announce(Call& call, const capture::Session& session, const capture::Turn& turn) {
  const Manifest* agent = FindManifest(session.harness());
  ABSL_ASSIGN_OR_RETURN(const std::optional<api::Session> known,
                        LoadSession(call, call.caller().account_id, session.conversation_id()));
  if (agent == nullptr || (known && !known->launch_id().empty())) return absl::OkStatus();
  InboxPost post = {.key = KeyOf(session.conversation_id()),
                    .kind = "usage_limit",
                    .level = InboxPost::Level::kNeedsYou,
                    .text = absl::StrCat(agent->name, " hit a usage limit in \"",
                                         Ellipsize(OneLine(session.title()), 60), "\""),
                    .session_ids = {session.conversation_id()},
                    .lifetime = absl::Hours(5)};
  // Without a reset it may have been a passing 429, which says nothing of the pool.
  if (const absl::Time reset = absl::FromUnixMillis(turn.limit_resets_ms()); reset > call.now()) {
    fleet::Meter meter;
    fleet::LimitRefusal& refusal = *meter.add_refusals();
    *refusal.mutable_refused_at() = ToTimestamp(absl::FromUnixMillis(turn.ended_ms()));
    *refusal.mutable_resets_at() = ToTimestamp(reset);
    ABSL_RETURN_IF_ERROR(RecordWorkerMeter(call, agent->cli_surface(), meter, session.model()));
    absl::StrAppend(&post.text, ", until ", FormatUtc(reset));
    post.lifetime += reset - call.now();
  }
  post.text += ".";
  ABSL_RETURN_IF_ERROR(SuggestPlace(call, session, *agent, post));
  return PostToInbox(call, post);
}

absl::Status OnCaptured(Call& call, std::span<const SessionChange> changes) {
  for (const SessionChange& change : changes) {
    const capture::Session& session = change.session;
    if (change.turns.empty() || !session.parent_id().empty()) continue;
    const capture::Turn& turn = change.turns.back();
    if (call.now() - absl::FromUnixMillis(session.active_ms()) > kNews) continue;
    if (turn.outcome() == capture::Turn::USAGE_LIMIT) {
      call.AtEnd([session, turn](Call& end) { return Announce(end, session, turn); });
    } else if (turn.outcome() == capture::Turn::COMPLETED) {
      call.AtEnd([own = session.conversation_id(),
                  origin = session.origin_id()](Call& end) -> absl::Status {
        const std::string& account = end.caller().account_id;
        if (!origin.empty()) ABSL_RETURN_IF_ERROR(ResolveInInbox(end, account, KeyOf(origin)));
        return ResolveInInbox(end, account, KeyOf(own));
      });
    }
  }
  return absl::OkStatus();
}

// Capture may have seen a worker's limit before the worker was known for one.
absl::Status OnLaunchChanged(Call& call, const LaunchEvent& event) {
  if (event.change != LaunchChange::kBound) return absl::OkStatus();
  return ResolveInInbox(call, event.host_account_id, KeyOf(event.launch.session_id()));
}

const Registered<CaptureObserver> kObserver({.changed = &OnCaptured});
const Registered<LaunchListener> kListener({.changed = &OnLaunchChanged});

}  // namespace
}  // namespace yoke
