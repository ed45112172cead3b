#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "yoke/api/events/events.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/sessions/display.h"

namespace yoke {
namespace {

void RenderEvents(const api::EventPage& page, Terminal& out) {
  std::vector<Row> rows;
  for (const api::Event& event : page.rows()) {
    const std::string& severity = event.severity();
    const Style style = severity == "DEBUG" || severity == "INFO" ? Style::kDim
                        : severity == "STATUS"                    ? Style::kPlain
                        : severity == "WARN"                      ? Style::kWarning
                                                                  : Style::kBad;
    rows.push_back({{FormatUtc(FromTimestamp(event.at())), Style::kDim},
                    {event.name(), style},
                    event.item(),
                    event.session_id().empty()
                        ? event.account()
                        : absl::StrCat(event.account(), "/", ShortSessionId(event.session_id())),
                    event.has_duration_ms()
                        ? absl::StrCat(event.summary(), " (", event.duration_ms(), " ms)")
                        : event.summary()});
  }
  rows.empty() ? out.Line("No events match. " + page.retention())
               : out.Table({"TIME", "EVENT", "ITEM", "WHO", "SUMMARY"}, rows);
  if (page.elided_prior_episode_rows() > 0) {
    out.Line(absl::StrCat("elided_prior_episode_rows: ", page.elided_prior_episode_rows(),
                          ". Leave out --current-episode to see them."),
             Style::kWarning);
  }
  ShowNextPage(page.next_cursor(), out);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Calling<api::QueryEventsRequest, api::EventPage>("yoke events query",
                                                                 "Show what happened, newest first",
                                                                 "events.query", &RenderEvents),
});

}  // namespace
}  // namespace yoke
