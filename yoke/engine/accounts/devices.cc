#include "yoke/engine/accounts/devices.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/flag.pb.h"
#include "yoke/engine/accounts/accounts.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

constexpr absl::Duration kDefaultValidity = absl::Hours(24);
constexpr absl::Duration kLongestValidity = absl::Hours(24 * 7);

// An invitation with first_only works only while its account has never had a device. That is all an
// administrator can issue for someone else, so they can never enter an account that is in use.
constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE devices (
    machine_id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    name TEXT NOT NULL,
    token_sha256 TEXT NOT NULL UNIQUE,
    joined_at INTEGER NOT NULL,
    revoked_at INTEGER);
  CREATE INDEX devices_by_account ON devices (account_id);
  CREATE TABLE invitations (
    secret_sha256 TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    issuer_machine_id TEXT NOT NULL,
    first_only INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    redeemed_by TEXT))"}};

absl::StatusOr<Caller> CallerWhere(Call& call, std::string_view sql, std::string_view value) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<SqlRow> row, call.db().QueryRow(sql, {value}));
  if (!row) return Caller();
  return Caller{
      .account_id = row->Text(0), .machine_id = row->Text(1), .administrator = row->Bool(2)};
}

constexpr std::string_view kLiveDevice =
    "SELECT d.account_id, d.machine_id, a.administrator FROM devices d JOIN accounts a "
    "ON a.account_id = d.account_id WHERE d.revoked_at IS NULL AND ";

absl::StatusOr<bool> EverHadADevice(Call& call, std::string_view account_id) {
  ABSL_ASSIGN_OR_RETURN(
      const int64_t count,
      call.db().QueryInt("SELECT COUNT(*) FROM devices WHERE account_id = ?", {account_id}));
  return count > 0;
}

absl::StatusOr<api::Invitation> Issue(Call& call, std::string_view account_id, bool first_only,
                                      absl::Duration validity) {
  api::Invitation invitation;
  invitation.set_secret(RandomHex(16));
  ABSL_ASSIGN_OR_RETURN(*invitation.mutable_account(), AccountName(call, account_id));
  *invitation.mutable_expires_at() = ToTimestamp(call.now() + validity);
  ABSL_RETURN_IF_ERROR(
      call.db().Exec("INSERT INTO invitations VALUES (?, ?, ?, ?, ?, NULL)",
                     {Sha256Hex(invitation.secret()), account_id, call.caller().machine_id,
                      first_only, call.now() + validity}));
  return invitation;
}

absl::StatusOr<std::string> FindOrCreateAccount(Call& call, std::string_view person) {
  absl::StatusOr<std::string> found = FindAccount(call, person);
  if (!absl::IsNotFound(found.status())) return found;
  person = absl::StripAsciiWhitespace(person);
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("._-@", c);
  };
  // "team" addresses everyone in a handoff.
  if (person.empty() || person.size() > 64 || !std::ranges::all_of(person, allowed) ||
      absl::EqualsIgnoreCase(person, "team")) {
    return Refusal("account_name_invalid",
                   absl::StrCat("\"", person, "\" cannot be an account's name."),
                   "Use up to 64 letters, digits, dots and dashes: --person sam",
                   absl::StatusCode::kInvalidArgument);
  }
  ABSL_ASSIGN_OR_RETURN(const std::string owner, OwnerAccount(call));
  return CreateAccount(call, person, owner.empty());
}

absl::StatusOr<api::Invitation> Invite(Call& call, const api::InviteRequest& request) {
  const absl::Duration validity =
      request.has_valid_for() ? FromDurationMessage(request.valid_for()) : kDefaultValidity;
  if (validity <= absl::ZeroDuration() || validity > kLongestValidity) {
    return Refusal("validity_invalid", "An invitation works for at most 7 days.",
                   "Pass --valid-for 7d.", absl::StatusCode::kInvalidArgument);
  }
  if (request.person().empty()) return Issue(call, call.caller().account_id, false, validity);
  if (!call.caller().administrator) {
    return Refusal("permission_denied", "Only an administrator may invite a new person.",
                   "Ask the person who set up the server.", absl::StatusCode::kPermissionDenied);
  }
  ABSL_ASSIGN_OR_RETURN(const std::string account, FindOrCreateAccount(call, request.person()));
  ABSL_ASSIGN_OR_RETURN(const bool in_use, EverHadADevice(call, account));
  if (!in_use) return Issue(call, account, true, validity);
  return Refusal("account_exists", absl::StrCat(request.person(), " has joined already."),
                 "They add a computer of their own with: yoke invite",
                 absl::StatusCode::kAlreadyExists);
}

