#include "yoke/cli/doctor/computer_host.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/capture/login.h"
#include "relay/fleet/adapter.h"
#include "relay/hooks/project_install.h"
#include "relay/hooks/readiness.h"
#include "yoke/api/capture/capture.pb.h"
#include "yoke/api/claims/claims.pb.h"
#include "yoke/api/doctor/doctor.pb.h"
#include "yoke/api/projects/projects.pb.h"
#include "yoke/api/sessions/sessions.pb.h"
#include "yoke/cli/relay/relay.h"
#include "yoke/client/capture/uplink.h"
#include "yoke/client/client.h"
#include "yoke/config/home.h"
#include "yoke/config/routing/routing.h"
#include "yoke/daemon/control.h"
#include "yoke/daemon/heartbeat/this_machine.h"
#include "yoke/hook/program_link.h"
#include "yoke/hook/uplink.h"
#include "yoke/skills/content.h"

namespace yoke {
namespace {

constexpr absl::Duration kPatience = absl::Seconds(5);

// Worked out by the first thread that asks.
template <typename T>
class Once {
 public:
  const absl::StatusOr<T>& Get(absl::FunctionRef<absl::StatusOr<T>()> compute) {
    std::call_once(flag_, [&] { value_ = compute(); });
    return value_;
  }

 private:
  std::once_flag flag_;
  absl::StatusOr<T> value_;
};

// In an agent's sandbox the store would only look read-only, and the relay stopped.
absl::Status Confinement() {
  const Environment environment = CurrentEnvironment();
  const Manifest* agent = CurrentAgentSession(environment).harness;
  const auto confinement = agent == nullptr ? nullptr : ReadinessOf(agent->id).confinement;
  return confinement == nullptr ? absl::OkStatus() : confinement(environment);
}

class ComputerHost : public doctor::Host {
 public:
  ComputerHost(absl::StatusOr<Config> config, const std::string& directory,
               std::optional<Freshness> probe)
      : config_(std::move(config)), probe_(probe) {
    if (!config_.ok()) return;
    if (config_->machine_id.empty()) {
      config_ = Refusal("not_onboarded", "Yoke is not set up on this computer.",
                        "Run `yoke onboard --yes`.");
      return;
    }
    setup_ = {.home = MachineHome(),
              .hooks_folder = HooksFolder(),
              .config_path = config_->path,
              .connection = config_->active,
              .policy = FromMessage(RoutingTableOf(config_->document))};
    if (config_->active == Connection::kLocal) setup_.store_folder = MachinePath("store");
    for (const auto& [name, connection] : config_->connections) {
      if (!connection.credential_path.empty())
        setup_.credential_paths.push_back(connection.credential_path);
    }
    if (const RegisteredCheckout* here = config_->CheckoutAt(directory))
      setup_.project_id = here->project_id;
  }

  absl::StatusOr<const doctor::Setup*> setup() override {
    ABSL_RETURN_IF_ERROR(config_.status());
    return &setup_;
  }

  absl::StatusOr<const std::vector<routing::SurfaceReading>*> Surfaces() override {
    const auto& surfaces =
        surfaces_.Get([&]() -> absl::StatusOr<std::vector<routing::SurfaceReading>> {
          ABSL_RETURN_IF_ERROR(config_.status());
          if (probe_) {
            ABSL_RETURN_IF_ERROR(Confinement());
            ABSL_RETURN_IF_ERROR(RefreshThisMachine(*config_, *probe_));
          }
          fleet::Machine machine;
          *machine.mutable_heartbeat() = LocalHeartbeat(*config_);
          return FromMessage(machine).surfaces;
        });
    ABSL_RETURN_IF_ERROR(surfaces.status());
    return &*surfaces;
  }

  absl::StatusOr<doctor::RelayState> Relay() override {
    ABSL_RETURN_IF_ERROR(Confinement());
    const api::RelayStatus status = GetRelayStatus();
    api::StatusReport report;
    AddRelayStatus(status, report);
    doctor::RelayState state{.running = status.running()};
    for (const api::StatusIssue& issue : report.issues()) {
      state.problems.push_back(Refusal(issue.code(), issue.message(), issue.recovery_hint()));
    }
    return state;
  }

  absl::StatusOr<doctor::StoreContact> ReachStore() override {
    return contact_.Get([&]() -> absl::StatusOr<doctor::StoreContact> {
      ABSL_RETURN_IF_ERROR(config_.status());
      ABSL_RETURN_IF_ERROR(Confinement());
      ABSL_ASSIGN_OR_RETURN(client_, Connect(*config_));
      const absl::Time before = absl::Now();
      const auto ping =
          client_->Call<api::StorePing>("doctor.ping", api::Empty(), {.timeout = kPatience});
      ABSL_RETURN_IF_ERROR(WithLocalHint(ping.status()));
      if (!ping->has_at()) return doctor::StoreContact();
      // The store read its clock at some moment of the call.
      const absl::Time theirs = FromTimestamp(ping->at());
      return doctor::StoreContact{theirs -
                                  std::clamp(theirs, before, std::max(before, absl::Now()))};
    });
  }

  absl::StatusOr<std::string> VerifyStore() override {
    ABSL_RETURN_IF_ERROR(Ask<api::Empty>("doctor.ping_archive", api::Empty()).status());
    ABSL_ASSIGN_OR_RETURN(const auto result, Ask<api::StoreVerification>(
                                                 "doctor.verify", api::Empty(), absl::Minutes(30)));
    return result.verified();
  }

