#include "relay/harness/claude/hooks_setup.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

namespace yoke {
namespace {

// The built-in plugin that reads AGENTS.md answers to both.
constexpr std::string_view kPluginNames[] = {"cc-plugin-agents-md@builtin", "agents-md@builtin"};

struct Settings {
  std::string path;
  Json json;
  bool is_users = false;  // Some options are not taken from a project.
};

// The files that Claude Code loads, the one that prevails first.
std::vector<Settings> LoadSettings(const HookHarness& self, const HookSite& site) {
  std::vector<Settings> loaded;
  const auto load = [&](const std::string& path, bool is_users) {
    const absl::StatusOr<Json> json = ReadJsonFile(path);
    if (json.ok() && std::ranges::count(JudgeHookFile(self.format, *json, ""),
                                        HookDamage::kFileDropped, &HookFault::damage) == 0) {
      loaded.push_back({path, *json, is_users});
    }
  };
  load("/etc/claude-code/managed-settings.json", true);
  load(JoinPath(site.root, ".claude/settings.local.json"), false);
  load(JoinPath(site.root, self.project_file), false);
  load(self.UserFile(site.environment), true);
  return loaded;
}

// Whether the instruction file at `path` is `agents`, or has an `@` import of it outside code.
bool Imports(const std::string& path, const std::string& agents) {
  if (CanonicalPath(path) == agents) return true;
  const std::string text = ReadFile(path).value_or("");
  bool fenced = false;
  for (std::string_view line : absl::StrSplit(StripByteOrderMark(text), '\n')) {
    if (absl::StripLeadingAsciiWhitespace(line).starts_with("```")) fenced = !fenced;
    if (fenced) continue;
    for (std::string_view word : absl::StrSplit(line, absl::ByAnyChar(" \t\r"))) {
      if (!word.starts_with('@')) continue;
      word.remove_prefix(1);
      const std::string target =
          word.starts_with('/') ? std::string(word) : JoinPath(Dirname(path), word);
      if (CanonicalPath(target) == agents) return true;
    }
  }
  return false;
}

std::optional<SetupFinding> InspectInstructions(const HookHarness& self, const HookSite& site,
                                                const std::vector<Settings>& settings) {
  const std::string agents = CanonicalPath(JoinPath(site.root, "AGENTS.md"));
  const std::string users = JoinPath(self.manifest().Home(site.environment), "CLAUDE.md");
  std::string rival;
  for (std::string folder = site.root;; folder = std::string(Dirname(folder))) {
    for (const char* name : {"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"}) {
      const std::string path = JoinPath(folder, name);
      if (!Exists(path)) continue;
      if (Imports(path, agents)) return std::nullopt;
      if (rival.empty() && CanonicalPath(path) != CanonicalPath(users)) rival = path;
    }
    if (folder.size() <= 1) break;
  }

  const Settings* switched = nullptr;
  std::string_view mode;
  for (const Settings& each : settings) {
    for (const std::string_view plugin : kPluginNames) {
      const Json& enabled = Member(Member(each.json, "enabledPlugins"), plugin);
      if (switched == nullptr && enabled.is_boolean()) {
        switched = &each;
        if (enabled == false) {
          return SetupFinding{
              "agents_md_plugin_disabled",
              absl::StrCat(each.path, " turns off the plugin that reads AGENTS.md."),
              absl::StrCat("Remove \"", plugin, "\" from \"enabledPlugins\" there.")};
        }
      }
      if (mode.empty() && each.is_users) {
        mode = StringMember(Member(Member(Member(each.json, "pluginConfigs"), plugin), "options"),
                            "instructionFiles");
      }
    }
  }
  if (mode == "claude-md") {
    return SetupFinding{"agents_md_hidden",
                        "Claude Code's \"instructionFiles\" option leaves AGENTS.md out.",
                        "Add the line `@AGENTS.md` to a CLAUDE.md beside it."};
  }
  if (rival.empty() || mode == "claude-md-and-agents-md") return std::nullopt;
  const std::string import =
      std::filesystem::path(site.root + "/AGENTS.md").lexically_relative(Dirname(rival));
  return SetupFinding{
      "agents_md_hidden", absl::StrCat(rival, " keeps Claude Code from reading AGENTS.md."),
      IsWithin(rival, site.root)
          ? absl::StrCat("Add the line `@", import, "` to it.")
          : absl::StrCat("Create ", site.root, "/CLAUDE.md with the line `@AGENTS.md`.")};
}

// Whether a list of permission rules covers every `yoke` command.
bool CoversYoke(const Json& rules) {
  return rules.is_array() && std::any_of(rules.begin(), rules.end(), [](const Json& rule) {
           return rule == "Bash" || rule == "Bash(*)" || rule == "Bash(yoke *)" ||
                  rule == "Bash(yoke:*)" || rule == "Bash(yoke*)";
         });
}

std::optional<SetupFinding> InspectPermissions(const std::vector<Settings>& settings) {
  bool allowed = false;
  std::string_view mode;
  for (const Settings& each : settings) {
    const Json& permissions = Member(each.json, "permissions");
    for (const char* list : {"deny", "ask"}) {
      if (!CoversYoke(Member(permissions, list))) continue;
      return SetupFinding{
          "commands_not_allowed",
          absl::StrCat("A rule under permissions.", list, " in ", each.path, " stops `yoke`."),
          "Remove or narrow that rule."};
    }
    allowed = allowed || CoversYoke(Member(permissions, "allow"));
    if (mode.empty()) mode = StringMember(permissions, "defaultMode");
  }
  if (allowed || mode == "bypassPermissions") return std::nullopt;
  return SetupFinding{"commands_not_allowed", "Claude Code will ask before each `yoke` command.",
                      "To allow them all, launching workers included, add \"Bash(yoke *)\" to "
                      "permissions.allow in .claude/settings.local.json."};
}

}  // namespace

std::vector<SetupFinding> InspectClaudeSetup(const HookHarness& self, const HookSite& site) {
  const std::vector<Settings> settings = LoadSettings(self, site);
  std::vector<SetupFinding> findings;
  for (const Settings& each : settings) {
    const Json& disabled = Member(each.json, "disableAllHooks");
    if (!disabled.is_boolean()) continue;
    if (disabled == true) {
      findings.push_back({"hooks_disabled", absl::StrCat(each.path, " turns off all hooks."),
                          "Remove \"disableAllHooks\" from it."});
    }
    break;
  }
  for (const auto& found :
       {InspectInstructions(self, site, settings), InspectPermissions(settings)}) {
    if (found) findings.push_back(*found);
  }
  return findings;
}

}  // namespace yoke
