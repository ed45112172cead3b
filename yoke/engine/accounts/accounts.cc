#include "yoke/engine/accounts/accounts.h"

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "yoke/api/accounts/accounts.pb.h"
#include "yoke/api/flag.pb.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE accounts (
    n SERIAL_KEY,
    account_id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    administrator INTEGER NOT NULL,
    created_at INTEGER NOT NULL);
  CREATE TABLE machine_grants (
    grantee_id TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    account_id TEXT NOT NULL,
    PRIMARY KEY (grantee_id, machine_id)))"}};

absl::StatusOr<api::AccountList> ListAccounts(Call& call, const api::Empty&) {
  api::AccountList list;
  ABSL_RETURN_IF_ERROR(
      call.db().ForEach("SELECT name, administrator, account_id FROM accounts ORDER BY name", {},
                        [&](const SqlRow& row) {
                          api::Account& account = *list.add_accounts();
                          account.set_name(row.Text(0));
                          account.set_administrator(row.Bool(1));
                          account.set_you(row.Text(2) == call.caller().account_id);
                          return absl::OkStatus();
                        }));
  return list;
}

const Registered<Domain> kDomain({
    .name = "accounts",
    .migrations = kMigrations,
    .functions = {{"accounts.list", {Access::kAccount, Effect::kReads}, &ListAccounts}},
});

std::string Canonical(std::string_view name) {
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(name));
}

absl::StatusOr<std::string> FirstText(Call& call, std::string_view sql, SqlArgs args = {}) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<SqlRow> row, call.db().QueryRow(sql, args));
  return row ? row->Text(0) : "";
}

}  // namespace

absl::StatusOr<std::string> CreateAccount(Call& call, std::string_view name, bool administrator) {
  std::string id = NewUuid();
  ABSL_ASSIGN_OR_RETURN(const int64_t created,
                        call.db().Change("INSERT INTO accounts (account_id, name, administrator, "
                                         "created_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                                         {id, Canonical(name), administrator, call.now()}));
  if (created == 1) return id;
  return Refusal("account_exists", absl::StrCat("There is already an account called ", name, "."),
                 "Choose another name. For a further computer, its owner runs: yoke invite",
                 absl::StatusCode::kAlreadyExists);
}

absl::StatusOr<std::string> OwnerAccount(Call& call) {
  return FirstText(call, "SELECT account_id FROM accounts ORDER BY n LIMIT 1");
}

absl::StatusOr<std::string> FindAccount(Call& call, std::string_view name) {
  ABSL_ASSIGN_OR_RETURN(
      std::string id,
      FirstText(call, "SELECT account_id FROM accounts WHERE name = ?", {Canonical(name)}));
  if (!id.empty()) return id;
  return Refusal("account_not_found", absl::StrCat("Nobody here is called \"", name, "\"."),
                 "See who is: yoke accounts list", absl::StatusCode::kNotFound);
}

absl::StatusOr<std::string> AccountName(Call& call, std::string_view account_id) {
  return FirstText(call, "SELECT name FROM accounts WHERE account_id = ?", {account_id});
}

absl::StatusOr<bool> MayUseMachine(Call& call, std::string_view owner_id,
                                   std::string_view machine_id) {
  if (owner_id == call.caller().account_id) return true;
  ABSL_ASSIGN_OR_RETURN(
      const int64_t grants,
      call.db().QueryInt("SELECT COUNT(*) FROM machine_grants WHERE grantee_id = ? "
                         "AND machine_id = ? AND account_id = ?",
                         {call.caller().account_id, machine_id, owner_id}));
  return grants > 0;
}

absl::StatusOr<std::vector<std::string>> GrantedMachines(Call& call) {
  std::vector<std::string> machines;
  ABSL_RETURN_IF_ERROR(
      call.db().ForEach("SELECT machine_id FROM machine_grants WHERE grantee_id = ?",
                        {call.caller().account_id}, [&](const SqlRow& row) {
                          machines.push_back(row.Text(0));
                          return absl::OkStatus();
                        }));
  return machines;
}

}  // namespace yoke