  absl::StatusOr<std::string> ProjectPrefix() override {
    api::GetProjectRequest request;
    request.set_project(setup_.project_id);
    ABSL_ASSIGN_OR_RETURN(const auto project, Ask<api::Project>("projects.get", request));
    return project.prefix();
  }

  absl::StatusOr<std::vector<doctor::DeadClaim>> DeadClaims() override {
    std::vector<doctor::DeadClaim> dead;
    for (const bool seat : {true, false}) {
      api::ListClaimsRequest request;
      request.set_project(setup_.project_id);
      request.set_limit(1000);
      do {
        ABSL_ASSIGN_OR_RETURN(
            const auto page,
            Ask<api::ClaimPage>(seat ? "claims.steering.list" : "claims.work.list", request));
        for (const api::Claim& claim : page.claims()) {
          if (!claim.holder_dead()) continue;
          dead.push_back({seat ? "" : claim.target(), claim.liveness(),
                          FromTimestamp(claim.holder_active_at())});
        }
        request.set_cursor(page.next_cursor());
      } while (!request.cursor().empty());
    }
    return dead;
  }

  absl::StatusOr<std::optional<std::string>> SessionLiveness(std::string_view id) override {
    ABSL_RETURN_IF_ERROR(ReachStore().status());
    ABSL_RETURN_IF_ERROR(SendHookReports(*client_, config_->active));
    api::GetSessionRequest request;
    request.set_session(id);
    const auto session = Ask<api::Session>("sessions.get", request);
    if (absl::IsNotFound(session.status())) return std::nullopt;
    ABSL_RETURN_IF_ERROR(session.status());
    return session->liveness();
  }

  absl::StatusOr<capture::Inventory> CaptureInventory() override {
    ABSL_ASSIGN_OR_RETURN(Client* const client, CaptureClient());
    return ClientUplink(*client).TakeInventory();
  }

  absl::StatusOr<int64_t> SessionsWithoutTurns() override {
    ABSL_ASSIGN_OR_RETURN(Client* const client, CaptureClient());
    ABSL_ASSIGN_OR_RETURN(const auto totals,
                          client->Call<api::CaptureTotals>("capture.totals", api::Empty()));
    return totals.sessions_without_turns();
  }

  absl::Status StartRelay() override { return yoke::StartRelay().status(); }
  absl::Status LinkHookProgram() override { return yoke::LinkHookProgram(); }

  absl::Status InstallProject(const std::string& root) override {
    ABSL_ASSIGN_OR_RETURN(const WritePlan plan, PlanProjectInstall(root, YokeProjectContent()));
    ABSL_RETURN_IF_ERROR(ApplyWritePlan(plan));
    if (plan.left_alone.empty() || !plan.writes.empty()) return absl::OkStatus();
    const SetupFinding& cause = plan.left_alone.front();
    return Refusal(cause.code, cause.message, cause.recovery);
  }

 private:
  // SQLite copies a file's mode to its journals, so the whole folder has to be put right.
  absl::Status WithLocalHint(const absl::Status& status) const {
    if (setup_.store_folder.empty() || RefusalCode(status) != "store_read_only") return status;
    return Refusal("store_read_only", status.message(),
                   absl::StrCat("Run `chmod -R u+rwX ", ShellQuote(setup_.store_folder),
                                "`, and see that its disk is mounted for writing."));
  }

  template <typename Response>
  absl::StatusOr<Response> Ask(std::string_view function, const google::protobuf::Message& request,
                               absl::Duration timeout = absl::Seconds(30)) {
    ABSL_RETURN_IF_ERROR(ReachStore().status());
    absl::StatusOr<Response> response =
        client_->Call<Response>(function, request, {.timeout = timeout});
    ABSL_RETURN_IF_ERROR(WithLocalHint(response.status()));
    return response;
  }

  absl::StatusOr<Client*> CaptureClient() {
    ABSL_ASSIGN_OR_RETURN(const auto login, ReadCaptureLogin(setup_.home));
    if (!login || login->connection == setup_.connection) {
      ABSL_RETURN_IF_ERROR(ReachStore().status());
      return client_.get();
    }
    const auto& other = capture_client_.Get([&]() -> absl::StatusOr<std::unique_ptr<Client>> {
      ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Client> client, Connect(*config_, login->connection));
      ABSL_RETURN_IF_ERROR(
          client->Call<api::StorePing>("doctor.ping", api::Empty(), {.timeout = kPatience})
              .status());
      return client;
    });
    ABSL_RETURN_IF_ERROR(other.status());
    return other->get();
  }

  absl::StatusOr<Config> config_;
  std::optional<Freshness> probe_;
  doctor::Setup setup_;
  std::unique_ptr<Client> client_;  // Set once ReachStore() has succeeded.
  Once<doctor::StoreContact> contact_;
  Once<std::vector<routing::SurfaceReading>> surfaces_;
  Once<std::unique_ptr<Client>> capture_client_;
};

}  // namespace

std::unique_ptr<doctor::Host> NewComputerHost(absl::StatusOr<Config> config,
                                              const std::string& directory,
                                              std::optional<Freshness> probe) {
  return std::make_unique<ComputerHost>(std::move(config), directory, probe);
}

}  // namespace yoke
