#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/sha256.h"
#include "base/timestamp.h"
#include "yoke/api/recall/recall.pb.h"
#include "yoke/api/ui/ui.pb.h"
#include "yoke/engine/accounts/devices.h"
#include "yoke/engine/domain.h"
#include "yoke/engine/recall/session_reader.h"
#include "yoke/engine/ui/browsers.h"

namespace yoke {
namespace {

constexpr absl::Duration kLinkLifetime = absl::Minutes(10);
constexpr int kSessionsInPage = 50;

// A row is a link until it is redeemed, and then a browser.
constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE browsers (
    secret_sha256 TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    device_token_sha256 TEXT NOT NULL,
    redeemed INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    routing BLOB NOT NULL))"}};

absl::StatusOr<api::SignInLink> CreateSignInLink(Call& call,
                                                 const api::SignInLinkRequest& request) {
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> device,
      call.db().QueryRow("SELECT token_sha256 FROM devices WHERE machine_id = ? AND account_id = ?",
                         {call.caller().machine_id, call.caller().account_id}));
  if (!device) {
    return Refusal("no_server", "This computer has not joined a server.", "Run: yoke ui up");
  }
  api::SignInLink link;
  link.set_secret(RandomHex(32));
  *link.mutable_expires_at() = ToTimestamp(call.now() + kLinkLifetime);
  ABSL_RETURN_IF_ERROR(call.db().Exec(
      "INSERT INTO browsers VALUES (?, ?, ?, ?, 0, ?, ?)",
      {Sha256Hex(link.secret()), call.caller().account_id, call.caller().machine_id,
       device->Text(0), call.now() + kLinkLifetime, Blob{request.routing().SerializeAsString()}}));
  return link;
}

absl::Status DropExpired(Call& call) {
  return call.db().Exec("DELETE FROM browsers WHERE expires_at < ?", {call.now()});
}

absl::StatusOr<api::SearchResult> LatestSessions(Call& call,
                                                 const api::LatestSessionsRequest& request) {
  SessionReader reader(call);
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<const CapturedSession*> latest,
      reader.Select("parent_id = '' AND turn_count > 0 ORDER BY active_ms DESC LIMIT ? OFFSET ?",
                    {kSessionsInPage, std::max(0, request.offset())}));
  api::SearchResult result;
  for (const CapturedSession* captured : latest) {
    ABSL_ASSIGN_OR_RETURN(*result.add_sessions(), reader.Describe(captured->session));
  }
  return result;
}

absl::StatusOr<api::AnyChange> AwaitChange(Call& call, const api::AwaitChangeRequest& request) {
  call.WaitFor(std::string(kAnyChange), FromDurationMessage(request.patience()));
  api::AnyChange change;
  change.set_waited(true);
  return change;
}

// No row records that something changed. What tells is being run again with the first answer.
Function AwaitChangeOnce() {
  Function function("ui.await_change", {Access::kAccount, Effect::kReads}, &AwaitChange);
  function.handler = [wait = function.handler](Call& call, const Function::Message& request,
                                               Function::Message& response) {
    auto& change = static_cast<api::AnyChange&>(response);
    change.set_changed(change.waited());
    return change.changed() ? absl::OkStatus() : wait(call, request, response);
  };
  return function;
}

// Idempotent, so that a link's secret is not kept among the stored answers.
constexpr int kSecret = FunctionRules::kIdempotent | FunctionRules::kQuiet;

const Registered<Domain> kDomain({
    .name = "ui",
    .migrations = kMigrations,
    .functions =
        {
            {"ui.sign_in_link", {Access::kAccount, Effect::kWrites, kSecret}, &CreateSignInLink},
            {"ui.latest_sessions", {Access::kAccount, Effect::kReads}, &LatestSessions},
            AwaitChangeOnce(),
        },
    .sweeps = {{absl::Hours(24), Effect::kWrites, &DropExpired}},
    .derived_tables = {"browsers"},
});

}  // namespace

absl::StatusOr<bool> RedeemSignInLink(Call& call, std::string_view secret,
                                      std::string_view credential) {
  ABSL_ASSIGN_OR_RETURN(
      const int64_t redeemed,
      call.db().Change(
          "UPDATE browsers SET secret_sha256 = ?, redeemed = 1, expires_at = ? "
          "WHERE secret_sha256 = ? AND redeemed = 0 AND expires_at > ?",
          {Sha256Hex(credential), call.now() + kBrowserLifetime, Sha256Hex(secret), call.now()}));
  return redeemed > 0;
}

absl::StatusOr<Browser> FindBrowser(Call& call, std::string_view credential) {
  // By the device's token, so that joining again after a revocation revives no browser.
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> row,
      call.db().QueryRow("SELECT b.machine_id, b.routing FROM browsers b JOIN devices d "
                         "ON d.token_sha256 = b.device_token_sha256 "
                         "WHERE b.secret_sha256 = ? AND b.redeemed = 1 AND b.expires_at > ?",
                         {Sha256Hex(credential), call.now()}));
  Browser browser;
  if (row && browser.routing.ParseFromString(row->Text(1))) {
    ABSL_ASSIGN_OR_RETURN(browser.caller, DeviceCaller(call, row->Text(0)));
  }
  return browser;
}

}  // namespace yoke
