// A server's data folder: server.json, its key, and the SQLite store or the PostgreSQL DSN.

#ifndef YOKE_SERVER_SETTINGS_H_
#define YOKE_SERVER_SETTINGS_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "base/http/origin.h"
#include "yoke/store/driver.h"

namespace yoke {

struct ServerSettings {
  struct New {
    std::string url;
    std::string dsn;               // Empty: SQLite in the folder.
    std::string certificate_path;  // Empty: it makes its own.
    std::string key_path;
  };

  // Writes everything but server.json; Save() completes it. Refuses a folder that has a server.
  static absl::StatusOr<ServerSettings> Prepare(const std::string& directory, const New& wanted);
  absl::Status Save() const;

  static absl::StatusOr<ServerSettings> Load(const std::string& directory);

  absl::StatusOr<std::unique_ptr<SqlDriver>> NewDriver() const;

  std::string directory;
  HttpsOrigin origin;
  std::string certificate;  // These two are absolute, or relative to the folder.
  std::string key;
  std::string fingerprint;  // Empty with a certificate from an authority.
};

}  // namespace yoke

#endif  // YOKE_SERVER_SETTINGS_H_