absl::StatusOr<api::DeviceList> DevicesOf(Call& call, std::string_view account_id) {
  api::DeviceList list;
  ABSL_ASSIGN_OR_RETURN(const std::string account, AccountName(call, account_id));
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      "SELECT d.name, d.machine_id, d.joined_at, d.revoked_at, a.name FROM devices d "
      "LEFT JOIN machine_grants g ON g.machine_id = d.machine_id AND g.account_id = d.account_id "
      "LEFT JOIN accounts a ON a.account_id = g.grantee_id WHERE d.account_id = ? ORDER BY 1, 2, 5",
      {account_id}, [&](const SqlRow& row) {
        if (list.devices().empty() || list.devices().rbegin()->machine_id() != row.Text(1)) {
          api::Device& device = *list.add_devices();
          device.set_name(row.Text(0));
          device.set_machine_id(row.Text(1));
          device.set_account(account);
          *device.mutable_joined_at() = ToTimestamp(row.Time(2));
          if (!row.IsNull(3)) *device.mutable_revoked_at() = ToTimestamp(row.Time(3));
        }
        if (!row.IsNull(4)) list.mutable_devices()->rbegin()->add_granted_to(row.Text(4));
        return absl::OkStatus();
      }));
  return list;
}

absl::StatusOr<api::DeviceList> ListDevices(Call& call, const api::Empty&) {
  return DevicesOf(call, call.caller().account_id);
}

absl::StatusOr<api::Account> Redeem(Call& call, const api::RedeemRequest& request) {
  const auto refuse = [](std::string_view why) {
    return Refusal("invitation_invalid", absl::StrCat("This invitation ", why, "."),
                   "Ask for a new one: yoke invite", absl::StatusCode::kPermissionDenied);
  };
  const std::string secret = Sha256Hex(request.secret());
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> row,
      call.db().QueryRow(
          "SELECT i.account_id, first_only, expires_at, redeemed_by, name, administrator "
          "FROM invitations i JOIN accounts a ON a.account_id = i.account_id "
          "WHERE secret_sha256 = ?",
          {secret}));
  if (!row) return refuse("is not known here");
  api::Account account;
  account.set_name(row->Text(4));
  account.set_administrator(row->Bool(5));
  account.set_you(true);
  if (row->Text(3) == request.token_sha256()) return account;  // Asked again after a lost reply.
  ABSL_ASSIGN_OR_RETURN(const bool in_use, EverHadADevice(call, row->Text(0)));
  if (!row->IsNull(3) || (row->Bool(1) && in_use)) return refuse("has been used");
  if (row->Time(2) <= call.now()) return refuse("has expired");
  if (request.machine_id().size() > 64 || request.token_sha256().size() != 64) {
    return refuse("came with a malformed id or token");
  }
  ABSL_ASSIGN_OR_RETURN(
      const int64_t joined,
      call.db().Change(
          "INSERT INTO devices VALUES (?1, ?2, ?3, ?4, ?5, NULL) ON CONFLICT (machine_id) "
          "DO UPDATE SET name = ?3, token_sha256 = ?4, joined_at = ?5, revoked_at = NULL "
          "WHERE devices.account_id = ?2",
          {request.machine_id(), row->Text(0), Ellipsize(OneLine(request.machine_name()), 64),
           request.token_sha256(), call.now()}));
  if (joined == 0) {
    return Refusal("machine_taken", "This computer has joined this server as another account.",
                   "Use another login on it, or another folder in YOKE_MACHINE_HOME.",
                   absl::StatusCode::kAlreadyExists);
  }
  ABSL_RETURN_IF_ERROR(
      call.db().Exec("UPDATE invitations SET redeemed_by = ? WHERE secret_sha256 = ?",
                     {request.token_sha256(), secret}));
  return account;
}

