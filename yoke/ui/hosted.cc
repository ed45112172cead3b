#include "yoke/ui/hosted.h"

#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "yoke/api/launches/launches.pb.h"
#include "yoke/engine/ui/browsers.h"

namespace yoke {
namespace {

using google::protobuf::DynamicCastMessage;
using google::protobuf::Message;

constexpr size_t kMaxLogBytes = 4 << 20;

// Puts the device's routing table where its command line would.
void AddRouting(const fleet::RoutingTable& routing, Message& request) {
  if (auto* preview = DynamicCastMessage<api::PreviewRequest>(&request)) {
    *preview->mutable_route()->mutable_routing() = routing;
  } else if (auto* create = DynamicCastMessage<api::CreateLaunchRequest>(&request)) {
    *create->mutable_route()->mutable_routing() = routing;
  } else if (auto* retry = DynamicCastMessage<api::RetryLaunchRequest>(&request)) {
    *retry->mutable_routing() = routing;
  }
}

// Logs stay on the machines that ran the worker, so their relays are asked.
absl::StatusOr<api::LaunchLogs> AskForLogs(Client& client, const api::LaunchLogsRequest& request) {
  api::GetLaunchRequest lookup;
  lookup.set_launch(request.launch());
  ABSL_ASSIGN_OR_RETURN(const auto launch, client.Call<api::Launch>("launches.get", lookup));
  api::LaunchLogs logs;
  for (const api::LaunchRun& run : launch.runs()) {
    api::AskLogRequest ask;
    ask.set_launch(launch.id());
    ask.mutable_query()->set_run_id(run.id());
    for (bool more = !run.progress().directory().empty();
         more && logs.text().size() < kMaxLogBytes;) {
      ABSL_ASSIGN_OR_RETURN(const auto ticket,
                            client.Call<api::LogTicket>("launches.logs.ask", ask));
      ABSL_ASSIGN_OR_RETURN(const auto report,
                            client.Call<launcher::Report>("launches.logs.collect", ticket));
      if (!report.has_log()) {
        return Refusal("relay_absent", absl::StrCat(run.machine_name(), " did not send the log."),
                       "Run `yoke relay start` there.");
      }
      const std::string& data = report.log().data();
      logs.mutable_text()->append(data);
      ask.mutable_query()->set_offset(ask.query().offset() + std::ssize(data));
      more = !data.empty() && ask.query().offset() < report.log().size();
    }
  }
  return logs;
}

class HostedVisitor : public Visitor {
 public:
  HostedVisitor(Universe& universe, Browser browser, const HttpRequest& request)
      : universe_(universe), browser_(std::move(browser)), request_(request) {}

  api::WorkbenchFacts Facts() const override {
    api::WorkbenchFacts facts;
    facts.set_place(request_.Header("Host"));
    return facts;
  }

  std::optional<Operation> Special(std::string_view name) override {
    if (name != "launches.logs") return std::nullopt;
    return Operation::Of<api::LaunchLogsRequest, api::LaunchLogs>(
        [this](const api::LaunchLogsRequest& request) { return AskForLogs(*this, request); });
  }

  absl::Status Send(std::string_view function, const Message& request, Message& response,
                    const CallOptions&) override {
    const std::unique_ptr<Message> routed(request.New());
    routed->CopyFrom(request);
    AddRouting(browser_.routing, *routed);
    return universe_.Dispatch(browser_.caller, function, *routed, response, "",
                              [this] { return !request_.ClientHasLeft(); });
  }

 private:
  Universe& universe_;
  const Browser browser_;
  const HttpRequest& request_;
};

class HostedSite : public Site {
 public:
  HostedSite(Universe& universe, std::string host, RateCheck check_rate)
      : Site(/*tls=*/true, "__Host-yoke"),
        universe_(universe),
        host_(std::move(host)),
        check_rate_(std::move(check_rate)) {}

 private:
  bool IsOwnHost(std::string_view host) const override { return host == host_; }

  absl::StatusOr<std::optional<BrowserPass>> Exchange(std::string_view token,
                                                      const HttpRequest& request) override {
    ABSL_RETURN_IF_ERROR(check_rate_(request, {}));
    const BrowserPass pass{RandomHex(32), RandomHex(32)};
    bool redeemed = false;
    ABSL_RETURN_IF_ERROR(universe_.Transact({}, Effect::kWrites, [&](Call& call) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(redeemed, RedeemSignInLink(call, token, pass.Whole()));
      return absl::OkStatus();
    }));
    return redeemed ? std::optional(pass) : std::nullopt;
  }

  absl::StatusOr<std::unique_ptr<Visitor>> Admit(const BrowserPass& pass,
                                                 const HttpRequest& request) override {
    Browser browser;
    ABSL_RETURN_IF_ERROR(universe_.Transact({}, Effect::kReads, [&](Call& call) -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(browser, FindBrowser(call, pass.Whole()));
      return absl::OkStatus();
    }));
    ABSL_RETURN_IF_ERROR(check_rate_(request, browser.caller));
    if (browser.caller.account_id.empty()) return std::unique_ptr<Visitor>();
    return std::make_unique<HostedVisitor>(universe_, std::move(browser), request);
  }

  Universe& universe_;
  const std::string host_;
  const RateCheck check_rate_;
};

}  // namespace

std::unique_ptr<Site> NewHostedSite(Universe& universe, std::string host, RateCheck check_rate) {
  return std::make_unique<HostedSite>(universe, std::move(host), std::move(check_rate));
}

}  // namespace yoke
