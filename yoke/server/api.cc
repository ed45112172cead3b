#include "yoke/server/api.h"

#include <fcntl.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/clock.h"
#include "base/http/origin.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/terminal.h"
#include "base/text.h"
#include "base/version.h"
#include "yoke/api/wire.h"
#include "yoke/backup/backup.h"
#include "yoke/engine/accounts/devices.h"
#include "yoke/server/function_call.h"
#include "yoke/ui/hosted.h"

namespace yoke {
namespace {

constexpr int kStrangerCallsPerSecond = 50;  // For each address, without a valid token.
constexpr size_t kMaxStrangerBytes = 64 << 10;
constexpr uint64_t kMaxImportBytes = uint64_t{1} << 40;

absl::Status CheckProtocol(const HttpRequest& request) {
  int theirs = 0;
  if (!absl::SimpleAtoi(request.Header(kProtocolHeader), &theirs) || theirs == kProtocolVersion) {
    return absl::OkStatus();
  }
  const bool older = theirs < kProtocolVersion;
  return Refusal(older ? "client_too_old" : "server_too_old",
                 absl::StrCat("This computer speaks protocol ", theirs, "; the server, version ",
                              kVersion, ", speaks ", kProtocolVersion, "."),
                 older ? "Upgrade Yoke on this computer." : "Upgrade yoke-server.");
}

}  // namespace

Api::Api(Universe& universe, Options options)
    : universe_(universe),
      options_(std::move(options)),
      devices_(options_.calls_per_second),
      strangers_(kStrangerCallsPerSecond),
      workbench_(NewHostedSite(universe, options_.host, std::bind_front(&Api::CheckRate, this))) {}

HttpResponse Api::Handle(const HttpRequest& request) {
  absl::StatusOr<HttpResponse> response = Route(request);
  return response.ok() ? *std::move(response) : EncodeRefusal(FormOf(request), response.status());
}

absl::StatusOr<Caller> Api::Identify(const HttpRequest& request) {
  const std::string header = request.Header("Authorization");
  std::string_view token = header;
  Caller caller;
  if (!absl::ConsumePrefix(&token, "Bearer ")) return caller;
  ABSL_RETURN_IF_ERROR(universe_.Transact({}, Effect::kReads, [&](Call& call) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(caller, Authenticate(call, token));
    return absl::OkStatus();
  }));
  return caller;
}

absl::Status Api::CheckRate(const HttpRequest& request, const Caller& caller) {
  if (!(caller.account_id.empty() ? strangers_.Allow(request.remote_address(), absl::Now())
                                  : devices_.Allow(caller.machine_id, absl::Now()))) {
    return Refusal("rate_limited", "Too many requests.", "Wait a few seconds, and try again.",
                   absl::StatusCode::kUnavailable);
  }
  return absl::OkStatus();
}

absl::StatusOr<HttpResponse> Api::Route(const HttpRequest& request) {
  if (Site::Serves(request.path())) return workbench_->Handle(request);
  ABSL_RETURN_IF_ERROR(CheckProtocol(request));
  ABSL_ASSIGN_OR_RETURN(const Caller caller, Identify(request));
  ABSL_RETURN_IF_ERROR(CheckRate(request, caller));
  const std::string& path = request.path();
  if (request.method() == "POST") {
    if (path == kCallPath || path == kBulkPath) return CallFunction(request, caller);
    if (path == kExportPath || path == kImportPath) return Transfer(request, caller);
  } else if (path == "/healthz") {
    if (!universe_
             .Transact({}, Effect::kReads, [](Call& call) { return call.db().Exec("SELECT 1"); })
             .ok()) {
      return HttpResponse{.status = 503, .body = "the store does not answer\n"};
    }
    return HttpResponse{.body = "ok\n"};
  } else if (path == "/metrics") {
    if (!caller.administrator && !IsLoopback(request.remote_address())) {
      return Refusal("permission_denied", "Metrics are for loopback and administrators.",
                     "Send an administrator's device token.", absl::StatusCode::kPermissionDenied);
    }
    return HttpResponse{.content_type = "text/plain; version=0.0.4",
                        .body = metrics_.Render(options_.connections())};
  } else if (path.starts_with("/join/")) {
    return HttpResponse{
        .body = "This is an invitation to Yoke. In a terminal, run: yield login THIS-ADDRESS\n"};
  }
  return Refusal("route_not_found", "There is nothing at this address.",
                 absl::StrCat("Functions are at POST ", kCallPath, "."),
                 absl::StatusCode::kNotFound);
}