absl::StatusOr<api::Device> Revoke(Call& call, const api::RevokeDeviceRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const api::DeviceList mine, DevicesOf(call, call.caller().account_id));
  std::vector<api::Device> named, by_id;
  for (const api::Device& device : mine.devices()) {
    if (device.has_revoked_at()) continue;
    if (absl::EqualsIgnoreCase(device.name(), request.device())) named.push_back(device);
    if (absl::StartsWithIgnoreCase(device.machine_id(), request.device())) by_id.push_back(device);
  }
  // A short name such as "b" may also start another device's id.
  if (named.empty() && request.device().size() >= 4) named = by_id;
  if (named.size() != 1) {
    return Refusal(named.empty() ? "device_not_found" : "device_ambiguous",
                   absl::StrCat("You have ", named.empty() ? "no" : "more than one",
                                " signed-in device \"", request.device(), "\"."),
                   "Use an id from: yoke devices list", absl::StatusCode::kNotFound);
  }
  api::Device& device = named[0];
  ABSL_RETURN_IF_ERROR(call.db().Exec("UPDATE devices SET revoked_at = ? WHERE machine_id = ?",
                                      {call.now(), device.machine_id()}));
  // Whoever has the lost computer may have issued some.
  ABSL_RETURN_IF_ERROR(
      call.db().Exec("DELETE FROM invitations WHERE issuer_machine_id = ?", {device.machine_id()}));
  ABSL_RETURN_IF_ERROR(
      call.db().Exec("DELETE FROM machine_grants WHERE machine_id = ?", {device.machine_id()}));
  device.clear_granted_to();
  *device.mutable_revoked_at() = ToTimestamp(call.now());
  return device;
}

// A grant is made on the machine itself: the caller cannot name another.
absl::StatusOr<api::DeviceList> ChangeGrant(Call& call, std::string_view sql,
                                            std::string_view person) {
  ABSL_ASSIGN_OR_RETURN(const std::string grantee, FindAccount(call, person));
  ABSL_RETURN_IF_ERROR(
      call.db().Exec(sql, {grantee, call.caller().machine_id, call.caller().account_id}));
  return DevicesOf(call, call.caller().account_id);
}

absl::StatusOr<api::DeviceList> Grant(Call& call, const api::GrantRequest& request) {
  return ChangeGrant(call, "INSERT INTO machine_grants VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                     request.person());
}

absl::StatusOr<api::DeviceList> Ungrant(Call& call, const api::GrantRequest& request) {
  return ChangeGrant(
      call, "DELETE FROM machine_grants WHERE grantee_id = ? AND machine_id = ? AND account_id = ?",
      request.person());
}

absl::Status DropOldInvitations(Call& call) {
  return call.db().Exec("DELETE FROM invitations WHERE expires_at < ?",
                        {call.now() - kLongestValidity});
}

// Idempotent, so that an invitation's secret is not kept among the stored answers.
constexpr int kSecret = FunctionRules::kIdempotent;

const Registered<Domain> kDomain({
    .name = "devices",
    .migrations = kMigrations,
    .functions =
        {
            {"invitations.create", {Access::kAccount, Effect::kWrites, kSecret}, &Invite},
            {"invitations.redeem", {Access::kAnyone, Effect::kWrites, kSecret}, &Redeem},
            {"devices.list", {Access::kAccount, Effect::kReads}, &ListDevices},
            {"devices.revoke", {Access::kAccount, Effect::kWrites}, &Revoke},
            {"devices.grant", {Access::kAccount, Effect::kWrites}, &Grant},
            {"devices.ungrant", {Access::kAccount, Effect::kWrites}, &Ungrant},
        },
    .sweeps = {{absl::Hours(24), Effect::kWrites, &DropOldInvitations}},
});

}  // namespace

absl::StatusOr<Caller> Authenticate(Call& call, std::string_view token) {
  return CallerWhere(call, absl::StrCat(kLiveDevice, "d.token_sha256 = ?"), Sha256Hex(token));
}

absl::StatusOr<Caller> DeviceCaller(Call& call, std::string_view machine_id) {
  return CallerWhere(call, absl::StrCat(kLiveDevice, "d.machine_id = ?"), machine_id);
}

absl::StatusOr<api::Invitation> InviteAsOperator(Call& call, std::string_view person) {
  ABSL_ASSIGN_OR_RETURN(const std::string account, FindOrCreateAccount(call, person));
  return Issue(call, account, false, kDefaultValidity);
}

}  // namespace yoke
