#include "relay/heartbeat/readings.h"

#include <algorithm>
#include <future>
#include <memory>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/timestamp.h"
#include "relay/harness/program.h"
#include "relay/heartbeat/agent_probe.h"
#include "relay/heartbeat/meter.h"
#include "relay/heartbeat/sources.h"

namespace yoke {
namespace {

using heartbeat::Reading;

std::string AgentFile(const ProbeSettings& settings, std::string_view surface) {
  return JoinPath(settings.directory, surface);
}

std::string MeterFile(const ProbeSettings& settings, std::string_view surface) {
  return absl::StrCat(AgentFile(settings, surface), ".meter");
}

// A file that is missing or damaged was never probed.
Reading Load(const std::string& path) {
  Reading reading;
  if (!reading.ParseFromString(ReadFile(path).value_or(""))) reading.Clear();
  return reading;
}

bool IsDue(const ReadingSource& source, const Reading& reading, Freshness freshness) {
  return reading.fingerprint() != source.Fingerprint(reading) ||
         ProbeIsDue(source.State(reading, absl::Now()), freshness);
}

absl::Status Update(const ReadingSource& source, const std::string& path, Freshness freshness) {
  ABSL_RETURN_IF_ERROR(MakeDirectories(std::string(Dirname(path))));
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockFile(path + ".lock", /*wait=*/true));
  // Whoever held the lock may have done the work.
  Reading reading = Load(path);
  if (!IsDue(source, reading, freshness)) return absl::OkStatus();
  const absl::Time now = absl::Now();
  const bool read_meter = reading.fingerprint() != source.Fingerprint(reading) ||
                          MeterIsDue(source.State(reading, now), freshness);
  if (!source.Probe(read_meter, reading)) return absl::OkStatus();
  *reading.mutable_probed_at() = ToTimestamp(now);
  if (read_meter) *reading.mutable_metered_at() = ToTimestamp(now);
  return WriteFileAtomically(path, reading.SerializeAsString());
}

fleet::SurfaceReading Unprobed(std::string_view status, std::string_view reason) {
  fleet::SurfaceReading surface;
  surface.set_sign_in("unknown");
  surface.set_billing("unknown");
  surface.mutable_listing()->set_status(status);
  surface.mutable_listing()->set_reason(reason);
  surface.mutable_meter()->set_status(status);
  return surface;
}

}  // namespace

absl::Status Readings::Refresh(Freshness freshness, std::string_view surface) const {
  std::vector<std::future<absl::Status>> running;
  const auto start = [&](std::unique_ptr<ReadingSource> source, std::string path) {
    if (!IsDue(*source, Load(path), freshness)) return;
    running.push_back(
        std::async(std::launch::async, [source = std::move(source), path = std::move(path),
                                        freshness] { return Update(*source, path, freshness); }));
  };
  for (const AgentProbe& probe : Registered<AgentProbe>::All()) {
    if (!surface.empty() && surface != probe.surface) continue;
    start(NewAgentSource(probe, settings_), AgentFile(settings_, probe.surface));
  }
  for (const auto& [name, argv] : settings_.meter_commands) {
    if (!surface.empty() && surface != name) continue;
    start(NewMeterCommandSource(argv, settings_), MeterFile(settings_, name));
  }
  absl::Status status;
  for (std::future<absl::Status>& probe : running) status.Update(probe.get());
  return status;
}

std::vector<fleet::SurfaceReading> Readings::Cached() const {
  std::vector<fleet::SurfaceReading> surfaces;
  for (const Manifest* agent : AllManifests()) {
    for (const SurfaceManifest& known : agent->surfaces) {
      fleet::SurfaceReading& surface = surfaces.emplace_back();
      if (FindAgentProbe(known.id) == nullptr) {
        surface = Unprobed("unsupported", absl::StrCat("no listing adapter for ", known.id));
      } else {
        Reading reading = Load(AgentFile(settings_, known.id));
        surface = reading.has_surface() ? std::move(*reading.mutable_surface())
                                        : Unprobed("unknown", "not probed yet");
        if (surface.login_command().empty()) surface.set_login_command(agent->login_command);
      }
      surface.set_surface(known.id);
      surface.set_version_below_floor(IsOlderVersion(surface.version(), known.minimum_version));
      if (settings_.meter_commands.contains(known.id)) {
        const Reading reading = Load(MeterFile(settings_, known.id));
        *surface.mutable_meter() =
            reading.has_surface() ? reading.surface().meter() : FailedMeter("not probed yet");
      }
    }
  }
  return surfaces;
}

absl::StatusOr<InstalledAgent> Readings::FindAgent(const Manifest& agent) const {
  ABSL_ASSIGN_OR_RETURN(std::string executable, FindAgentExecutable(agent, settings_.environment));
  ABSL_RETURN_IF_ERROR(Refresh(Freshness::kValid, agent.cli_surface()));
  const Reading reading = Load(AgentFile(settings_, agent.cli_surface()));
  const std::vector<std::string> paying(reading.paying_variables().begin(),
                                        reading.paying_variables().end());
  Environment environment =
      AgentEnvironment(agent, executable, settings_.environment, settings_.extra_variables, paying);
  return InstalledAgent{std::move(executable), std::move(environment)};
}

}  // namespace yoke
