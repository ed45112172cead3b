// yoke-server ui: the workbench on one's own computer, over its active connection.

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/http/origin.h"
#include "base/poll.h"
#include "base/refusal.h"
#include "base/sha256.h"
#include "relay/capture/login.h"
#include "yoke/api/json.h"
#include "yoke/api/projects/projects.pb.h"
#include "yoke/cli/doctor/run_doctor.h"
#include "yoke/cli/items/merges.h"
#include "yoke/cli/machines/route.h"
#include "yoke/cli/program.h"
#include "yoke/config/home.h"
#include "yoke/server/commands.h"
#include "yoke/ui/local_state.h"
#include "yoke/ui/site.h"

namespace yoke {
namespace {

using google::protobuf::Message;

// Where the command line adds something on this computer, the page runs the command itself.
constexpr std::pair<std::string_view, std::string_view> kCommands[] = {

    {"frontier.list", "yoke frontier list"},
    {"items.get", "yoke items get"},
    {"items.update", "yoke items update"},
    {"launches.create", "yoke session-control launch create"},
    {"launches.logs", "yoke session-control launch logs"},
    {"launches.retry", "yoke session-control launch retry"},
    {"messages.send", "yoke say"},
    {"steering.report.get", "yoke steering report get"}};

bool IsOfCapture(std::string_view function) {
  const std::string_view area = function.substr(0, function.find('.'));
  return area == "capture" || area == "recall" || area == "snapshots" || area == "inbox" ||
         area == "handoffs" || function == "ui.latest_sessions";
}

// Kept between requests, and replaced when the config changes a connection.
class Clients {
 public:
  absl::StatusOr<Client*> Get(const Config& config, const std::string& name) {
    const auto wanted = config.connections.find(name);
    const std::scoped_lock lock(mutex_);
    for (const auto& [connection, client] : clients_) {
      if (wanted != config.connections.end() && connection == wanted->second) return client.get();
    }
    ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Client> client, Connect(config, name));
    return clients_.emplace_back(wanted->second, std::move(client)).second.get();
  }

  void Interrupt() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [connection, client] : clients_) client->Interrupt();
  }

 private:
  std::mutex mutex_;
  std::vector<std::pair<Connection, std::unique_ptr<Client>>> clients_;
};

class LocalVisitor : public Visitor {
 public:
  LocalVisitor(Clients& clients, Config config) : clients_(clients), config_(std::move(config)) {}

  api::WorkbenchFacts Facts() const override {
    api::WorkbenchFacts facts;
    facts.set_local(true);
    facts.set_place(absl::StrCat(config_.machine_name, " · ", config_.active));
    return facts;
  }

  std::optional<Operation> Special(std::string_view name) override {
    if (name == "launches.preview") {
      return Operation::Of<api::PreviewRequest, fleet::Decision>(
          [this](api::PreviewRequest request) -> absl::StatusOr<fleet::Decision> {
            ABSL_RETURN_IF_ERROR(PrepareRoute(context_, *request.mutable_route()));
            return Call<fleet::Decision>("launches.preview", request);
          });
    }
    if (name == "doctor.run") {
      return Operation::Of<api::GetProjectRequest, doctor::Report>(
          [this](const api::GetProjectRequest& request) { return Examine(request); });
    }
    for (const auto& [operation, words] : kCommands) {
      if (operation != name) continue;
      for (const CliCommand* command : CommandsUnder(words)) {
        if (command->name != words || command->request == nullptr) continue;

        return Operation{command->request, command->response,
                         [this, command](const Message& in, Message& out) {
                           return command->run(context_, in, out);
                         }};
      }
    }
    return std::nullopt;
  }

  absl::Status Send(std::string_view function, const Message& request, Message& response,
                    const CallOptions& options) override {
    std::string connection = config_.active;
    if (IsOfCapture(function)) {
      ABSL_ASSIGN_OR_RETURN(const auto login, ReadCaptureLogin(MachineHome()));
      if (login) connection = login->connection;
    }
    ABSL_ASSIGN_OR_RETURN(Client* const client, clients_.Get(config_, connection));
    return client->Send(function, request, response, options);
  }

