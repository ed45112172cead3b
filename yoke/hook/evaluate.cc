#include "yoke/hook/evaluate.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "relay/capture/login.h"
#include "relay/capture/privacy.h"
#include "relay/hooks/agent_process.h"
#include "relay/hooks/harness_api.h"
#include "relay/hooks/hook_state.h"
#include "relay/hooks/outbox.h"
#include "xxhash.h"
#include "yoke/config/connections.h"
#include "yoke/config/home.h"
#include "yoke/daemon/inbox/local_inbox.h"
#include "yoke/hook/policy.h"
#include "yoke/hook/uplink.h"

namespace yoke {
namespace {

using Urgency = HookHost::Urgency;

HookLevel LevelNamed(std::string_view name) {
  if (name == "user") return HookLevel::kUser;
  return name == "worker" ? HookLevel::kWorker : HookLevel::kProject;
}

// What fails here costs the agent a part of the answer, never the rest.
template <typename T>
T OrNoted(absl::StatusOr<T> result, T otherwise) {
  if (result.ok()) return *std::move(result);
  NoteHookFailure(HooksFolder(), result.status());
  return otherwise;
}

class Evaluation {
 public:
  Evaluation(const HookCall& call, const DecodedHook& hook, const Config& config, HookHost& host)
      : call_(call), hook_(hook), event_(hook.event), config_(config), host_(host) {}

  absl::StatusOr<std::string> Run() {
    ABSL_ASSIGN_OR_RETURN(connection_, FindConnection(config_, config_.active));
    // The agent may have claimed or parked a moment ago.
    if (event_.kind == HookKind::kStopping) host_.Synchronise(*connection_, Urgency::kAwaited);
    ABSL_ASSIGN_OR_RETURN(const std::string text, DecideAndRecord());
    if (urgency_) host_.Synchronise(*connection_, *urgency_);
    if (capture_connection_ != nullptr) host_.Synchronise(*capture_connection_, Urgency::kNow);
    return text.empty() ? "" : hook_.harness->reply(event_, text) + "\n";
  }

 private:
  absl::StatusOr<api::SessionBrief> ReadBrief() {
    if (connection_->transport != Connection::kLocal) {
      return CachedBrief(connection_->name, event_.session_id);
    }
    ABSL_ASSIGN_OR_RETURN(const std::shared_ptr<Client> client,
                          host_.LocalClient(connection_->name));
    return FetchBrief(*client, event_.session_id);
  }

  void Locate(hooks::Memory& memory) const {
    const bool begins = event_.kind == HookKind::kSessionStarted || memory.harness().empty();
    if (begins && !event_.context_lost) memory.set_directory(event_.directory);
    memory.set_harness(hook_.harness->id);
    if (!begins && event_.kind != HookKind::kPrompt) return;
    const ProcessIdentity agent = FindAgentProcess(hook_, call_.pid).value_or(ProcessIdentity());
    memory.set_pid(agent.pid);
    memory.set_start_ticks(agent.start_ticks);
  }

