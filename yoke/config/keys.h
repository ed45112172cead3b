// How an area adds its own keys to config.json, and reports what is wrong with them.

#ifndef YOKE_CONFIG_KEYS_H_
#define YOKE_CONFIG_KEYS_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/json.h"
#include "base/registry.h"  // IWYU pragma: export

namespace yoke {

struct ConfigFault {
  std::string path;  // "$.session_model_routing.claude-cli.tier1"
  std::string code;
  std::string message;
  std::string hint;
};

class ConfigFaults {
 public:
  void Add(std::string path, std::string_view code, std::string_view message,
           std::string_view hint);

  // Adds a fault, with the likely spelling, for each key of `object` that is not `known`.
  void RefuseUnknownKeys(const Json& object, std::string_view path, std::string_view code,
                         const std::vector<std::string_view>& known);

  const std::vector<ConfigFault>& all() const { return faults_; }

  // OK, or a refusal with the first fault's code that names `file` and every fault.
  absl::Status ToStatus(std::string_view file) const;

 private:
  std::vector<ConfigFault> faults_;
};

// A top-level key. Define a Registered<ConfigKey>.
struct ConfigKey {
  std::string_view name;
  // Called if the key is there. `document` is the whole file, which may have other faults.
  void (*validate)(const Json& value, const Json& document, ConfigFaults& faults);
  // If not null, gives the value for a new file.
  Json (*seed)() = nullptr;
};

// A whole number under "settings". Define a constant, and a Registered<Setting> of it.
struct Setting {
  std::string_view name;
  int64_t fallback;
  int64_t minimum;
  int64_t maximum;
};

// Checks the whole file against the keys and settings that are linked. A top-level key that nobody
// knows is a fault if it is near a known one, and is otherwise left for whoever wrote it.
ConfigFaults ValidateConfig(const Json& document);

}  // namespace yoke

#endif  // YOKE_CONFIG_KEYS_H_
