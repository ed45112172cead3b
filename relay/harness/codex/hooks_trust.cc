#include "relay/harness/codex/hooks_trust.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/git.h"
#include "base/json.h"
#include "base/sha256.h"
#include "base/text.h"

namespace yoke {
namespace {

constexpr size_t kMaxKeyParts = 8;

bool TakeMark(std::string_view& text, std::string_view mark) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return absl::ConsumePrefix(&text, mark);
}

// A quoted string or a bare word.
std::optional<std::string> TakeWord(std::string_view& text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  std::string word;
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    while (!text.empty() && (absl::ascii_isalnum(text[0]) || text[0] == '_' || text[0] == '-')) {
      word += text[0];
      text.remove_prefix(1);
    }
    return word.empty() ? std::nullopt : std::optional(word);
  }
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) {
      text.remove_prefix(i + 1);
      return word;
    }
    if (text[0] == '"' && text[i] == '\\' && i + 1 < text.size()) ++i;
    word += text[i];
  }
  return std::nullopt;
}

bool TakeKey(std::string_view& text, std::vector<std::string>& key) {
  while (std::optional<std::string> part = TakeWord(text)) {
    if (key.size() == kMaxKeyParts || part->size() > 4096) break;
    key.push_back(*std::move(part));
    if (!TakeMark(text, ".")) return true;
  }
  return false;
}

std::string SnakeCase(std::string_view name) {
  std::string snake;
  for (const char c : name) {
    if (absl::ascii_isupper(c) && !snake.empty()) snake += '_';
    snake += absl::ascii_tolower(c);
  }
  return snake;
}

std::string_view Setting(const CodexSettings& settings, const std::vector<std::string>& key) {
  const auto found = settings.find(key);
  return found == settings.end() ? std::string_view() : found->second;
}

}  // namespace

CodexSettings ReadCodexSettings(std::string_view toml) {
  CodexSettings settings;
  std::vector<std::string> table;
  std::string_view open_quotes;  // Of a string that spans lines.
  for (std::string_view line : absl::StrSplit(StripByteOrderMark(toml), '\n')) {
    if (!open_quotes.empty()) {
      if (absl::StrContains(line, open_quotes)) open_quotes = "";
      continue;
    }
    if (TakeMark(line, "[")) {
      table.clear();
      if (!TakeKey(line, table)) table = {"[]"};
      continue;
    }
    std::vector<std::string> key = table;
    if (!TakeKey(line, key) || !TakeMark(line, "=")) continue;
    for (const std::string_view quotes : {R"(""")", "'''"}) {
      if (!TakeMark(line, quotes)) continue;
      if (!absl::StrContains(line, quotes)) open_quotes = quotes;
      line = "";
    }
    if (std::optional<std::string> value = TakeWord(line)) settings[key] = *std::move(value);
  }
  return settings;
}

std::string CodexHookHash(const HookHandler& hook) {
  // Keys are in alphabetical order, and defaults are written out.
  const Json& given = *hook.handler;
  Json handler = {{"async", Member(given, "async") == true}, {"command", Member(given, "command")}};
  if (given.contains("statusMessage")) handler["statusMessage"] = given["statusMessage"];
  const bool brief = hook.event == "SessionEnd" || hook.event == "Interrupt";
  const Json& timeout = Member(given, "timeout");
  handler["timeout"] = timeout.is_number_integer()
                           ? std::clamp<int64_t>(timeout.get<int64_t>(), 1, brief ? 3 : INT64_MAX)
                           : (brief ? 1 : 600);
  handler["type"] = "command";
  Json identity = {{"event_name", SnakeCase(hook.event)}, {"hooks", Json::array({handler})}};
  if (hook.entry->contains("matcher")) identity["matcher"] = (*hook.entry)["matcher"];
  return absl::StrCat("sha256:", Sha256Hex(DumpJson(identity)));
}

std::vector<SetupFinding> InspectCodexTrust(const HookHarness& self, const HookSite& site) {
  const std::string config = JoinPath(self.manifest().Home(site.environment), "config.toml");
  const CodexSettings settings = ReadCodexSettings(ReadFile(config).value_or(""));
  if (Setting(settings, {"features", "hooks"}) == "false") {
    return {{"hooks_disabled", absl::StrCat(config, " turns off all hooks."),
             "Remove `hooks = false` from [features] there."}};
  }
  const std::optional<Checkout> checkout = FindCheckout(site.root);
  const auto trusts = [&](const std::string& root) {
    return Setting(settings, {"projects", root, "trust_level"}) == "trusted";
  };
  const bool project_trusted = trusts(site.root) || (checkout && trusts(checkout->main_root));

  std::vector<SetupFinding> findings;
  const std::string user_file = self.UserFile(site.environment);
  for (const std::string& path : {JoinPath(site.root, self.project_file), user_file}) {
    const Json file = ReadJsonFile(path).value_or(Json());
    int skipped = 0;
    for (const HookHandler& hook : YokeHookHandlers(self.format, file)) {
      const std::string key =
          absl::StrCat(path, ":", SnakeCase(hook.event), ":", hook.group, ":", hook.index);
      skipped += (path != user_file && !project_trusted) ||
                 Setting(settings, {"hooks", "state", key, "enabled"}) == "false" ||
                 Setting(settings, {"hooks", "state", key, "trusted_hash"}) != CodexHookHash(hook);
    }
    if (skipped == 0) continue;
    findings.push_back(
        {"hooks_untrusted",
         absl::StrCat("Codex silently skips ", skipped, " of Yoke's hooks in ", path,
                      " until you have reviewed them. Launched workers need no review."),
         path == user_file ? "Run `codex`, type /hooks and trust them."
                           : "Run `codex` in this folder, trust the folder, then type /hooks and "
                             "trust them."});
  }
  return findings;
}

}  // namespace yoke
