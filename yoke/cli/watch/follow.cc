// `yoke steering follow`, which the `fleet` wrapper runs: a line for each piece of news.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/poll.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/api/messages/messages.pb.h"
#include "yoke/api/steering/steering.pb.h"
#include "yoke/api/watch/watch.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/items/merges.h"
#include "yoke/engine/launches/lifecycle.h"

namespace yoke {
namespace {

constexpr int kRows = 200;

struct Notice {
  std::string key;  // The same for as long as the cause lasts.
  std::string text;
  bool history = false;  // Not news if it was already so at the first look.
};

Notice MakeNotice(std::string key, std::string_view text, std::string_view command) {
  return {std::move(key), absl::StrCat(Ellipsize(OneLine(text), 280), command.empty() ? "" : " · ",
                                       OneLine(command))};
}

absl::Status AddAlarms(Context& context, const std::string& project, std::vector<Notice>& notices) {
  RecordProjectMerges(context, project, false).IgnoreError();
  api::SteeringReportRequest request;
  request.set_project(project);
  request.set_without_machines(true);
  ABSL_ASSIGN_OR_RETURN(const auto report,
                        context.Call<api::SteeringReport>("steering.report.get", request));
  for (const api::Alarm& alarm : report.alarms()) {
    notices.push_back(MakeNotice(
        alarm.key(), absl::StrCat("alarm ", alarm.kind(), ": ", alarm.text()), alarm.command()));
  }
  return absl::OkStatus();
}

absl::Status AddMail(Context& context, std::vector<Notice>& notices) {
  api::ListMailRequest request;
  request.set_limit(kRows);
  ABSL_ASSIGN_OR_RETURN(const auto page, context.Call<api::MailPage>("messages.list", request));
  for (auto mail = page.messages().rbegin(); mail != page.messages().rend(); ++mail) {
    const bool mine = context.session_id().empty()
                          ? mail->address() == "steering"
                          : mail->recipient_session_id() == context.session_id();
    if (!mine) continue;
    notices.push_back(MakeNotice(mail->id(),
                                 absl::StrCat("mail from ", mail->sender(), ": ", mail->body()),
                                 "yoke messages get " + mail->id()));
  }
  return absl::OkStatus();
}

absl::Status AddEndedLaunches(Context& context, const std::string& project,
                              std::vector<Notice>& notices) {
  api::ListLaunchesRequest request;
  request.set_project(project);
  request.set_limit(kRows);
  ABSL_ASSIGN_OR_RETURN(const auto list, context.Call<api::LaunchList>("launches.list", request));
  for (const api::Launch& launch : list.launches()) {
    if (!HasEnded(launch.state())) continue;
    const std::string& code = launch.failure().code();
    notices.push_back(
        MakeNotice(launch.id() + launch.state(),
                   absl::StrCat("launch ", launch.state(), code.empty() ? "" : " (" + code + ")",
                                ": ", launch.item(), " ", launch.title()),
                   "yoke launch get " + launch.id()));
    notices.back().history = true;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Notice>> Look(Context& context, const std::string& project) {
  std::vector<Notice> notices;
  ABSL_RETURN_IF_ERROR(AddAlarms(context, project, notices));
  ABSL_RETURN_IF_ERROR(AddMail(context, notices));
  ABSL_RETURN_IF_ERROR(AddEndedLaunches(context, project, notices));
  return notices;
}

absl::StatusOr<api::Empty> Follow(Context& context, const api::FollowFleetRequest& request) {
  const absl::Duration pause =
      request.has_every() ? std::max(FromDurationMessage(request.every()), absl::Milliseconds(100))
                          : absl::Seconds(10);
  Terminal& out = context.out();
  absl::flat_hash_set<std::string> known;
  bool first = true;
  bool away = false;
  do {
    const absl::StatusOr<std::vector<Notice>> notices = Look(context, request.project());
    if (notices.ok()) {
      if (away) out.Line("the universe answers again");
      absl::flat_hash_set<std::string> present;
      for (const Notice& notice : *notices) {
        if (!known.contains(notice.key) && !(first && notice.history)) out.Line(notice.text);
        present.insert(notice.key);
      }
      if (first) out.Line("following the fleet");
      known = std::move(present);
      first = false;
    } else if (!absl::IsUnavailable(notices.status()) &&
               !absl::IsDeadlineExceeded(notices.status())) {
      return notices.status();
    } else if (!away) {
      out.Line(absl::StrCat("the universe does not answer; still trying: ",
                            OneLine(notices.status().message())));
    }
    away = !notices.ok();
    out.Flush();
    ABSL_RETURN_IF_ERROR(out.status());
  } while (!ShutdownRequested().Wait(pause));
  return api::Empty();
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke steering follow",
                        "Print new mail, alarms and ended launches until stopped", &Follow),
});

}  // namespace
}  // namespace yoke