  // Holds the session's lock, so that its hooks take turns and report in order.
  absl::StatusOr<std::string> DecideAndRecord() {
    ABSL_ASSIGN_OR_RETURN(LockedMemory locked,
                          LockedMemory::Open(HooksFolder(), event_.session_id));
    hooks::Memory& memory = locked.memory();
    if (IsEcho(XXH3_64bits(call_.payload.data(), call_.payload.size()), LevelNamed(call_.level),
               absl::Now(), memory)) {
      ABSL_RETURN_IF_ERROR(locked.Save());
      return "";
    }
    const bool first = memory.harness().empty();
    Locate(memory);

    HookContext context{.now = absl::Now(),
                        .launch_id = std::string(call_.launch_id),
                        .launch_token = std::string(call_.launch_token)};
    const RegisteredCheckout* checkout =
        memory.directory().empty() ? nullptr : config_.CheckoutAt(memory.directory());
    if (checkout != nullptr) {
      context.project = checkout->project_id;
      context.project_name = Basename(checkout->checkout);
      // A worker's own hooks say nothing about whether the installed ones work.
      if ((first || event_.kind == HookKind::kPrompt) && call_.launch_id.empty()) {
        NoteHookFired(HooksFolder(), hook_.harness->id, checkout->checkout);
      }
    }

    const api::SessionBrief brief = OrNoted(ReadBrief(), api::SessionBrief());
    const Privacy privacy =
        OrNoted(ReadPrivacy(MachineHome()), Privacy{.pauses = {{absl::InfinitePast()}}});
    const bool allowed = privacy.Allows(memory.directory(), context.now) &&
                         !privacy.IsExcluded(event_.directory) &&
                         (checkout == nullptr || !privacy.IsExcluded(checkout->checkout));
    const std::optional<CaptureLogin> login = OrNoted(ReadCaptureLogin(MachineHome()), {});
    const bool captured = allowed && login.has_value();
    const bool captured_here = captured && login->connection == connection_->name;
    if (allowed && checkout != nullptr) {
      context.disclosure = HookDisclosure::kActivity;
    } else if (captured_here) {
      context.disclosure = HookDisclosure::kPresence;
    } else if (brief.holds_claim() || !call_.launch_id.empty()) {
      context.disclosure = HookDisclosure::kState;
    }

    HookDecision decision = DecideHook(event_, context, brief, memory);
    if (decision.report) {
      ABSL_RETURN_IF_ERROR(Outbox(HooksFolder(connection_->name)).Append(*decision.report));
      urgency_ = UrgencyOf(*decision.report, first);
      // A store elsewhere is worth a wait only to a worker that starts: it may be woken for mail.
      const bool worker_starts =
          !call_.launch_id.empty() && (first || event_.kind == HookKind::kSessionStarted);
      if (urgency_ == Urgency::kAwaited && connection_->transport != Connection::kLocal &&
          !worker_starts) {
        urgency_ = Urgency::kNow;
      }
    }
    if (captured && !captured_here) {
      capture_connection_ =
          OrNoted<const Connection*>(ReportToCapture(*login, decision, memory), nullptr);
    }
    // The receipt is on its way, so the agent must get the mail even if the disk is full.
    if (const absl::Status saved = locked.Save(); !saved.ok())
      NoteHookFailure(HooksFolder(), saved);
    if (decision.has_room) {
      AddParagraph(decision.text, LocalInbox(MachineHome()).TakeForSession(event_.session_id));
    }
    return std::move(decision.text);
  }

  // `yield ps` reads the connection chosen at login, which need not be the active one.
  absl::StatusOr<const Connection*> ReportToCapture(const CaptureLogin& login,
                                                    const HookDecision& decision,
                                                    hooks::Memory& memory) const {
    const std::optional<hooks::Report> report =
        ReportPresence(event_, decision.kind, absl::Now(), memory);
    if (!report) return nullptr;
    ABSL_RETURN_IF_ERROR(Outbox(HooksFolder(login.connection)).Append(*report));
    return FindConnection(config_, login.connection);
  }

  // The agent's next command needs its session to exist, and whatever follows the end of a turn
  // needs its receipts.
  static Urgency UrgencyOf(const hooks::Report& report, bool first) {
    switch (report.kind()) {
      case hooks::Report::SESSION_STARTED:
      case hooks::Report::STOPPED:
      case hooks::Report::SESSION_ENDED:
        return Urgency::kAwaited;
      case hooks::Report::TOOL_STARTED:
      case hooks::Report::TOOL_FINISHED:
      case hooks::Report::TOOL_FAILED:
        return first || !report.delivered_messages().empty() || report.ends_parking_ms() != 0
                   ? Urgency::kNow
                   : Urgency::kSoon;
      default:
        return first ? Urgency::kAwaited : Urgency::kNow;
    }
  }

  const HookCall& call_;
  const DecodedHook& hook_;
  const HookEvent& event_;
  const Config& config_;
  HookHost& host_;
  const Connection* connection_ = nullptr;
  const Connection* capture_connection_ = nullptr;  // Set if it was sent a report of its own.
  std::optional<Urgency> urgency_;                  // Set if there is a report.
};

absl::StatusOr<std::string> Evaluate(const HookCall& call, const Config& config, HookHost& host) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<DecodedHook> hook,
                        DecodeHook(call.payload, call.event, call.owner, call.origin));
  if (!hook) return "";
  if (call.connection.empty()) return Evaluation(call, *hook, config, host).Run();
  Config chosen = config;
  chosen.active = call.connection;
  return Evaluation(call, *hook, chosen, host).Run();
}

}  // namespace

std::string EvaluateHook(const HookCall& call, const Config& config, HookHost& host) {
  return OrNoted(Evaluate(call, config, host), std::string());
}

}  // namespace yoke