 private:
  // Only the quick checks: the doctor's options repair things and run a project's own programs.
  absl::StatusOr<doctor::Report> Examine(const api::GetProjectRequest& request) {
    std::string checkout;
    if (!request.project().empty()) {
      ABSL_ASSIGN_OR_RETURN(const auto project, Call<api::Project>("projects.get", request));
      ABSL_ASSIGN_OR_RETURN(checkout, ProjectCheckout(context_, project.id()));
    }
    return RunDoctor({}, checkout.empty() ? "/" : checkout);
  }

  Clients& clients_;
  const Config config_;
  Context context_{/*json=*/true, ""};
};

// Comparing digests takes a time that tells nothing of the secret.
bool IsSameSecret(std::string_view given, std::string_view secret) {
  return Sha256Hex(given) == Sha256Hex(secret);
}

class LocalSite : public Site {
 public:
  LocalSite(int port, const std::string& token)
      : Site(/*tls=*/false, absl::StrCat("yoke-", port)),
        token_(token),
        pass_{Sha256Hex("cookie " + token), Sha256Hex("key " + token)} {}

  void Interrupt() { clients_.Interrupt(); }

 private:
  bool IsOwnHost(std::string_view host) const override { return IsLoopback(std::string(host)); }

  absl::StatusOr<std::optional<BrowserPass>> Exchange(std::string_view token,
                                                      const HttpRequest&) override {
    return IsSameSecret(token, token_) ? std::optional(pass_) : std::nullopt;
  }

  absl::StatusOr<std::unique_ptr<Visitor>> Admit(const BrowserPass& pass,
                                                 const HttpRequest&) override {
    if (!IsSameSecret(pass.Whole(), pass_.Whole())) return std::unique_ptr<Visitor>();
    ABSL_ASSIGN_OR_RETURN(Config config, LoadConfig());
    return std::make_unique<LocalVisitor>(clients_, std::move(config));
  }

  const std::string token_;
  const BrowserPass pass_;
  Clients clients_;
};

absl::Status ServeLocally(const ParsedFlags& flags, Terminal& out) {
  const Event& stop = ShutdownRequested();
  const api::UiStatus last = ReadUiStatus();
  HttpServer::Options listen{.host = flags.Get("host", last.host()), .port = last.port()};
  if (flags.Has("port") && !absl::SimpleAtoi(flags.Get("port"), &listen.port)) listen.port = 0;
  ABSL_RETURN_IF_ERROR(CheckUiAddress(listen.host, listen.port));
  ABSL_RETURN_IF_ERROR(SetUpMachine().status());
  const absl::StatusOr<Fd> lock = LockFile(MachinePath("ui.lock"), /*wait=*/false);
  if (absl::IsUnavailable(lock.status())) return out.Line("It is running already.").status();
  ABSL_RETURN_IF_ERROR(lock.status());
  ABSL_ASSIGN_OR_RETURN(const std::string token, UiToken());
  LocalSite site(listen.port, token);
  ABSL_ASSIGN_OR_RETURN(
      const std::unique_ptr<HttpServer> server,
      HttpServer::Start(listen, [&](const HttpRequest& request) { return site.Handle(request); }));
  ABSL_RETURN_IF_ERROR(RecordUiStart(listen.host, listen.port));
  out.Line(kUiReady).Flush();
  stop.Wait(absl::InfiniteDuration());
  site.Interrupt();
  return absl::OkStatus();
}

// `yoke ui up` reads the first line of the output.
absl::Status Ui(const ParsedFlags& flags, Terminal& out) {
  absl::Status status = ServeLocally(flags, out);
  if (!status.ok() && flags.Has("json")) out.Raw(FailureJson(status) + "\n").Flush();
  return status;
}

const Registered<ServerCommand> kUi({"ui",
                                     "Serve this computer's workbench, as `yoke ui up` does",
                                     {{"host", "A loopback address (default: the last)", "HOST"},
                                      {"port", "The port (default: the last)", "N"},
                                      {"json", "Also print a refusal as JSON"}},
                                     &Ui});

}  // namespace
}  // namespace yoke
