#include "yoke/config/keys.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

constexpr size_t kMaxFaults = 20;

// Calls `known` for each key that one of T names, and reports each that is a misspelling of one.
template <typename T, typename Known>
void VisitKeys(const Json& object, std::string_view path, ConfigFaults& faults, Known known) {
  std::vector<std::string_view> names;
  for (const T& entry : Registered<T>::All()) names.push_back(entry.name);
  for (const auto& [key, value] : object.items()) {
    const auto entry = std::ranges::find(Registered<T>::All(), key, &T::name);
    if (entry != Registered<T>::All().end()) {
      known(*entry, value);
    } else if (const std::string_view meant = ClosestWord(key, names); !meant.empty()) {
      faults.Add(absl::StrCat(path, ".", key), "config_key_unknown", "This is not a key.",
                 absl::StrCat("Did you mean \"", meant, "\"?"));
    }
  }
}

void ValidateSettings(const Json& settings, const Json&, ConfigFaults& faults) {
  if (!settings.is_object()) {
    faults.Add("$.settings", "settings_invalid", "This must be an object.", "Write {}.");
    return;
  }
  VisitKeys<Setting>(settings, "$.settings", faults,
                     [&](const Setting& setting, const Json& value) {
                       if (value.is_number_integer() &&
                           value.get<double>() >= static_cast<double>(setting.minimum) &&
                           value.get<double>() <= static_cast<double>(setting.maximum)) {
                         return;
                       }
                       faults.Add(absl::StrCat("$.settings.", setting.name), "setting_invalid",
                                  absl::StrCat("This must be a whole number from ", setting.minimum,
                                               " to ", setting.maximum, "."),
                                  "Correct it, without quotes, or remove it.");
                     });
}

const Registered<ConfigKey> kSettings({"settings", &ValidateSettings});

}  // namespace

void ConfigFaults::Add(std::string path, std::string_view code, std::string_view message,
                       std::string_view hint) {
  if (faults_.size() == kMaxFaults) return;
  faults_.push_back({std::move(path), std::string(code), std::string(message), std::string(hint)});
}

void ConfigFaults::RefuseUnknownKeys(const Json& object, std::string_view path,
                                     std::string_view code,
                                     const std::vector<std::string_view>& known) {
  if (!object.is_object()) return;
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    const std::string_view meant = ClosestWord(key, known);
    Add(absl::StrCat(path, ".", key), code, "This is not a key.",
        meant.empty() ? absl::StrCat("Use one of: ", absl::StrJoin(known, ", "), ".")
                      : absl::StrCat("Did you mean \"", meant, "\"?"));
  }
}

absl::Status ConfigFaults::ToStatus(std::string_view file) const {
  if (faults_.empty()) return absl::OkStatus();
  const ConfigFault& first = faults_.front();
  std::string message = absl::StrCat(file, ": ", first.path, ": ", first.message);
  for (size_t i = 1; i < faults_.size(); ++i) {
    absl::StrAppend(&message, "\n  and ", faults_[i].path, ": ", faults_[i].message, " ",
                    faults_[i].hint);
  }
  return Refusal(first.code, message, first.hint, absl::StatusCode::kInvalidArgument);
}

ConfigFaults ValidateConfig(const Json& document) {
  ConfigFaults faults;
  if (!document.is_object()) {
    faults.Add("$", "config_invalid", "The file must hold one object.", "Start it with {.");
    return faults;
  }
  VisitKeys<ConfigKey>(document, "$", faults, [&](const ConfigKey& key, const Json& value) {
    if (!value.is_null()) key.validate(value, document, faults);
  });
  return faults;
}

}  // namespace yoke
