// Command lines, described as data and parsed by CLI11.

#ifndef YOKE_BASE_FLAGS_H_
#define YOKE_BASE_FLAGS_H_

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace yoke {

struct FlagSpec {
  std::string name;  // "work-kind" is --work-kind, or WORK-KIND if positional.
  std::string help;
  std::string value_name;  // Empty for a switch. A positional needs none.
  bool positional = false;
  bool required = false;
  bool repeated = false;
  std::vector<std::string> choices;  // If any, the only values allowed, in any letter case.
};

struct CommandSpec {
  std::string name;  // "yoke launch create"
  std::string summary;
  std::vector<FlagSpec> flags;
  std::string footer;
};

struct ParsedFlags {
  bool Has(std::string_view name) const { return values.contains(name); }
  std::string Get(std::string_view name, std::string_view otherwise = "") const;
  std::span<const std::string> All(std::string_view name) const;

  // Only the flags that were given.
  std::map<std::string, std::vector<std::string>, std::less<>> values;
  // If not empty, --help was given: print this and stop.
  std::string help;
};

// `args` follow the command's name. Everything after "--" is positional. Fails with UsageError.
absl::StatusOr<ParsedFlags> ParseFlags(const CommandSpec& spec, std::span<const std::string> args);

}  // namespace yoke

#endif  // YOKE_BASE_FLAGS_H_
