#include "base/flags.h"

#include <algorithm>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

// CLI11 reads "[a,b]" as two values. A NUL in front, which no argument can hold, keeps it whole.
std::string Shield(const std::string& word) { return word.starts_with('[') ? '\0' + word : word; }
std::string Unshield(const std::string& word) {
  return word.substr(word.starts_with('\0') ? 1 : 0);
}

CLI::Option* AddFlag(CLI::App& app, const FlagSpec& flag) {
  if (!flag.positional && flag.value_name.empty()) {
    return app.add_flag("--" + flag.name)->description(flag.help)->disable_flag_override();
  }
  CLI::Option* option =
      app.add_option(flag.positional ? absl::AsciiStrToUpper(flag.name) : "--" + flag.name);
  option->description(flag.help)->type_name(flag.value_name)->required(flag.required);
  if (flag.repeated) option->take_all();
  if (flag.repeated && flag.positional) option->expected(flag.required ? 1 : 0, -1);
  if (!flag.choices.empty()) option->transform(CLI::IsMember(flag.choices, CLI::ignore_case));
  return option;
}

std::string Suggestion(const CommandSpec& spec, std::span<const std::string> unexpected) {
  std::vector<std::string_view> names;
  for (const FlagSpec& flag : spec.flags) {
    if (!flag.positional) names.push_back(flag.name);
  }
  for (const std::string_view word : unexpected) {
    if (!word.starts_with("--")) continue;
    const std::string_view closest = ClosestWord(word.substr(2, word.find('=') - 2), names);
    if (!closest.empty()) return absl::StrCat("Did you mean --", closest, "? ");
  }
  return "";
}

}  // namespace

std::string ParsedFlags::Get(std::string_view name, std::string_view otherwise) const {
  const std::span<const std::string> all = All(name);
  return all.empty() ? std::string(otherwise) : all.back();
}

std::span<const std::string> ParsedFlags::All(std::string_view name) const {
  const auto it = values.find(name);
  return it == values.end() ? std::span<const std::string>() : it->second;
}

absl::StatusOr<ParsedFlags> ParseFlags(const CommandSpec& spec, std::span<const std::string> args) {
  CLI::App app(spec.summary, spec.name);
  app.footer(spec.footer);
  std::vector<CLI::Option*> options;
  options.reserve(spec.flags.size());
  for (const FlagSpec& flag : spec.flags) options.push_back(AddFlag(app, flag));

  ParsedFlags parsed;
  try {
    std::vector<std::string> reversed(args.size());
    std::ranges::transform(args, reversed.rbegin(), Shield);
    app.parse(std::move(reversed));
    for (size_t i = 0; i < options.size(); ++i) {
      for (const std::string& value : options[i]->reduced_results()) {
        parsed.values[spec.flags[i].name].push_back(Unshield(value));
      }
    }
  } catch (const CLI::CallForHelp&) {
    parsed.help = app.help();
  } catch (const CLI::ParseError& error) {
    return UsageError(error.what(), absl::StrCat(Suggestion(spec, app.remaining()), "See ",
                                                 spec.name, " --help"));
  }
  return parsed;
}

}  // namespace yoke
