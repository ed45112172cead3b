#include "relay/heartbeat/sources.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/fleet/adapter.h"
#include "relay/harness/program.h"
#include "relay/heartbeat/meter.h"

namespace yoke {
namespace {

using heartbeat::Reading;

std::string FileFingerprint(const std::string& path) {
  const FileInfo info = Stat(path).value_or(FileInfo());
  return absl::StrCat(path, ":", info.inode, ":", info.size, ":", absl::ToUnixNanos(info.modified),
                      "\n");
}

ReadingState Ages(const Reading& last, absl::Time now) {
  return {now - FromTimestamp(last.probed_at()), now - FromTimestamp(last.metered_at())};
}

class AgentSource : public ReadingSource {
 public:
  AgentSource(const AgentProbe& probe, const ProbeSettings& settings)
      : probe_(probe),
        settings_(settings),
        agent_(*FindManifest(probe.surface)),
        executable_(FindAgentExecutable(agent_, settings.environment).value_or("")) {}

  std::string Fingerprint(const Reading& last) const override {
    return executable_.empty() ? "absent" : Files() + Variables(last);
  }

  ReadingState State(const Reading& last, absl::Time now) const override {
    if (executable_.empty()) return {};
    const fleet::SurfaceReading& surface = last.surface();
    ReadingState state = Ages(last, now);
    state.has_meter = surface.billing() == "plan" && surface.meter().status() != "unsupported" &&
                      !settings_.meter_commands.contains(probe_.surface);
    state.decisive_list = !probe_.partial_list && surface.sign_in() == "signed_in";
    state.failed = surface.listing().status() != "ok" && surface.sign_in() != "signed_out";
    return state;
  }

  bool Probe(bool read_meter, Reading& reading) const override {
    // Taken first, so that a sign-in during the probe voids it.
    const std::string files = Files();
    const bool unchanged = reading.fingerprint() == files + Variables(reading);
    ProbeResult result;
    absl::Status status = absl::NotFoundError("not installed");
    if (!executable_.empty()) {
      ProbeRequest request =
          Request(read_meter && !settings_.meter_commands.contains(probe_.surface));
      request.known_account = !read_meter && reading.surface().sign_in() == "signed_in";
      status = probe_.run(request, result);
      if (absl::IsCancelled(status)) return false;
    }
    reading.mutable_surface()->set_version(Version(result.surface.version(), reading));
    reading.set_executable_fingerprint(FileFingerprint(executable_));
    MergeSignIn(result, unchanged, reading);
    MergeAnswers(status, read_meter, std::move(result.surface), *reading.mutable_surface());
    reading.set_fingerprint(executable_.empty() ? "absent" : files + Variables(reading));
    return true;
  }

 private:
  ProbeRequest Request(bool read_meter) const {
    return {agent_,
            executable_,
            settings_.directory,
            settings_.environment,
            settings_.extra_variables,
            read_meter,
            /*known_account=*/false,
            {absl::Now() + settings_.timeout, settings_.cancel_fd}};
  }

  std::string Files() const {
    std::string text = FileFingerprint(executable_);
    const std::string home = agent_.Home(settings_.environment);
    for (const std::string_view file : probe_.sign_in_files) {
      text += FileFingerprint(JoinPath(home, file));
    }
    return text;
  }

  // The names of the variables that bear on who pays.
  std::string Variables(const Reading& last) const {
    std::string text = ShellJoin(settings_.extra_variables);
    text += settings_.meter_commands.contains(probe_.surface) ? " metered\n" : "\n";
    for (const auto& [name, value] : settings_.environment) {
      const auto matches = [&](std::string_view pattern) { return MatchesVariable(pattern, name); };
      if (!value.empty() && (std::ranges::any_of(agent_.passed_variables, matches) ||
                             std::ranges::any_of(agent_.key_variables, matches) ||
                             std::ranges::any_of(agent_.endpoint_variables, matches) ||
                             std::ranges::any_of(last.paying_variables(), matches))) {
        absl::StrAppend(&text, name, " ");
      }
    }
    return text;
  }

  std::string Version(const std::string& reported, const Reading& last) const {
    if (executable_.empty() || !reported.empty()) return reported;
    std::string version = last.surface().version();
    if (last.executable_fingerprint() == FileFingerprint(executable_) && version != "unknown") {
      return version;
    }
    ProbeRequest request = Request(/*read_meter=*/false);
    request.patience.deadline = std::min(request.patience.deadline, absl::Now() + absl::Seconds(5));
    const absl::StatusOr<RunResult> run = RunBriefly(request.Cli({"--version"}), request.patience);
    version = run.ok() && run->exit_code == 0 ? FindVersion(run->out) : "";
    // Empty would say that it is not installed.
    return version.empty() ? "unknown" : version;
  }

