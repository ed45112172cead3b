// yoke-route: routing decisions from files, with no store, daemon or home folder.

#include <unistd.h>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/flags.h"
#include "base/refusal.h"
#include "base/terminal.h"
#include "base/version.h"
#include "relay/fleet/adapter.h"
#include "relay/fleet/route.h"
#include "routing/fleet.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/json.h"
#include "yoke/api/machines/route_flags.h"
#include "yoke/config/routing/routing.h"
#include "yoke/route/files.h"
#include "yoke/route/generate.h"
#include "yoke/route/render.h"
#include "yoke/route/replay.h"

namespace yoke {
namespace {

using google::protobuf::FieldDescriptor;

constexpr size_t kMaxFileBytes = size_t{256} << 20;

// Those of `yoke launch preview`, by name.
std::vector<std::pair<std::string, const FieldDescriptor*>> RouteFields() {
  std::vector<std::pair<std::string, const FieldDescriptor*>> fields;
  const google::protobuf::Descriptor& type = *api::RouteFlags::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (field->options().HasExtension(api::flag) && field->name() != "project") {
      fields.emplace_back(absl::StrReplaceAll(field->name(), {{"_", "-"}}), field);
    }
  }
  return fields;
}

CommandSpec DecideSpec() {
  CommandSpec spec = {
      "yoke-route",
      "Decide where work would run, from a config file and a fleet file",
      {{.name = "fleet",
        .help = "The output of: yoke machines list --models --json",
        .value_name = "FILE",
        .required = true},
       {"config", "A config.json (default: no routing table)", "FILE"},
       {"project", "Only machines with a checkout of this project", "ID"},
       {"now", "Decide as of this time (default: the fleet file's, else now)", "TIME"},
       {"explain", "Show every machine and each step of the decision"}},
      "Also: yoke-route check FILE, and yoke-route replay. Each takes --help."};
  for (const auto& [name, field] : RouteFields()) {
    const api::Flag& flag = field->options().GetExtension(api::flag);
    spec.flags.push_back({.name = name,
                          .help = flag.help(),
                          .value_name = field->type() == FieldDescriptor::TYPE_BOOL ? "" : "VALUE",
                          .choices = {flag.choices().begin(), flag.choices().end()}});
  }
  return spec;
}

// The config is that of the machine which wrote the fleet file, so its two maps are that one's.
void ApplyDefaults(const Json& config, fleet::Heartbeat& heartbeat) {
  for (fleet::SurfaceReading& reading : *heartbeat.mutable_surfaces()) {
    *reading.mutable_defaults() = SurfaceDefaultsOf(config, reading.surface());
  }
}

absl::Status RunDecide(const ParsedFlags& flags, Terminal& out) {
  Json config = Json::object();
  if (flags.Has("config")) {
    ABSL_ASSIGN_OR_RETURN(config, ReadRoutingConfig(flags.Get("config")));
  }
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadFile(flags.Get("fleet"), kMaxFileBytes));
  ABSL_ASSIGN_OR_RETURN(api::MachineList list, ParseFleetFile(text, flags.Get("fleet")));
  absl::Time now = list.has_listed_at() ? FromTimestamp(list.listed_at()) : absl::Now();
  if (flags.Has("now")) {
    ABSL_ASSIGN_OR_RETURN(now, ParseTime(flags.Get("now"), absl::Now()));
  }
  std::vector<routing::Machine> machines;
  for (fleet::Machine& machine : *list.mutable_machines()) {
    if (flags.Has("config") && machine.heartbeat().machine_id() == list.this_machine_id()) {
      ApplyDefaults(config, *machine.mutable_heartbeat());
    }
    machines.push_back(FromMessage(machine));
  }
  api::RouteFlags route;
  for (const auto& [name, field] : RouteFields()) {
    field->type() == FieldDescriptor::TYPE_BOOL
        ? api::RouteFlags::GetReflection()->SetBool(&route, field, flags.Has(name))
        : api::RouteFlags::GetReflection()->SetString(&route, field, flags.Get(name));
  }
  const std::string project = flags.Get("project");
  const fleet::Decision decision =
      Route(routing::Fleet(std::move(machines)), RoutingTableOf(config), RouteRequestOf(route),
            {.project_id = project,
             .home_machine = list.this_machine_id(),
             .now = now,
             .explain = flags.Has("explain")});
  if (!flags.Has("json")) {
    RenderDecision(decision, out);
  } else if (decision.launchable()) {
    out.Raw(SuccessJson(decision) + "\n");
  } else if (flags.Has("explain")) {
    Terminal err(STDERR_FILENO);
    RenderDecision(decision, err);
  }
  return RefusalOf(decision);
}

CommandSpec CheckSpec() {
  return {"yoke-route check",
          "Check the routing keys of a config file",
          {{.name = "file", .help = "A config.json", .positional = true, .required = true}}};
}

