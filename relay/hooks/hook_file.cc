#include "relay/hooks/hook_file.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

constexpr std::string_view kProgram = R"(PATH="$PATH:$HOME/.yoke/bin" yoke-hook )";

bool IsOurs(const Json& handler) {
  const std::string_view command = StringMember(handler, "command");
  return absl::StrContains(command, kProgram) || command.starts_with("yoke-hook ");
}

bool IsGroup(const Json& entry) { return Member(entry, "hooks").is_array(); }
bool HasCommand(const Json& handler) { return Member(handler, "command").is_string(); }

bool IsValidHandler(const HookFormat& format, const Json& handler) {
  const Json& timeout = Member(handler, "timeout");
  if (!handler.is_object() || !(timeout.is_null() || timeout.is_number())) return false;
  const std::string_view type = StringMember(handler, "type");
  if (type == "command" || (type.empty() && !format.nested)) return HasCommand(handler);
  return type == "prompt" || type == "agent" || type == "http" || type == "mcp_tool";
}

// The agent's own spelling of an event, or empty if it has no such event.
std::string_view KnownEvent(const HookFormat& format, std::string_view event) {
  for (const HookSubscription& subscription : format.subscriptions) {
    if (absl::EqualsIgnoreCase(subscription.event, event)) return subscription.event;
  }
  for (const std::string_view other : format.other_events) {
    if (absl::EqualsIgnoreCase(other, event)) return other;
  }
  return "";
}

// Erases the elements that `doomed` picks, and returns whether that emptied the container.
template <typename Predicate>
bool EmptiedBy(Json& container, Predicate doomed) {
  if (container.empty()) return false;
  for (auto it = container.begin(); it != container.end();) {
    it = doomed(*it) ? container.erase(it) : std::next(it);
  }
  return container.empty();
}

// Appends `entry` to `entries` in the agent's form.
void AppendRepaired(const HookFormat& format, Json entry, Json& entries) {
  if (entry.is_string()) entry = Json{{"command", entry}};
  if (Member(entry, "hooks").is_object()) entry["hooks"] = Json::array({entry["hooks"]});
  if (format.nested && !IsGroup(entry) && (HasCommand(entry) || IsValidHandler(format, entry))) {
    Json group = Json::object();
    if (entry.contains("matcher")) group["matcher"] = entry["matcher"];
    entry.erase("matcher");
    group["hooks"] = Json::array({std::move(entry)});
    entry = std::move(group);
  }
  if (!IsGroup(entry)) return entries.push_back(std::move(entry));
  for (Json& handler : entry["hooks"]) {
    if (handler.is_string()) handler = Json{{"command", handler}};
    if (format.nested) {
      if (HasCommand(handler) && !handler.contains("type")) handler["type"] = "command";
    } else {
      if (handler.is_object() && entry.contains("matcher")) handler["matcher"] = entry["matcher"];
      entries.push_back(handler);
    }
  }
  if (format.nested) entries.push_back(std::move(entry));
}

}  // namespace

std::string YokeHookCommand(const HookFormat& format, std::string_view event, HookLevel level) {
  static constexpr std::string_view kLevels[] = {"project", "user", "worker"};
  const std::string origin =
      format.origin_variable.empty() ? "" : absl::StrCat(" \"$", format.origin_variable, "\"");
  // Without Yoke, `cat` takes the payload, so that the agent never writes into a closed pipe.
  return absl::StrCat(kProgram, event, " ", format.owner, " ", kLevels[static_cast<int>(level)],
                      origin, " 2>/dev/null || cat >/dev/null");
}

std::vector<HookHandler> YokeHookHandlers(const HookFormat& format, const Json& file) {
  std::vector<HookHandler> found;
  for (const HookSubscription& subscription : format.subscriptions) {
    const Json& entries = Member(Member(file, "hooks"), subscription.event);
    for (size_t group = 0; entries.is_array() && group < entries.size(); ++group) {
      const Json& entry = entries[group];
      if (IsGroup(entry) != format.nested) continue;
      for (size_t index = 0; index < (format.nested ? entry["hooks"].size() : 1); ++index) {
        const Json& handler = format.nested ? entry["hooks"][index] : entry;
        if (IsOurs(handler)) found.push_back({subscription.event, group, index, &entry, &handler});
      }
    }
  }
  return found;
}