  void MergeSignIn(const ProbeResult& result, bool unchanged, Reading& reading) const {
    fleet::SurfaceReading& surface = *reading.mutable_surface();
    const fleet::SurfaceReading& found = result.surface;
    if (found.sign_in().empty()) {
      if (surface.sign_in().empty() || executable_.empty()) {
        surface.set_sign_in("unknown");
        surface.set_billing("unknown");
      }
      return;
    }
    std::string account;
    if (!found.vendor_account().empty()) {
      const std::string name = absl::AsciiStrToLower(found.vendor_account());
      account = Sha256Hex(absl::StrCat(agent_.id, "\n", name)).substr(0, 32);
    } else if (unchanged && found.billing() == surface.billing()) {
      account = surface.vendor_account();  // A CLI may be unable to name it while offline.
    }
    // One account's quota says nothing about another's.
    if (account != surface.vendor_account() || found.billing() != surface.billing()) {
      surface.clear_meter();
    }
    surface.set_sign_in(found.sign_in());
    surface.set_billing(found.billing());
    surface.set_vendor_account(account);
    surface.set_login_command(found.login_command());
    reading.mutable_paying_variables()->Assign(result.paying_variables.begin(),
                                               result.paying_variables.end());
  }

  void MergeAnswers(const absl::Status& status, bool read_meter, fleet::SurfaceReading found,
                    fleet::SurfaceReading& surface) const {
    fleet::ModelListing& listing = *found.mutable_listing();
    listing.set_status(status.ok() ? "ok" : "unknown");
    listing.set_reason(status.message());
    listing.set_source(probe_.source);
    listing.set_partial(listing.partial() || probe_.partial_list);
    *listing.mutable_observed_at() = ToTimestamp(absl::Now());
    *surface.mutable_listing() = MergeListing(surface.listing(), listing);

    if (!found.has_meter() && (read_meter || !surface.has_meter())) {
      *found.mutable_meter() = FailedMeter(status.ok() ? "not read yet" : status.message());
    }
    if (found.has_meter()) *surface.mutable_meter() = MergeMeter(surface.meter(), found.meter());
  }

  const AgentProbe& probe_;
  const ProbeSettings& settings_;
  const Manifest& agent_;
  const std::string executable_;  // Empty if it is not installed.
};

class MeterCommandSource : public ReadingSource {
 public:
  MeterCommandSource(const std::vector<std::string>& argv, const ProbeSettings& settings)
      : argv_(argv), settings_(settings) {}

  // Hashed, since an argument may be a secret.
  std::string Fingerprint(const Reading&) const override { return Sha256Hex(ShellJoin(argv_)); }

  ReadingState State(const Reading& last, absl::Time now) const override {
    ReadingState state = Ages(last, now);
    state.has_meter = true;
    state.failed = last.surface().meter().status() != "ok";
    return state;
  }

  bool Probe(bool, Reading& reading) const override {
    const absl::StatusOr<fleet::Meter> meter = Read();
    if (absl::IsCancelled(meter.status())) return false;
    if (reading.fingerprint() != Fingerprint(reading)) reading.Clear();
    reading.set_fingerprint(Fingerprint(reading));
    fleet::Meter& kept = *reading.mutable_surface()->mutable_meter();
    kept = MergeMeter(kept, meter.ok() ? *meter : FailedMeter(meter.status().message()));
    return true;
  }

 private:
  absl::StatusOr<fleet::Meter> Read() const {
    Command command = {argv_, HomeDirectory(), settings_.environment};
    if (argv_[0].starts_with("~/")) command.argv[0] = HomeDirectory() + argv_[0].substr(1);
    ABSL_ASSIGN_OR_RETURN(const RunResult run, RunBriefly(command, {absl::Now() + settings_.timeout,
                                                                    settings_.cancel_fd}));
    if (run.exit_code != 0) return absl::UnavailableError(DescribeExit(Basename(argv_[0]), run));
    return ParseMeterCommandOutput(run.out, absl::Now());
  }

  const std::vector<std::string>& argv_;
  const ProbeSettings& settings_;
};

}  // namespace

std::unique_ptr<ReadingSource> NewAgentSource(const AgentProbe& probe,
                                              const ProbeSettings& settings) {
  return std::make_unique<AgentSource>(probe, settings);
}

std::unique_ptr<ReadingSource> NewMeterCommandSource(const std::vector<std::string>& argv,
                                                     const ProbeSettings& settings) {
  return std::make_unique<MeterCommandSource>(argv, settings);
}

}  // namespace yoke
