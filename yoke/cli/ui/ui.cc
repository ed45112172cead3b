// yoke ui up, status, down and link.

#include <fcntl.h>

#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/process.h"
#include "base/refusal.h"
#include "base/service_unit/service_unit.h"
#include "base/subprocess.h"
#include "yoke/api/ui/ui.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/relay/unit_environment.h"
#include "yoke/config/home.h"
#include "yoke/config/routing/routing.h"
#include "yoke/ui/local_state.h"

namespace yoke {
namespace {

constexpr char kUnit[] = "yoke-ui";

absl::Status Start(const std::string& host, int port) {
  ABSL_ASSIGN_OR_RETURN(const Fd log,
                        OpenFile(MachinePath("ui.log"), O_WRONLY | O_CREAT | O_APPEND));
  // Like the relay, it outlives this command, and so follows the active connection.
  Environment environment = CurrentEnvironment();
  environment.erase("YOKE_ENV");
  for (const auto& [name, value] : UnitEnvironment()) environment[name] = value;
  ABSL_ASSIGN_OR_RETURN(Subprocess server,
                        Subprocess::Start({{SiblingProgram("yoke-server"), "ui", "--json", "--host",
                                            host, "--port", absl::StrCat(port)},
                                           "/",
                                           environment},
                                          {.out = Streams::kPipe, .err = log.get()}));
  const absl::Time deadline = absl::Now() + absl::Seconds(60);
  const std::string line = server.ReadLine(deadline).value_or("");
  if (line == kUiReady) {
    server.Detach();
    return absl::OkStatus();
  }
  if (const absl::StatusOr<Json> failure = ParseJson(line, "The answer"); failure.ok()) {
    const Json& error = Member(*failure, "error");
    return Refusal(StringMember(error, "code"), StringMember(error, "message"),
                   StringMember(error, "recovery_hint"));
  }
  // It exits with success if another has just been started.
  for (const bool raced = server.Wait(deadline) == 0; raced && absl::Now() < deadline;) {
    if (ReadUiStatus().running()) return absl::OkStatus();
    absl::SleepFor(absl::Milliseconds(20));
  }
  return Refusal("ui_start_failed", "The workbench did not start.",
                 absl::StrCat("See the end of ", MachinePath("ui.log"), "."));
}

// Every user can read a process's arguments, so the browser gets the token in a private file.
void OpenBrowser(const std::string& url) {
  if (GetEnv("DISPLAY").empty() && GetEnv("WAYLAND_DISPLAY").empty()) return;
  const std::string path = MachinePath("secrets/workbench.html");
  if (!WriteFileAtomically(
           path, absl::StrCat(R"(<!doctype html><meta http-equiv="refresh" content="0;url=)", url,
                              "\">\n"))
           .ok()) {
    return;
  }
  absl::StatusOr<Subprocess> opener = Subprocess::Start({{"xdg-open", path}}, {});
  if (opener.ok()) opener->Detach();
}

absl::StatusOr<api::UiStatus> Up(Context& context, const api::UiUpRequest& request) {
  api::UiStatus status = ReadUiStatus();
  const std::string host = request.host().empty() ? status.host() : request.host();
  const int port = request.has_port() ? request.port() : status.port();
  ABSL_RETURN_IF_ERROR(CheckUiAddress(host, port));
  if (status.running() && (host != status.host() || port != status.port())) {
    return Refusal(
        "ui_running_elsewhere",
        absl::StrCat("The workbench runs on ", status.host(), " port ", status.port(), "."),
        "Stop it first: yoke ui down");
  }
  ABSL_RETURN_IF_ERROR(SetUpMachine().status());
  if (!status.running()) ABSL_RETURN_IF_ERROR(Start(host, port));
  const absl::Status installed = InstallServiceUnit(
      {kUnit, "Yoke workbench", {SiblingProgram("yoke-server"), "ui"}, UnitEnvironment()});
  if (!installed.ok()) {
    context.err().Line(absl::StrCat("It will not return after a reboot. ", installed.message()),
                       Style::kWarning);
  }
  status = ReadUiStatus();
  if (!request.no_browser() && !context.json()) OpenBrowser(status.url());
  return status;
}

absl::StatusOr<api::UiStatus> Status(Context&, const api::Empty&) { return ReadUiStatus(); }

absl::StatusOr<api::UiStatus> Down(Context&, const api::Empty&) {
  ABSL_RETURN_IF_ERROR(UninstallServiceUnit(kUnit));
  if (const api::UiStatus status = ReadUiStatus(); status.running()) {
    StopProcess({status.pid(), status.start_ticks()}, absl::Seconds(10));
  }
  return ReadUiStatus();
}

absl::StatusOr<api::SignInLink> Link(Context& context, const api::Empty&) {
  ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
  const Connection& connection = config->connections.at(config->active);
  if (connection.transport != Connection::kHttps) {
    return Refusal("no_server",
                   absl::StrCat("The connection \"", connection.name, "\" has no server."),
                   "Run this computer's own workbench: yoke ui up");
  }
  api::SignInLinkRequest request;
  *request.mutable_routing() = RoutingTableOf(config->document);
  ABSL_ASSIGN_OR_RETURN(auto link, context.Call<api::SignInLink>("ui.sign_in_link", request));
  link.set_url(JoinPath(connection.api_url, "?token=" + link.secret()));
  link.clear_secret();
  return link;
}

void Render(const api::UiStatus& status, Terminal& out) {
  out.Line(status.running() ? "The workbench is running. Treat its address like a password."
                            : "The workbench is stopped. Start it: yoke ui up");
  if (!status.url().empty()) out.Line(status.url(), status.running() ? Style::kBold : Style::kDim);
}

void RenderLink(const api::SignInLink& link, Terminal& out) {
  out.Line("This signs one browser in as you. It works once, for 10 minutes.");
  out.Line(link.url(), Style::kBold);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke ui up", "Start the workbench, and open it in a browser", &Up,
                        &Render),
    CliCommand::Running("yoke ui status", "Show whether the workbench runs, and its address",
                        &Status, &Render)
        .Alias("yoke ui"),
    CliCommand::Running("yoke ui down", "Stop the workbench", &Down, &Render),
    CliCommand::Running("yoke ui link", "Sign a browser in to your server's workbench", &Link,
                        &RenderLink),
});

}  // namespace
}  // namespace yoke
