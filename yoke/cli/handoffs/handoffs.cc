#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/registry.h"
#include "yoke/api/handoffs/link.h"
#include "yoke/api/handoffs/states.h"
#include "yoke/cli/command.h"
#include "yoke/cli/handoffs/capture_config.h"
#include "yoke/cli/handoffs/give.h"
#include "yoke/cli/handoffs/opening.h"
#include "yoke/cli/handoffs/render.h"
#include "yoke/client/handoffs/result.h"
#include "yoke/client/handoffs/take.h"

namespace yoke {
namespace {

constexpr int64_t kShownBytes = 4000;
constexpr int64_t kFullBytes = 2'000'000;

void AddLink(const Config& config, api::Handoff& handoff) {
  handoff.set_link(HandoffLink(config.connections.at(config.active).api_url, handoff.id()));
}

template <typename Response>
absl::StatusOr<Response> Linked(const Config& config, absl::StatusOr<Response> response) {
  if (response.ok()) AddLink(config, *response->mutable_handoff());
  return response;
}

absl::StatusOr<api::Handoff> CallOn(Context& context, std::string_view function,
                                    const std::string& link) {
  ABSL_ASSIGN_OR_RETURN(const Config config, UseCaptureConfig(context));
  api::HandoffReference reference;
  reference.set_link(link);
  ABSL_ASSIGN_OR_RETURN(auto handoff, context.Call<api::Handoff>(function, reference));
  AddLink(config, handoff);
  return handoff;
}

absl::StatusOr<api::GivenHandoff> Give(Context& context, const api::GiveHandoffRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::GivenHandoff given, GiveHandoff(context, request));
  ABSL_ASSIGN_OR_RETURN(const Config config, UseCaptureConfig(context));
  AddLink(config, *given.mutable_handoff());
  return given;
}

absl::StatusOr<api::TakenHandoff> Take(Context& context, const api::TakeHandoffRequest& request) {
  if (request.open()) {
    ABSL_RETURN_IF_ERROR(CheckOpenable(context, request.agent()));
    ABSL_ASSIGN_OR_RETURN(const auto offered, CallOn(context, "handoffs.get", request.link()));
    if (request.agent().empty()) {
      ABSL_RETURN_IF_ERROR(CheckOpenable(
          context, offered.to_agent().empty() ? offered.agent() : offered.to_agent()));
    }
  }
  ABSL_ASSIGN_OR_RETURN(const Config config, UseCaptureConfig(context));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  ABSL_ASSIGN_OR_RETURN(api::TakenHandoff taken,
                        Linked(config, TakeHandoff(*client, config,
                                                   {.link = request.link(),
                                                    .into = request.into(),
                                                    .agent = request.agent(),
                                                    .near = CurrentDirectory()})));
  if (!request.open() || taken.resume_words().empty()) return taken;
  RenderTaken(taken, context.out());
  return OpenAgent(context, taken.agent(), taken.directory(),
                   {taken.resume_words().begin(), taken.resume_words().end()});
}

absl::StatusOr<api::GivenHandoff> Report(Context& context, std::string_view state,
                                         const api::FinishHandoffRequest& request) {
  const std::string directory = CurrentDirectory();
  api::ReportHandoffRequest report;
  ABSL_ASSIGN_OR_RETURN(*report.mutable_id(), HandoffAt(directory));
  report.set_state(state);
  report.set_message(request.message());
  ABSL_ASSIGN_OR_RETURN(const Config config, UseCaptureConfig(context));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  return Linked(
      config, PublishHandoffResult(*client, config.active, directory, std::move(report),
                                   {request.allow_secret().begin(), request.allow_secret().end()}));
}

absl::StatusOr<api::GivenHandoff> Done(Context& context, const api::FinishHandoffRequest& request) {
  return Report(context, handoff_state::kDone, request);
}

absl::StatusOr<api::GivenHandoff> NeedHuman(Context& context,
                                            const api::FinishHandoffRequest& request) {
  return Report(context, handoff_state::kWaiting, request);
}

absl::StatusOr<api::PulledHandoff> Pull(Context& context, const api::PullHandoffRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const Config config, UseCaptureConfig(context));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  return Linked(config, PullHandoff(*client, CurrentDirectory(), request));
}

absl::StatusOr<api::HandoffList> List(Context& context, const api::ListHandoffsRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const Config config, UseCaptureConfig(context));
  ABSL_ASSIGN_OR_RETURN(auto list, context.Call<api::HandoffList>("handoffs.list", request));
  for (api::Handoff& handoff : *list.mutable_handoffs()) {
    AddLink(config, handoff);
  }
  return list;
}

absl::StatusOr<api::ShownHandoff> Show(Context& context, const api::ShowHandoffRequest& request) {
  api::ShownHandoff shown;
  api::Handoff& handoff = *shown.mutable_handoff();
  ABSL_ASSIGN_OR_RETURN(handoff, CallOn(context, "handoffs.get", request.link()));
  api::HandoffConversationRequest asked;
  asked.set_id(handoff.id());
  asked.set_max_bytes(request.full() ? kFullBytes : kShownBytes);
  ABSL_ASSIGN_OR_RETURN(*shown.mutable_conversation(),
                        context.Call<api::HandoffConversation>("handoffs.conversation", asked));
  // A result without files has now been delivered.
  if (handoff.state() == handoff_state::kDone && handoff.result_snapshot_id().empty()) {
    ABSL_RETURN_IF_ERROR(context.Call<api::Handoff>("handoffs.pulled", handoff).status());
    handoff.clear_next_command();
  }
  return shown;
}

absl::StatusOr<api::Handoff> Renew(Context& context, const api::HandoffReference& request) {
  return CallOn(context, "handoffs.renew", request.link());
}

absl::StatusOr<api::Handoff> Cancel(Context& context, const api::HandoffReference& request) {
  return CallOn(context, "handoffs.cancel", request.link());
}

absl::StatusOr<api::Handoff> Return(Context& context, const api::HandoffReference& request) {
  return CallOn(context, "handoffs.return", request.link());
}

void RenderConnected(const api::Project& project, Terminal& out) {
  out.Line(absl::StrCat("Connected to project ", project.name(), " (", project.prefix(),
                        "). Hand off its session with: yield --task TASK"));
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yield", "Hand off this session and its files, and print the link", &Give,
                        &RenderGiven),
    CliCommand::Running("yield connect", "Tie this repository to a project", &ConnectRepository,
                        &RenderConnected),
    CliCommand::Running("yield take", "Continue a handoff in a new folder", &Take, &RenderTaken),
    CliCommand::Running("yield done", "Send this handoff's result back", &Done, &RenderReported),
    CliCommand::Running("yield need-human", "Say that this handoff waits on its giver", &NeedHuman,
                        &RenderReported),
    CliCommand::Running("yield pull", "Fetch a handoff's result as a branch or a patch", &Pull,
                        &RenderPulled),
    CliCommand::Running("yield handoffs", "List the open handoffs", &List, &RenderHandoffs),
    CliCommand::Running("yield show", "Print a handoff without taking it", &Show, &RenderShown),
    CliCommand::Running("yield renew", "Keep a handoff for 30 more days", &Renew, &RenderChanged),
    CliCommand::Running("yield cancel", "Withdraw a handoff that nobody is working on", &Cancel,
                        &RenderChanged),
    CliCommand::Running("yield return", "Open a handoff that you took to other takers again",
                        &Return, &RenderChanged),
});

}  // namespace
}  // namespace yoke