absl::Status AddYokeHooks(const HookFormat& format, HookLevel level, std::string_view name,
                          Json& file) {
  const auto refuse = [&](std::string_view what) {
    return Refusal("hook_file_invalid", absl::StrCat("In ", name, ", ", what, "."),
                   "Correct the file, or run `yoke project repair`; then run this again.");
  };
  if (!file.is_object()) return refuse("the top level is not an object");
  const Json& hooks = Member(file, "hooks");
  if (!hooks.is_null() && !hooks.is_object()) return refuse("\"hooks\" is not an object");
  std::vector<const HookSubscription*> missing;
  const std::vector<HookHandler> present = YokeHookHandlers(format, file);
  for (const HookSubscription& subscription : format.subscriptions) {
    const Json& entries = Member(hooks, subscription.event);
    if (!entries.is_null() && !entries.is_array()) {
      return refuse(absl::StrCat("hooks.", subscription.event, " is not a list"));
    }
    if (std::ranges::count(present, subscription.event, &HookHandler::event) == 0) {
      missing.push_back(&subscription);
    }
  }

  if (!format.nested && !file.contains("version")) file["version"] = 1;
  for (const HookSubscription* subscription : missing) {
    Json entry = Json::object();
    if (format.nested) entry["type"] = "command";
    entry["command"] = YokeHookCommand(format, subscription->event, level);
    entry["timeout"] = subscription->timeout_seconds;
    if (format.nested) entry = Json{{"hooks", Json::array({entry})}};
    file["hooks"][std::string(subscription->event)].push_back(std::move(entry));
  }
  return absl::OkStatus();
}

void RemoveYokeHooks(const HookFormat& format, Json& file) {
  if (!Member(file, "hooks").is_object()) return;
  const bool emptied = EmptiedBy(file["hooks"], [](Json& entries) {
    return entries.is_array() && EmptiedBy(entries, [](Json& entry) {
             return IsGroup(entry) ? EmptiedBy(entry["hooks"], IsOurs) : IsOurs(entry);
           });
  });
  if (!emptied) return;
  file.erase("hooks");
  if (!format.nested && file.size() == 1) file.erase("version");
}

std::vector<HookFault> JudgeHookFile(const HookFormat& format, const Json& file,
                                     std::string_view text) {
  std::vector<HookFault> faults;
  const auto note = [&](HookFaultKind kind, std::string_view event, std::string where) {
    const HookDamage damage = format.damage(kind, event);
    if (damage != HookDamage::kNone) faults.push_back({kind, damage, std::move(where)});
  };
  if (StripByteOrderMark(text).size() != text.size()) {
    note(HookFaultKind::kByteOrderMark, "", "the start");
  }
  if (!file.is_object()) {
    note(HookFaultKind::kMalformed, "", "the top level");
    return faults;
  }
  for (const auto& [key, value] : file.items()) {
    if (!format.top_level_keys.empty() && std::ranges::count(format.top_level_keys, key) == 0) {
      note(HookFaultKind::kUnknownTopLevelKey, "", key);
    }
  }
  if (!format.nested && !Member(file, "version").is_number() &&
      (file.contains("hooks") || file.contains("version"))) {
    note(HookFaultKind::kMissingVersion, "", "version");
  }
  if (!file.contains("hooks")) return faults;
  if (!file["hooks"].is_object()) {
    note(HookFaultKind::kMalformed, "", "hooks");
    return faults;
  }
  for (const auto& [event, entries] : file["hooks"].items()) {
    const std::string where = absl::StrCat("hooks.", event);
    if (event.empty() || KnownEvent(format, event) != event) {
      note(HookFaultKind::kUnknownEvent, event, where);
      continue;
    }
    if (!entries.is_array()) {
      note(HookFaultKind::kMalformed, event, where);
      continue;
    }
    for (size_t i = 0; i < entries.size(); ++i) {
      const Json& entry = entries[i];
      const Json& matcher = Member(entry, "matcher");
      const auto valid = [&](const Json& handler) { return IsValidHandler(format, handler); };
      if (entry.is_object() && entry.contains("hooks") != format.nested) {
        note(HookFaultKind::kWrongForm, event, absl::StrCat(where, ".", i));
      } else if (!(matcher.is_null() || matcher.is_string()) ||
                 !(format.nested ? IsGroup(entry) && std::all_of(entry["hooks"].begin(),
                                                                 entry["hooks"].end(), valid)
                                 : valid(entry))) {
        note(HookFaultKind::kMalformed, event, absl::StrCat(where, ".", i));
      }
    }
  }
  return faults;
}

void RepairHookFile(const HookFormat& format, Json& file) {
  if (!Member(file, "hooks").is_object()) return;
  if (!format.nested) {
    if (!Member(file, "version").is_number()) file["version"] = 1;
  } else if (!format.top_level_keys.empty()) {
    file.erase("version");  // Copied from a flat file.
  }
  Json repaired = Json::object();
  for (const auto& [event, entries] : file["hooks"].items()) {
    const std::string_view known = KnownEvent(format, event);
    if (known.empty()) {
      repaired[event] = entries;
      continue;
    }
    Json& list = repaired[std::string(known)];
    if (list.is_null()) list = Json::array();
    if (entries.is_array()) {
      for (const Json& entry : entries) AppendRepaired(format, entry, list);
    } else if (!entries.is_null()) {
      AppendRepaired(format, entries, list);
    }
  }
  file["hooks"] = std::move(repaired);
}

}  // namespace yoke