absl::StatusOr<HttpResponse> Api::CallFunction(const HttpRequest& request, Caller caller) {
  const CallForm form = FormOf(request);
  const bool stranger = caller.account_id.empty();
  const bool bulk = request.path() == kBulkPath;
  FunctionCall call;
  {
    const absl::StatusOr<std::string> body = request.ReadBody(stranger ? kMaxStrangerBytes
                                                              : bulk   ? kMaxBulkRequestBytes
                                                                       : kMaxRequestBytes);
    if (!body.ok()) return stranger ? NotSignedIn() : body.status();
    ABSL_ASSIGN_OR_RETURN(call, DecodeCall(form, *body));
  }
  if (bulk && !call.function->rules.Has(FunctionRules::kBulk)) {
    return Refusal("route_not_found", "This function carries no bulk data.",
                   absl::StrCat("Call it at ", kCallPath, "."), absl::StatusCode::kNotFound);
  }
  caller.session_id = call.session_id;
  // A job must not be handed to a relay that has gone, or was revoked, while it waited.
  const auto still_wanted = [&] {
    return !call.no_wait && !request.ClientHasLeft() &&
           Identify(request).value_or(Caller()).account_id == caller.account_id;
  };
  const std::unique_ptr<google::protobuf::Message> result(call.function->response->New());
  const absl::Time start = absl::Now();
  const absl::Status status = universe_.Dispatch(caller, call.function->id, *call.request, *result,
                                                 call.request_id, still_wanted);
  metrics_.Record(call.function->id, status, absl::Now() - start);
  if (status.ok()) return EncodeResult(form, *result);
  if (absl::IsInternal(status)) {
    Terminal(STDERR_FILENO)
        .Line(absl::StrCat(FormatUtc(start), " ", call.function->id, ": ",
                           OneLine(status.message())));
  }
  HttpResponse refusal = EncodeRefusal(form, status);
  if (form == CallForm::kBinary) refusal.status = 200;
  return refusal;
}

absl::StatusOr<HttpResponse> Api::Transfer(const HttpRequest& request, const Caller& caller) {
  if (caller.account_id.empty()) return NotSignedIn();
  const std::unique_lock turn(transfer_mutex_, std::try_to_lock);
  if (!turn) {
    return Refusal("transfer_running", "The server is busy with another export or import.",
                   "Try again when it has finished.", absl::StatusCode::kUnavailable);
  }
  ABSL_RETURN_IF_ERROR(MakeDirectories(options_.scratch_directory));
  const std::string path = JoinPath(options_.scratch_directory, RandomHex(8));
  const absl::Cleanup remove = [&] { unlink(path.c_str()); };
  if (request.path() == kExportPath) {
    ABSL_RETURN_IF_ERROR(request.ReadBody(0).status());
    ABSL_RETURN_IF_ERROR(ExportUniverse(universe_, path, caller.account_id));
    ABSL_ASSIGN_OR_RETURN(Fd file, OpenFile(path, O_RDONLY));
    return HttpResponse{.content_type = kBinaryType, .file = std::make_shared<Fd>(std::move(file))};
  }
  ABSL_RETURN_IF_ERROR(CheckSoleAccount(universe_));
  ABSL_ASSIGN_OR_RETURN(const Fd file, OpenFile(path, O_WRONLY | O_CREAT | O_EXCL));
  ABSL_RETURN_IF_ERROR(request.StreamBody(
      kMaxImportBytes, [&](std::string_view bytes) { return WriteAll(file.get(), path, bytes); }));
  ABSL_RETURN_IF_ERROR(CheckSoleAccount(universe_));
  ABSL_RETURN_IF_ERROR(ImportUniverse(universe_, path, request.Parameter("replace") == "1"));
  return HttpResponse{.content_type = kBinaryType};
}

}  // namespace yoke
