#include "yoke/config/connections.h"

#include <unistd.h>

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

std::string Text(const Json& object, std::string_view key) {
  return std::string(absl::StripAsciiWhitespace(StringMember(object, key)));
}

Connection ReadConnection(const std::string& name, const Json& entry) {
  const std::string path = Text(Member(entry, "credential_source"), "path");
  std::string_view in_home = path;
  return {.name = name,
          .transport = absl::AsciiStrToLower(Text(entry, "transport")),
          .api_url = std::string(absl::StripSuffix(Text(entry, "api_url"), "/")),
          .fingerprint = absl::AsciiStrToLower(Text(entry, "fingerprint")),
          .credential_path = path.empty() ? ""
                             : absl::ConsumePrefix(&in_home, "~/")
                                 ? JoinPath(HomeDirectory(), in_home)
                                 : JoinPath(MachineHome(), path)};
}

void ValidateConnections(const Json& connections, const Json&, ConfigFaults& faults) {
  if (!connections.is_object()) {
    faults.Add("$.connections", "connections_invalid", "This must be an object, by name.",
               "Remove it, and use: yoke connection add");
    return;
  }
  for (const auto& [name, entry] : connections.items()) {
    const std::string path = "$.connections." + name;
    const Connection connection = ReadConnection(name, entry);
    faults.RefuseUnknownKeys(entry, path, "connection_key_unknown",
                             {"transport", "api_url", "fingerprint", "credential_source"});
    if (connection.transport == Connection::kLocal) continue;
    if (connection.transport != Connection::kPostgres &&
        connection.transport != Connection::kHttps) {
      faults.Add(path + ".transport", "transport_invalid", "This is not a transport.",
                 "Use local, local-postgres or https.");
    } else if (connection.transport == Connection::kHttps &&
               !connection.api_url.starts_with("https://")) {
      faults.Add(path + ".api_url", "api_url_required", "An https connection needs an address.",
                 "Write it as https://HOST:PORT.");
    } else if (connection.credential_path.empty()) {
      faults.Add(path + ".credential_source", "credential_source_required",
                 "This must name the file with the DSN or token.", R"(Write {"path": "FILE"}.)");
    }
  }
}

void ValidateActive(const Json&, const Json& document, ConfigFaults& faults) {
  const std::string name = Text(document, "active_env");
  if (name == Connection::kLocal || Member(document, "connections").contains(name)) return;
  faults.Add("$.active_env", "active_env_unknown", "No connection has this name.",
             R"(Set it to "local" or to a key of "connections".)");
}

const Registered<ConfigKey> kConnections({"connections", &ValidateConnections});
const Registered<ConfigKey> kActive({"active_env", &ValidateActive,
                                     [] { return Json(Connection::kLocal); }});

std::string SecretName(const Connection& connection) {
  return absl::StrCat("secrets/", connection.name,
                      connection.transport == Connection::kHttps ? ".token" : ".dsn");
}

}  // namespace

absl::Status ReadConnections(Config& config) {
  const std::string local(Connection::kLocal);
  config.connections[local] = {.name = local, .transport = local};
  for (const auto& [name, entry] : config.Key("connections").items()) {
    config.connections[name] = ReadConnection(name, entry);
  }
  config.active = GetEnv("YOKE_ENV");
  if (config.active.empty()) config.active = Text(config.document, "active_env");
  if (config.active.empty()) config.active = local;
  return FindConnection(config, config.active).status();
}

absl::StatusOr<const Connection*> FindConnection(const Config& config, std::string_view name) {
  const auto found = config.connections.find(name);
  if (found != config.connections.end()) return &found->second;
  return Refusal("connection_unknown", absl::StrCat("There is no connection \"", name, "\"."),
                 "Check --env and $YOKE_ENV against: yoke connection list",
                 absl::StatusCode::kNotFound);
}

absl::Status CheckConnectionName(std::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (!name.empty() && name.size() <= 100 && name != Connection::kLocal &&
      absl::ascii_isalnum(name[0]) && std::ranges::all_of(name, allowed)) {
    return absl::OkStatus();
  }
  return Refusal("connection_name_invalid",
                 absl::StrCat("\"", name, "\" cannot name a connection."),
                 "Use letters, digits, dots and dashes; \"local\" is built in.");
}

absl::Status SaveConnection(const Connection& connection, std::string_view secret, bool activate) {
  ABSL_RETURN_IF_ERROR(CheckConnectionName(connection.name));
  return EditConfig([&](Json& document) -> absl::Status {
    ABSL_RETURN_IF_ERROR(MakeDirectories(MachinePath("secrets")));
    ABSL_RETURN_IF_ERROR(
        WriteFileAtomically(MachinePath(SecretName(connection)), absl::StrCat(secret, "\n")));
    Json entry = {{"transport", connection.transport}};
    if (!connection.api_url.empty()) entry["api_url"] = connection.api_url;
    if (!connection.fingerprint.empty()) entry["fingerprint"] = connection.fingerprint;
    entry["credential_source"] = {{"path", SecretName(connection)}};
    document["connections"][connection.name] = entry;
    if (activate) document["active_env"] = connection.name;
    return absl::OkStatus();
  });
}

absl::Status RemoveConnection(std::string_view name) {
  ABSL_RETURN_IF_ERROR(CheckConnectionName(name));
  ABSL_ASSIGN_OR_RETURN(const Config config, LoadConfig());
  ABSL_ASSIGN_OR_RETURN(const Connection* connection, FindConnection(config, name));
  ABSL_RETURN_IF_ERROR(EditConfig([&](Json& document) {
    document["connections"].erase(name);
    if (Text(document, "active_env") == name) document["active_env"] = Connection::kLocal;
    return absl::OkStatus();
  }));
  return RemoveTree(MachinePath(SecretName(*connection)));
}

absl::Status UseConnection(std::string_view name) {
  ABSL_ASSIGN_OR_RETURN(const Config config, LoadConfig());
  ABSL_RETURN_IF_ERROR(FindConnection(config, name).status());
  return EditConfig([&](Json& document) {
    document["active_env"] = name;
    return absl::OkStatus();
  });
}

absl::StatusOr<std::string> ReadDsnFile(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const std::string text,
                        path == "-" ? ReadAll(STDIN_FILENO, "The DSN") : ReadFile(path));
  std::string dsn(absl::StripAsciiWhitespace(StripByteOrderMark(text)));
  if (!dsn.empty()) return dsn;
  return Refusal("dsn_invalid", "The DSN is empty.",
                 "Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE.");
}

absl::StatusOr<std::string> ReadCredential(const Connection& connection) {
  const absl::StatusOr<std::string> text = ReadFile(connection.credential_path, 1 << 16);
  if (text.ok()) return std::string(absl::StripAsciiWhitespace(StripByteOrderMark(*text)));
  return Refusal("credential_unreadable", text.status().message(),
                 absl::StrCat("Add the connection again: yoke connection add ", connection.name));
}

}  // namespace yoke
