#include "yoke/server/settings.h"

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "base/file.h"
#include "base/http/certificate.h"
#include "base/json.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

constexpr char kSettings[] = "server.json";
constexpr char kDsn[] = "postgres.dsn";

}  // namespace

absl::StatusOr<ServerSettings> ServerSettings::Prepare(const std::string& directory,
                                                       const New& wanted) {
  ServerSettings settings{
      .directory = directory, .certificate = wanted.certificate_path, .key = wanted.key_path};
  ABSL_ASSIGN_OR_RETURN(settings.origin, ParseHttpsOrigin(wanted.url));
  if (Exists(JoinPath(directory, kSettings))) {
    return Refusal(
        "server_exists", directory + " already holds a server.",
        "For another invitation, run: yoke-server invite --data " + ShellQuote(directory));
  }
  ABSL_RETURN_IF_ERROR(MakeDirectories(directory));
  const std::string dsn_path = JoinPath(directory, kDsn);
  ABSL_RETURN_IF_ERROR(wanted.dsn.empty() ? RemoveTree(dsn_path)
                                          : WriteFileAtomically(dsn_path, wanted.dsn));
  if (!settings.certificate.empty()) {
    ABSL_RETURN_IF_ERROR(ReadFile(settings.certificate).status());
    ABSL_RETURN_IF_ERROR(ReadFile(settings.key).status());
    return settings;
  }
  ABSL_ASSIGN_OR_RETURN(const KeyPair pair, MakeSelfSignedCertificate(settings.origin.host));
  settings.certificate = "certificate.pem";
  settings.key = "key.pem";
  settings.fingerprint = pair.fingerprint;
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(JoinPath(directory, settings.key), pair.key_pem));
  ABSL_RETURN_IF_ERROR(
      WriteFileAtomically(JoinPath(directory, settings.certificate), pair.certificate_pem, 0644));
  return settings;
}

absl::Status ServerSettings::Save() const {
  const Json json = {{"url", origin.ToUrl()},
                     {"certificate", certificate},
                     {"key", key},
                     {"fingerprint", fingerprint}};
  return WriteFileAtomically(JoinPath(directory, kSettings), DumpJsonLike(json, ""));
}

absl::StatusOr<ServerSettings> ServerSettings::Load(const std::string& directory) {
  if (!Exists(JoinPath(directory, kSettings))) {
    return Refusal(
        "server_not_initialised", directory + " holds no server.",
        "Run: yoke-server init --data " + ShellQuote(directory) + " --url https://HOST:PORT");
  }
  ABSL_ASSIGN_OR_RETURN(const Json json, ReadJsonFile(JoinPath(directory, kSettings)));
  ABSL_ASSIGN_OR_RETURN(const HttpsOrigin origin, ParseHttpsOrigin(StringMember(json, "url")));
  return ServerSettings{directory, origin, std::string(StringMember(json, "certificate")),
                        std::string(StringMember(json, "key")),
                        std::string(StringMember(json, "fingerprint"))};
}

absl::StatusOr<std::unique_ptr<SqlDriver>> ServerSettings::NewDriver() const {
  const absl::StatusOr<std::string> dsn = ReadFile(JoinPath(directory, kDsn));
  if (absl::IsNotFound(dsn.status())) return NewSqliteDriver(JoinPath(directory, "store"));
  ABSL_RETURN_IF_ERROR(dsn.status());
  return NewPostgresDriver(std::string(absl::StripAsciiWhitespace(StripByteOrderMark(*dsn))));
}

}  // namespace yoke
