// This computer's settings: config.json, which its user owns, and the two files beside it that Yoke
// owns, machine_id and checkouts.json. Keeping those apart lets config.json be copied between
// computers, and means that onboarding never rewrites it.

#ifndef YOKE_CONFIG_CONFIG_H_
#define YOKE_CONFIG_CONFIG_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/json.h"
#include "yoke/config/home.h"  // IWYU pragma: export
#include "yoke/config/keys.h"  // IWYU pragma: export

namespace yoke {

// How this computer reaches a universe.
struct Connection {
  static constexpr std::string_view kLocal = "local";
  static constexpr std::string_view kPostgres = "local-postgres";
  static constexpr std::string_view kHttps = "https";

  bool operator==(const Connection&) const = default;

  std::string name;
  std::string transport;    // One of the above.
  std::string api_url;      // https only.
  std::string fingerprint;  // https only: pins the server's key. Empty: a certificate authority.
  std::string credential_path;  // The file with the DSN or the device's token.
};

// A folder that is tied to a project on one connection.
struct RegisteredCheckout {
  std::string checkout;  // Canonical; the main working tree.
  std::string project_id;
  std::string connection;
};

struct Config {
  // A registered key's value, which has been validated. Null if absent.
  const Json& Key(std::string_view name) const { return Member(document, name); }
  int64_t Get(const Setting& setting) const;

  // The registration, on the active connection, of the repository that holds `directory`, also from
  // one of its linked worktrees. Null if there is none.
  const RegisteredCheckout* CheckoutAt(const std::string& directory) const;

  std::string path;
  Json document = Json::object();
  std::string machine_id;    // Empty until SetUpMachine().
  std::string machine_name;  // "machine_name", else the host's.
  std::string active;        // $YOKE_ENV, else "active_env", else "local".
  std::map<std::string, Connection, std::less<>> connections;  // Always has "local" and `active`.
  std::vector<RegisteredCheckout> checkouts;
};

// $YOKE_MACHINE_CONFIG_FILE, else config.json in the machine home.
std::string ConfigPath();
std::string CheckoutsPath();

// Writes nothing. A missing file gives the defaults; a fault in it is a refusal.
absl::StatusOr<Config> LoadConfig();

// Creates whichever of the home, the machine's id and a seeded config.json is missing, and loads.
absl::StatusOr<Config> SetUpMachine();

// Changes config.json in place, keeping the rest of it. Nothing is written if `edit` fails, changes
// nothing or leaves a fault.
absl::Status EditConfig(absl::FunctionRef<absl::Status(Json&)> edit);

// Adds or replaces the entry for that folder and connection. An empty project_id removes it.
absl::Status RegisterCheckout(const RegisteredCheckout& checkout);

}  // namespace yoke

#endif  // YOKE_CONFIG_CONFIG_H_
