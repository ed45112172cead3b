#include "yoke/cli/launches/follow.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/backoff.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/launcher/failure.h"
#include "relay/launcher/runs.h"
#include "yoke/cli/launches/render.h"
#include "yoke/daemon/control.h"
#include "yoke/engine/launches/lifecycle.h"

namespace yoke {
namespace {

constexpr absl::Duration kOutage = absl::Minutes(2);  // How long a store may be away.

absl::StatusOr<bool> IsHere(Context& context, const api::LaunchRun& run) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  return run.machine_id() == config->machine_id;
}

absl::StatusOr<launcher::LogChunk> ReadChunk(Context& context, const api::Launch& launch,
                                             const api::LaunchRun& run,
                                             const launcher::ReadLog& query) {
  ABSL_ASSIGN_OR_RETURN(const bool here, IsHere(context, run));
  if (here) return Runs(MachineHome()).ReadLog(query);
  api::AskLogRequest request;
  request.set_launch(launch.id());
  *request.mutable_query() = query;
  ABSL_ASSIGN_OR_RETURN(const auto ticket,
                        context.Call<api::LogTicket>("launches.logs.ask", request));
  ABSL_ASSIGN_OR_RETURN(auto report,
                        context.Call<launcher::Report>("launches.logs.collect", ticket));
  if (report.job_id().empty()) {
    return Refusal("relay_absent",
                   absl::StrCat("The log is on ", run.machine_name(), ", which does not answer."),
                   "Run `yoke relay start` there.", absl::StatusCode::kUnavailable);
  }
  if (report.progress().has_failure()) return RefusalOf(report.progress().failure());
  return std::move(*report.mutable_log());
}

// Hands on what each run has added to its log.
class LogFollower {
 public:
  LogFollower(Context& context, const FollowOptions& options)
      : context_(context), options_(options) {}

  absl::Status CatchUp(const api::Launch& launch) {
    for (int i = options_.first_run; i < launch.runs_size(); ++i) {
      const api::LaunchRun& run = launch.runs(i);
      if (run.move().has_resumes_at() && run.move().reason() != said_ && !options_.raw) {
        said_ = run.move().reason();
        options_.log(absl::StrCat("--- waiting: ", OneLine(said_), "\n"));
      }
      if (run.progress().directory().empty()) continue;  // Its machine has no files of it.
      const auto [place, is_new] = places_.try_emplace(run.id());
      if (is_new && places_.size() > 1 && !options_.raw) {
        options_.log(absl::StrCat("--- ", run.kind(), ": ", DescribeRun(run), "\n"));
      }
      if (!place->second.complete) ABSL_RETURN_IF_ERROR(Read(launch, run, place->second.offset));
      place->second.complete = HasEnded(run.state());
    }
    return absl::OkStatus();
  }

 private:
  struct Place {
    int64_t offset = 0;
    bool complete = false;
  };

  absl::Status Read(const api::Launch& launch, const api::LaunchRun& run, int64_t& offset) {
    launcher::ReadLog query;
    query.set_run_id(run.id());
    query.set_raw(options_.raw);
    while (true) {
      query.set_offset(offset);
      ABSL_ASSIGN_OR_RETURN(const launcher::LogChunk chunk,
                            ReadChunk(context_, launch, run, query));
      options_.log(chunk.data());
      offset += std::ssize(chunk.data());
      if (chunk.data().empty() || offset >= chunk.size()) return absl::OkStatus();
    }
  }

  Context& context_;
  const FollowOptions& options_;
  std::map<std::string, Place> places_;
  std::string said_;  // Why it last waited.
};

absl::StatusOr<api::Launch> AwaitChange(Context& context, const api::Launch& launch,
                                        absl::Duration patience) {
  api::GetLaunchRequest request;
  request.set_launch(launch.id());
  request.set_after_revision(launch.revision());
  *request.mutable_patience() = ToDurationMessage(patience);
  const absl::Time give_up = absl::Now() + kOutage;
  Backoff backoff(absl::Milliseconds(200), absl::Seconds(5));
  while (true) {
    absl::StatusOr<api::Launch> changed = context.Call<api::Launch>("launches.get", request);
    if (!absl::IsUnavailable(changed.status()) || absl::Now() > give_up) return changed;
    absl::SleepFor(backoff.Next());
  }
}

}  // namespace

absl::StatusOr<api::Launch> FetchLaunch(Context& context, std::string_view reference) {
  api::GetLaunchRequest request;
  request.set_launch(reference);
  return context.Call<api::Launch>("launches.get", request);
}

absl::Status StartRelayFor(Context& context, const api::Launch& launch) {
  ABSL_ASSIGN_OR_RETURN(const bool here, IsHere(context, LastRun(launch)));
  return here && !HasEnded(launch.state()) ? StartRelay().status() : absl::OkStatus();
}

absl::StatusOr<api::Launch> FollowLaunch(Context& context, api::Launch launch,
                                         const FollowOptions& options) {
  LogFollower logs(context, options);
  bool reading = options.log != nullptr;
  absl::Time next_relay_check = absl::InfinitePast();
  // A relay that was only just started is given time to say what it knows.
  const absl::Time benefit_of_doubt = absl::Now() + absl::Seconds(10);
  while (true) {
    if (absl::Status read = reading ? logs.CatchUp(launch) : absl::OkStatus(); !read.ok()) {
      if (!options.log_is_optional) return read;
      context.err().Line(read.message(), Style::kWarning).Flush();
      reading = false;
    }
    ABSL_ASSIGN_OR_RETURN(const bool here, IsHere(context, LastRun(launch)));
    const absl::Time now = absl::Now();
    const bool lost = launch.state() == launch_state::kOutcomeUnknown;
    if (HasEnded(launch.state()) || now >= options.deadline ||
        (lost && (!here || now > benefit_of_doubt))) {
      return launch;
    }
    if (now >= next_relay_check) {
      next_relay_check = now + absl::Seconds(5);
      ABSL_RETURN_IF_ERROR(StartRelayFor(context, launch));
    }
    const absl::Duration pace = !reading || launch.state() == launch_state::kWaiting
                                    ? absl::Seconds(5)
                                : here ? absl::Milliseconds(250)
                                       : absl::Seconds(2);
    ABSL_ASSIGN_OR_RETURN(launch,
                          AwaitChange(context, launch, std::min(pace, options.deadline - now)));
  }
}

}  // namespace yoke
