// The agents' command lines, as last probed, and the routing that depends on them.

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/clock.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "doctor/check.h"
#include "doctor/checks/sign_in.h"
#include "doctor/host.h"
#include "relay/harness/program.h"
#include "relay/hooks/readiness.h"
#include "routing/refusals.h"
#include "routing/selection.h"

namespace yoke::doctor {
namespace {

using routing::Availability;
using routing::Source;
using routing::SurfaceReading;

constexpr std::string_view kProbe = "`yoke relay probe-models`";
constexpr std::string_view kNoAgent = "No agent's command line is installed.";
// An idle relay reads a meter every few minutes.
constexpr absl::Duration kOldMeter = absl::Minutes(30);

// The command lines that the last probe found, or that are on PATH now.
absl::StatusOr<std::vector<const SurfaceReading*>> Installed(const Subject& subject) {
  ABSL_ASSIGN_OR_RETURN(const auto* surfaces, subject.host->Surfaces());
  std::vector<const SurfaceReading*> installed;
  for (const SurfaceReading& reading : *surfaces) {
    const Manifest& agent = *FindManifest(reading.surface);
    if (agent.cli_surface() == reading.surface &&
        (!reading.version.empty() || FindAgentExecutable(agent, subject.environment).ok())) {
      installed.push_back(&reading);
    }
  }
  return installed;
}

void Conclude(const std::vector<std::string>& seen, std::string_view otherwise,
              Findings& findings) {
  seen.empty() ? findings.NotApplicable(std::string(otherwise))
               : findings.Pass(absl::StrJoin(seen, ", "));
}

absl::Status CheckVersions(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const auto installed, Installed(subject));
  std::vector<std::string> seen;
  for (const SurfaceReading* reading : installed) {
    const Manifest& agent = *FindManifest(reading->surface);
    seen.push_back(absl::StrCat(reading->surface, " ", reading->version));
    if (reading->version.empty()) {
      findings.Warn(
          Refusal("agent_not_probed",
                  absl::StrCat(agent.name, " is installed, but the relay has not seen it."),
                  "From this shell, run `yoke relay stop && yoke relay start && yoke relay "
                  "probe-models`."));
    } else if (reading->version == "unknown") {
      findings.Warn(Refusal("version_unknown",
                            absl::StrCat(agent.name, " did not give its version."),
                            absl::StrCat("Reinstall it, then run ", kProbe, ".")));
    } else if (reading->version_below_floor) {
      findings.Fail(
          Refusal("version_below_floor",
                  absl::StrCat(agent.name, " ", reading->version, " is too old to launch."),
                  absl::StrCat("Update it to ", agent.surfaces.front().minimum_version,
                               " or later, then run ", kProbe, ".")));
    }
  }
  if (seen.empty()) {
    findings.Warn(
        Refusal("harness_cli_missing", kNoAgent,
                absl::StrCat("To launch work here, install one, then run ", kProbe, ".")));
  }
  findings.Pass(absl::StrJoin(seen, ", "));
  return absl::OkStatus();
}

absl::Status CheckSignIn(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const auto installed, Installed(subject));
  std::vector<std::string> seen;
  for (const SurfaceReading* reading : installed) {
    if (absl::Status problem = SignInProblem(*reading); !problem.ok())
      findings.Warn(std::move(problem));
    seen.push_back(reading->surface + " is signed in");
  }
  Conclude(seen, kNoAgent, findings);
  return absl::OkStatus();
}

absl::Status CheckMeters(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const auto installed, Installed(subject));
  std::vector<std::string> seen;
  for (const SurfaceReading* reading : installed) {
    const routing::Meter& meter = reading->meter;
    if (reading->sign_in != routing::SignIn::kSignedIn ||
        meter.status == Availability::kUnsupported) {
      continue;
    }
    const absl::Time read_at = meter.observed_at.value_or(absl::UnixEpoch());
    const std::string age = FormatRelative(read_at, subject.now);
    if (meter.status != Availability::kOk) {
      findings.Warn(Refusal(
          "meter_unreadable",
          absl::StrCat("The quota of ", reading->surface, " cannot be read: ", meter.reason),
          absl::StrCat("Fix that, or name a program in meter_commands.", reading->surface,
                       ", then run ", kProbe, ".")));
    } else if (subject.now - read_at > kOldMeter) {
      findings.Warn(
          Refusal("meter_stale",
                  absl::StrCat("The quota of ", reading->surface, " was last read ", age, "."),
                  absl::StrCat("Run ", kProbe, ".")));
    }
    seen.push_back(absl::StrCat(reading->surface, " read ", age));
  }
  Conclude(seen, "No agent that is signed in has a meter.", findings);
  return absl::OkStatus();
}

