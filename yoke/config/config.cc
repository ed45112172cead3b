#include "yoke/config/config.h"

#include <sys/stat.h>

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/git.h"
#include "base/id.h"
#include "base/refusal.h"
#include "yoke/config/connections.h"

namespace yoke {
namespace {

constexpr int kSchemaVersion = 1;

void ValidateVersion(const Json& version, const Json&, ConfigFaults& faults) {
  if (version == kSchemaVersion) return;
  faults.Add("$.schema_version", "schema_version_unsupported", "This Yoke reads version 1.",
             "Upgrade Yoke, or set it to 1.");
}

void ValidateName(const Json&, const Json& document, ConfigFaults& faults) {
  const std::string_view name = absl::StripAsciiWhitespace(StringMember(document, "machine_name"));
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (!name.empty() && name.size() <= 64 && std::ranges::all_of(name, allowed)) return;
  faults.Add("$.machine_name", "machine_name_invalid",
             "A name is up to 64 letters, digits, dots, dashes and underscores.",
             "Correct it, or remove it to use the host's name.");
}

const Registered<ConfigKey> kVersion({"schema_version", &ValidateVersion,
                                      [] { return Json(kSchemaVersion); }});
const Registered<ConfigKey> kName({"machine_name", &ValidateName});

absl::StatusOr<Json> ReadOr(const std::string& path, const Json& missing) {
  absl::StatusOr<Json> json = ReadJsonFile(path);
  if (absl::IsNotFound(json.status())) return missing;
  return json;
}

// Paths are bytes and JSON is not, so they are stored with C escapes.
absl::StatusOr<std::vector<RegisteredCheckout>> ReadCheckouts() {
  ABSL_ASSIGN_OR_RETURN(const Json list, ReadOr(CheckoutsPath(), Json::array()));
  std::vector<RegisteredCheckout> checkouts;
  for (const Json& entry : list) {
    RegisteredCheckout checkout{.project_id = std::string(StringMember(entry, "project_id")),
                                .connection = std::string(StringMember(entry, "connection"))};
    if (absl::CUnescape(StringMember(entry, "checkout"), &checkout.checkout)) {
      checkouts.push_back(std::move(checkout));
    }
  }
  return checkouts;
}

absl::StatusOr<Fd> LockHome() {
  ABSL_RETURN_IF_ERROR(MakeDirectories(MachineHome()));
  return LockFile(MachinePath("config.lock"), true);
}

}  // namespace

int64_t Config::Get(const Setting& setting) const {
  const Json& value = Member(Key("settings"), setting.name);
  return value.is_number_integer() ? value.get<int64_t>() : setting.fallback;
}

const RegisteredCheckout* Config::CheckoutAt(const std::string& directory) const {
  const std::optional<Checkout> found = FindCheckout(directory);
  for (const RegisteredCheckout& entry : checkouts) {
    if (found && entry.connection == active && entry.checkout == found->main_root) return &entry;
  }
  return nullptr;
}

std::string ConfigPath() {
  const std::string moved = GetEnv("YOKE_MACHINE_CONFIG_FILE");
  return moved.empty() ? MachinePath("config.json") : JoinPath(CurrentDirectory(), moved);
}

std::string CheckoutsPath() { return MachinePath("checkouts.json"); }

absl::StatusOr<Config> LoadConfig() {
  Config config{.path = ConfigPath()};
  ABSL_ASSIGN_OR_RETURN(config.document, ReadOr(config.path, Json::object()));
  ABSL_RETURN_IF_ERROR(ValidateConfig(config.document).ToStatus(config.path));
  config.machine_id = absl::StripAsciiWhitespace(ReadFile(MachinePath("machine_id")).value_or(""));
  config.machine_name = absl::StripAsciiWhitespace(StringMember(config.document, "machine_name"));
  if (config.machine_name.empty()) config.machine_name = HostName();
  ABSL_RETURN_IF_ERROR(ReadConnections(config));
  ABSL_ASSIGN_OR_RETURN(config.checkouts, ReadCheckouts());
  return config;
}

absl::StatusOr<Config> SetUpMachine() {
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockHome());
  chmod(MachineHome().c_str(), 0700);
  if (!Exists(MachinePath("machine_id"))) {
    ABSL_RETURN_IF_ERROR(WriteFileAtomically(MachinePath("machine_id"), NewUuid() + "\n"));
  }
  if (!Exists(ConfigPath())) {
    std::map<std::string_view, Json> seeds;
    for (const ConfigKey& key : Registered<ConfigKey>::All()) {
      if (key.seed != nullptr) seeds[key.name] = key.seed();
    }
    Json document = {{"schema_version", kSchemaVersion}};
    for (const auto& [name, value] : seeds) document[name] = value;
    ABSL_RETURN_IF_ERROR(WriteFileAtomically(ConfigPath(), DumpJsonLike(document, "")));
  }
  return LoadConfig();
}

absl::Status EditConfig(absl::FunctionRef<absl::Status(Json&)> edit) {
  ABSL_RETURN_IF_ERROR(SetUpMachine().status());
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockHome());
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadFile(ConfigPath()));
  ABSL_ASSIGN_OR_RETURN(const Json before, ReadJsonFile(ConfigPath()));
  Json after = before;
  ABSL_RETURN_IF_ERROR(edit(after));
  if (after == before) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(ValidateConfig(after).ToStatus(ConfigPath()));
  return WriteFileAtomically(ConfigPath(), DumpJsonLike(after, text));
}

absl::Status RegisterCheckout(const RegisteredCheckout& checkout) {
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockHome());
  ABSL_ASSIGN_OR_RETURN(std::vector<RegisteredCheckout> all, ReadCheckouts());
  const auto same = std::ranges::find_if(all, [&](const RegisteredCheckout& entry) {
    return entry.checkout == checkout.checkout && entry.connection == checkout.connection;
  });
  RegisteredCheckout& entry = same == all.end() ? all.emplace_back() : *same;
  if (entry.project_id == checkout.project_id) return absl::OkStatus();
  entry = checkout;
  Json list = Json::array();
  for (const RegisteredCheckout& kept : all) {
    if (kept.project_id.empty()) continue;
    list.push_back({{"checkout", absl::CEscape(kept.checkout)},
                    {"project_id", kept.project_id},
                    {"connection", kept.connection}});
  }
  return WriteFileAtomically(CheckoutsPath(), DumpJsonLike(list, ""));
}

}  // namespace yoke