absl::Status RunCheck(const ParsedFlags& flags, Terminal& out) {
  ABSL_ASSIGN_OR_RETURN(const Json config, ReadRoutingConfig(flags.Get("file")));
  flags.Has("json") ? out.Raw(SuccessJson(RoutingTableOf(config)) + "\n")
                    : out.Line(absl::StrCat(flags.Get("file"), ": ok"));
  return absl::OkStatus();
}

CommandSpec ReplaySpec() {
  return {"yoke-route replay",
          "Compare routing policies on a recorded or a generated trace",
          {{.name = "config",
            .help = "A config.json whose session_model_routing is one policy",
            .value_name = "FILE",
            .repeated = true},
           {"trace", "The output of: yoke launch export-trace (default: generate one)", "FILE"},
           {"seed", "For a generated trace (default: 1)", "N"},
           {"machines", "For a generated trace (default: 4)", "N"},
           {"days", "For a generated trace (default: 14)", "N"},
           {"launches", "For a generated trace (default: 2000)", "N"},
           {"save-trace", "Also write the trace here", "FILE"}}};
}

absl::StatusOr<api::Trace> TraceFor(const ParsedFlags& flags,
                                    std::span<const fleet::RoutingTable> tables) {
  TraceShape shape;
  const struct {
    std::string_view name;
    int& value;
    int most;
  } numbers[] = {{"seed", shape.seed, 1'000'000'000},
                 {"machines", shape.machines, 10'000},
                 {"days", shape.days, 366},
                 {"launches", shape.launches, 1'000'000}};
  for (const auto& [name, value, most] : numbers) {
    if (!flags.Has(name)) continue;
    if (flags.Has("trace")) {
      return UsageError(absl::StrCat("--", name, " shapes a generated trace."),
                        "Leave out --trace.");
    }
    if (!absl::SimpleAtoi(flags.Get(name), &value) || value < 1 || value > most) {
      return UsageError(absl::StrCat("--", name, " cannot be ", flags.Get(name), "."),
                        absl::StrCat("Pass a whole number from 1 to ", most, "."));
    }
  }
  if (!flags.Has("trace")) return GenerateTrace(shape, tables);
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadFile(flags.Get("trace"), kMaxFileBytes));
  return ParseTraceFile(text, flags.Get("trace"));
}

absl::Status RunReplay(const ParsedFlags& flags, Terminal& out) {
  std::vector<std::string> names = {"(no routing)"};
  std::vector<fleet::RoutingTable> tables(1);
  for (const std::string& path : flags.All("config")) {
    ABSL_ASSIGN_OR_RETURN(const Json config, ReadRoutingConfig(path));
    names.push_back(path);
    tables.push_back(RoutingTableOf(config));
  }
  ABSL_ASSIGN_OR_RETURN(const api::Trace trace, TraceFor(flags, tables));
  if (flags.Has("save-trace")) {
    ABSL_RETURN_IF_ERROR(WriteFileAtomically(flags.Get("save-trace"), FormatTraceFile(trace)));
  }
  api::ReplayReport report;
  for (size_t i = 0; i < tables.size(); ++i) {
    api::ReplayResult& result = *report.add_results() = Replay(trace, tables[i]);
    result.set_policy(names[i]);
  }
  if (flags.Has("json")) {
    out.Raw(SuccessJson(report) + "\n");
  } else {
    RenderReplayReport(report, out);
  }
  return absl::OkStatus();
}

absl::Status Run(std::span<const std::string> args, Terminal& out) {
  const std::string_view word = args.empty() ? std::string_view() : args[0];
  if (word == "--version") return out.Line(absl::StrCat("yoke-route ", kVersion)).status();
  auto [spec, run] = word == "check"    ? std::pair(CheckSpec(), &RunCheck)
                     : word == "replay" ? std::pair(ReplaySpec(), &RunReplay)
                                        : std::pair(DecideSpec(), &RunDecide);
  spec.flags.push_back({"json", "Print one JSON object"});
  ABSL_ASSIGN_OR_RETURN(const ParsedFlags flags,
                        ParseFlags(spec, args.subspan(run == &RunDecide ? 0 : 1)));
  return flags.help.empty() ? run(flags, out) : out.Line(flags.help).status();
}

}  // namespace
}  // namespace yoke

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  yoke::Terminal out(STDOUT_FILENO);
  const absl::Status status = yoke::Run(args, out);
  const bool as_json = !status.ok() && std::ranges::count(args, "--json") > 0;
  if (as_json) out.Raw(yoke::FailureJson(status) + "\n");
  out.Flush();
  if (as_json) return yoke::ExitCode(status);
  return yoke::ReportRefusal(status.ok() ? out.status() : status);
}