// Judges one model that the config names, as a launch on this computer would.
void CheckModel(const routing::Round& round, const SurfaceReading& reading, bool installed,
                const Setup& setup, absl::Time now, Findings& findings) {
  const routing::Surface& surface = *round.surface;
  std::vector<const routing::ModelEntry*> entries;
  entries.reserve(reading.listing.models.size());
  for (const routing::ModelEntry& entry : reading.listing.models) entries.push_back(&entry);
  const routing::Selection selection =
      routing::Resolve(surface, setup.policy[surface], round.ask,
                       {&reading.defaults, reading.listing.complete(), entries});
  const Source source = selection.model_source;
  const std::string key = SourceName(source, round.owner(source));
  const std::string named = absl::StrCat(key, " is ", selection.selector.model, ", which ");
  const std::string edit = absl::StrCat("In ", setup.config_path, ", set ", key, " to ");
  const std::string another =
      absl::StrCat(edit, "a model from `yoke launch --list-models --surface ", surface.id, "`");
  const routing::ModelEntry* entry = selection.entry;
  if (selection.fault == routing::Fault::kExcluded) {
    findings.Fail(Refusal("model_excluded", named + "is excluded.",
                          absl::StrCat(another, ", or take it off the excluded list.")));
  } else if (!installed) {
    return;  // The table may be meant for other computers.
  } else if (selection.fault == routing::Fault::kModelUnsupported) {
    findings.Fail(Refusal("model_missing", absl::StrCat(named, surface.id, " does not offer here."),
                          another + "."));
  } else if (selection.fault == routing::Fault::kAvailabilityUnknown ||
             !CarriesData(reading.listing.status)) {
    findings.Warn(Refusal("model_availability_unknown",
                          absl::StrCat(named, "cannot be checked: ", reading.listing.reason, "."),
                          absl::StrCat("Run ", kProbe, ".")));
  } else if (selection.fault != routing::Fault::kNone) {
    const absl::Status refusal = routing::SelectionRefusal(round, selection, entries, "");
    findings.Fail(Refusal(RefusalCode(refusal), refusal.message(),
                          another + ", with an effort that it has."));
  } else if (entry == nullptr) {
    findings.Warn(
        Refusal("model_unlisted",
                absl::StrCat(named, surface.id, " does not list, though it may still run."),
                another + "."));
  } else if (entry->retires_at || !entry->replaced_by.empty()) {
    const bool retired = entry->retires_at && *entry->retires_at <= now;
    const std::string fate = entry->retires_at
                                 ? absl::StrCat(retired ? "retired " : "retires ",
                                                FormatRelative(*entry->retires_at, now))
                                 : "has a successor";
    const absl::Status refusal = Refusal(
        "model_retiring", absl::StrCat(named, fate, "."),
        absl::StrCat(entry->replaced_by.empty() ? another : edit + entry->replaced_by, "."));
    retired ? findings.Fail(refusal) : findings.Warn(refusal);
  }
}

absl::Status CheckRouting(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  ABSL_ASSIGN_OR_RETURN(const auto* surfaces, subject.host->Surfaces());
  int checked = 0;
  const auto reading_of = [&](const routing::Surface& surface) -> const SurfaceReading& {
    return *std::ranges::find(*surfaces, surface.id, &SurfaceReading::surface);
  };
  const auto check = [&](const routing::Round& round) {
    const SurfaceReading& reading = reading_of(*round.surface);
    checked += reading.version.empty() ? 0 : 1;
    CheckModel(round, reading, !reading.version.empty(), *setup, subject.now, findings);
  };
  for (const routing::Surface& surface : routing::kSurfaces) {
    const routing::SurfacePolicy& policy = setup->policy[surface];
    if (!reading_of(surface).defaults.model.empty()) check({.surface = &surface});
    for (const auto& [model, source] :
         {std::pair(&policy.tier1, Source::kTier1), std::pair(&policy.tier2, Source::kTier2)}) {
      if (model->empty()) continue;
      ABSL_ASSIGN_OR_RETURN(const routing::Selector selector,
                            routing::ParseSelector(surface, *model));
      check({&surface, routing::AskFor({}, selector, source)});
    }
    for (const std::string& text : policy.fallbacks) {
      ABSL_ASSIGN_OR_RETURN(const routing::Fallback fallback,
                            routing::ParseFallback(surface, text));
      check(
          {fallback.surface, routing::AskFor({}, fallback.selector, Source::kFallbacks), &surface});
    }
  }
  checked == 0
      ? findings.NotApplicable("The config names no model for an agent that is installed here.")
      : findings.Pass("Each model that the config names can be launched.");
  return absl::OkStatus();
}

absl::Status CheckBypass(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const auto installed, Installed(subject));
  std::vector<std::string> seen;
  for (const SurfaceReading* reading : installed) {
    const Readiness readiness = ReadinessOf(FindManifest(reading->surface)->id);
    if (readiness.bypass_obstacles == nullptr) continue;
    for (const SetupFinding& found : readiness.bypass_obstacles(subject.environment)) {
      findings.Warn(Refusal(found.code, found.message, found.recovery));
    }
    seen.push_back(reading->surface + " may bypass permissions");
  }
  Conclude(seen, "No agent here has a disclaimer.", findings);
  return absl::OkStatus();
}

constexpr int kTraits = kQuick | kNeedsHost;

const Registered<Checks> kChecks(Checks{
    {40, "harness-cli-version", "Each agent is new enough to launch", kTraits, &CheckVersions},
    {41, "harness-cli-auth", "Each agent is signed in", kTraits, &CheckSignIn},
    {42, "quota-meters", "Each plan's quota can be read", kTraits, &CheckMeters},
    {43, "routing-models", "No configured model is missing, retiring or excluded",
     kTraits | kYokeStatus, &CheckRouting},
    {44, "bypass-disclaimer", "Agents may run unattended", kNeedsHost, &CheckBypass},
});

}  // namespace
}  // namespace yoke::doctor
