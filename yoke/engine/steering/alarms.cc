#include "yoke/engine/steering/alarms.h"

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"

namespace yoke {

void RaiseAlarms(api::SteeringReport& report) {
  constexpr absl::Duration kPatience = absl::Minutes(5);
  const absl::Time now = FromTimestamp(report.at());
  const auto raise = [&](std::string_view kind, std::string_view subject, std::string_view text,
                         std::string_view command) {
    api::Alarm& alarm = *report.add_alarms();
    alarm.set_key(absl::StrCat(kind, ":", subject));
    alarm.set_kind(kind);
    alarm.set_text(text);
    alarm.set_command(command);
  };
  for (const api::Claim& claim : report.idle_holders()) {
    raise("idle_holder", claim.id(),
          absl::StrCat("The holder of ", claim.target(), " is ", claim.liveness(), ", last heard ",
                       FormatRelative(FromTimestamp(claim.holder_active_at()), now), "."),
          absl::StrCat("yoke say --item ", claim.target(), " TEXT"));
  }
  for (const api::Claim& claim : report.waiting_holders()) {
    if (claim.liveness() != "waiting") continue;
    raise("waiting_holder", claim.id(),
          absl::StrCat("The holder of ", claim.target(), " waits at a permission prompt."),
          absl::StrCat("yoke sessions get ", ShellQuote(claim.session_id())));
  }
  for (const api::Mail& mail : report.undelivered_messages()) {
    if (!mail.needs_operator() && now - FromTimestamp(mail.sent_at()) < kPatience) continue;
    raise(
        "undelivered_message", mail.id(),
        absl::StrCat("A message to ", mail.recipient().empty() ? mail.address() : mail.recipient(),
                     " is undelivered. ", mail.delivery()),
        absl::StrCat("yoke messages get ", mail.id()));
  }
  for (const api::OpenLaunch& launch : report.launches()) {
    const bool late =
        launch.state() != "running" && now - FromTimestamp(launch.since()) >= kPatience;
    if (!late && launch.state() != "outcome_unknown") continue;
    raise("stuck_launch", launch.id(),
          absl::StrCat("A launch on ", launch.machine_name(), " is ", launch.state(), "."),
          absl::StrCat("yoke launch get ", launch.id()));
  }
  for (const api::Item& item : report.frontier().unmerged().items()) {
    raise("merge_needed", item.ref(),
          absl::StrCat(item.ref(), " is done, but ", item.branch(), " is not merged."),
          absl::StrCat("git merge ", ShellQuote(item.branch())));
  }
  for (const api::Item& item : report.frontier().reviewing().items()) {
    raise("review_needed", item.ref(), absl::StrCat(item.ref(), " is ready for review."),
          absl::StrCat("yoke items get ", item.ref()));
  }
  if (!report.available_work().empty()) {
    const std::string& first = report.available_work(0).ref();
    raise("available_work", first, absl::StrCat(first, " can start, and nobody has it."),
          absl::StrCat("yoke launch create --item ", first));
  }
}

}  // namespace yoke
