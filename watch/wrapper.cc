#include "watch/wrapper.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/git.h"
#include "base/json.h"
#include "base/refusal.h"
#include "base/text.h"
#include "re2/re2.h"

namespace yoke::watch {

std::span<const EmbeddedFile> BuiltInWrappers();

namespace {

constexpr size_t kMaxFileBytes = 64 << 10;
constexpr std::string_view kKeys[] = {"description",       "command", "ignore",
                                      "summary",           "urgent",  "progress",
                                      "silence_is_normal", "redraws"};

// Empty unless the file is NAME.json and the name can stand in a line of the progress file.
std::string NameOf(std::string_view file) {
  std::string name = absl::AsciiStrToLower(file);
  if (!name.ends_with(".json")) return "";
  name.resize(name.size() - 5);
  const bool valid =
      !name.starts_with('-') && name != "tail" && std::ranges::all_of(name, [](char c) {
        return absl::ascii_isalnum(c) || c == '-' || c == '_';
      });
  return valid ? name : "";
}

std::string ProjectFolder(const std::string& directory) {
  const std::optional<Checkout> checkout = FindCheckout(directory);
  for (std::string_view folder = directory;; folder = Dirname(folder)) {
    std::string path = JoinPath(folder, ".yoke/watch");
    if (IsDirectory(path) || !checkout || folder.size() <= checkout->root.size()) return path;
  }
}

}  // namespace

absl::StatusOr<Wrapper> ParseWrapper(std::string_view name, std::string_view json,
                                     std::string_view origin) {
  const auto fault = [&](std::string_view path, std::string_view message, std::string_view hint) {
    return Refusal("wrapper_invalid", absl::StrCat(origin, ": $", path, ": ", message), hint);
  };
  ABSL_ASSIGN_OR_RETURN(const Json file, ParseJson(json, origin));
  if (!file.is_object()) return fault("", "The file must hold one object.", "Start it with {.");
  for (const auto& [key, value] : file.items()) {
    if (std::ranges::count(kKeys, key) > 0) continue;
    const std::string_view meant = ClosestWord(key, kKeys);
    return fault("." + key, "This is not a key.",
                 meant.empty() ? absl::StrCat("Use: ", absl::StrJoin(kKeys, ", "), ".")
                               : absl::StrCat("Did you mean \"", meant, "\"?"));
  }
  Wrapper wrapper = {std::string(name), OneLine(StringMember(file, "description"))};
  for (const auto& [key, flag] : {std::pair{"silence_is_normal", &wrapper.silence_is_normal},
                                  {"redraws", &wrapper.redraws}}) {
    const Json& value = Member(file, key);
    if (!value.is_null() && !value.is_boolean()) {
      return fault(absl::StrCat(".", key), "This must be true or false.",
                   "Write it without quotes.");
    }
    *flag = value == true;
  }
  Patterns& patterns = wrapper.patterns;
  for (const auto& [key, list] : {std::pair{"command", &wrapper.command},
                                  {"ignore", &patterns.ignore},
                                  {"summary", &patterns.summary},
                                  {"urgent", &patterns.urgent},
                                  {"progress", &patterns.progress}}) {
    const Json& words = Member(file, key);
    if (!words.is_null() && !(words.is_array() && std::ranges::all_of(words, &Json::is_string))) {
      return fault(absl::StrCat(".", key), "This must be a list of strings.",
                   R"(Write ["...", "..."].)");
    }
    for (const Json& word : words) {
      const std::string path = absl::StrCat(".", key, "[", list->size(), "]");
      list->push_back(word.get<std::string>());
      if (list == &wrapper.command) continue;
      if (const RE2 pattern(list->back(), RE2::Quiet); !pattern.ok()) {
        return fault(path, pattern.error(),
                     "Correct it. RE2 has no look-around or back-references.");
      }
    }
  }
  return wrapper;
}

Wrappers::Wrappers(const std::string& directory) {
  for (const EmbeddedFile& file : BuiltInWrappers()) {
    sources_[NameOf(Basename(file.path))] = {std::string(file.path), file.content};
  }
  if (directory.empty()) return;
  const std::string folder = ProjectFolder(directory);
  for (const std::string& file : ListDirectory(folder).value_or(std::vector<std::string>())) {
    if (!NameOf(file).empty()) sources_.emplace(NameOf(file), Source{JoinPath(folder, file)});
  }
}

std::vector<std::string_view> Wrappers::Names() const {
  std::vector<std::string_view> names;
  names.reserve(sources_.size());
  for (const auto& [name, source] : sources_) names.push_back(name);
  return names;
}

absl::StatusOr<Wrapper> Wrappers::Load(std::string_view name) const {
  const auto found = sources_.find(absl::AsciiStrToLower(name));
  if (found == sources_.end()) {
    const std::string_view meant = ClosestWord(name, Names());
    return UsageError(absl::StrCat("\"", name, "\" is not a wrapper."),
                      absl::StrCat(meant.empty() ? "" : absl::StrCat("Did you mean ", meant, "? "),
                                   "There are: ", absl::StrJoin(Names(), ", "), "."));
  }
  const Source& source = found->second;
  std::string text(source.built_in);
  if (text.empty()) {
    ABSL_ASSIGN_OR_RETURN(text, ReadFile(source.path, kMaxFileBytes));
  }
  return ParseWrapper(found->first, text, source.path);
}

}  // namespace yoke::watch
