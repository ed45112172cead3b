#include "yoke/hook/policy.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"

namespace yoke {
namespace {

using hooks::Report;

constexpr int kRememberedSightings = 32;
// A later run of the session may have other levels, and begin with the very same payload.
constexpr absl::Duration kEchoWindow = absl::Seconds(12);
constexpr size_t kMaxListedItems = 5;
// A session whose tools are not reported still shows this often that it is alive.
constexpr absl::Duration kPresenceInterval = absl::Minutes(1);

Report::Kind ReportKind(HookKind kind) {
  switch (kind) {
    case HookKind::kSessionStarted:
      return Report::SESSION_STARTED;
    case HookKind::kPrompt:
      return Report::PROMPT;
    case HookKind::kToolStarted:
      return Report::TOOL_STARTED;
    case HookKind::kToolFinished:
      return Report::TOOL_FINISHED;
    case HookKind::kToolFailed:
      return Report::TOOL_FAILED;
    case HookKind::kPermissionAsked:
      return Report::PERMISSION_ASKED;
    case HookKind::kStopping:
    case HookKind::kTurnAborted:
      return Report::STOPPED;
    case HookKind::kSessionEnded:
      break;
  }
  return Report::SESSION_ENDED;
}

bool IsToolUse(Report::Kind kind) {
  return kind == Report::TOOL_STARTED || kind == Report::TOOL_FINISHED ||
         kind == Report::TOOL_FAILED;
}

std::string ListItems(const api::SessionBrief& brief) {
  std::vector<std::string> items;
  for (const api::SessionBrief::Work& item : brief.unfinished()) {
    if (items.size() == kMaxListedItems) break;
    items.push_back(absl::StrCat(item.ref(), " (", Ellipsize(OneLine(item.title()), 100), ")"));
  }
  return absl::StrJoin(items, ", ");
}

// A worker's worktree may have no AGENTS.md, so this has to be enough to work by.
std::string Orientation(const HookEvent& event, const HookContext& context,
                        const api::SessionBrief& brief) {
  return absl::StrCat(
      "[Yoke] You are session ", event.session_id, " in project ", OneLine(context.project_name),
      ", where other agents may be at work.",
      context.launch_id.empty() ? "" : " You are a launched worker: nobody watches your terminal.",
      brief.unfinished().empty() ? "" : absl::StrCat(" You hold ", ListItems(brief), "."),
      "\n`yoke do` names your next action. Before you work on an item, claim it with `yoke claims "
      "work acquire --item REF`; when it is committed, run `yoke items update REF --status done`. "
      "Messages for you appear in this conversation; `yoke say --steering TEXT` reaches whoever "
      "steers.");
}

// Every line of the body is quoted, so that none can pass for Yoke's or the user's.
std::string Letter(const api::Mail& mail) {
  const std::string quoted = absl::StrReplaceAll(Printable(mail.body()), {{"\n", "\n> "}});
  const std::string_view shown = Utf8Prefix(quoted, kMaxHookTextBytes - 600);
  return absl::StrCat(
      "[Yoke] Message ", mail.id(), " from ", Ellipsize(OneLine(mail.sender()), 80), ":\n> ", shown,
      "\n",
      shown.size() < quoted.size()
          ? absl::StrCat("It goes on: read it all with `yoke messages get ", mail.id(), "`. ")
          : "",
      "When you have acted on it, run `yoke messages acknowledge ", mail.id(), "`.");
}

// Adds the mail that is new and fits; the rest waits for the next hook.
void Deliver(const api::SessionBrief& brief, hooks::Memory& memory, std::string& text,
             Report& report) {
  const absl::flat_hash_set<std::string> known(memory.delivered_messages().begin(),
                                               memory.delivered_messages().end());
  memory.clear_delivered_messages();  // What has left the brief needs no remembering.
  bool full = false;
  for (const api::Mail& mail : brief.mail()) {
    if (!known.contains(mail.id())) {
      if (full) continue;
      const std::string letter = Letter(mail);
      full = !text.empty() && text.size() + letter.size() + 2 > kMaxHookTextBytes;
      if (full) continue;
      AddParagraph(text, letter);
      report.add_delivered_messages(mail.id());
    }
    memory.add_delivered_messages(mail.id());
  }
}

// An agent that did nothing after the last hold would do nothing after another.
bool HoldStop(const api::SessionBrief& brief, hooks::Memory& memory, std::string& text) {
  if (brief.parked_ms() != 0 || memory.held_since_tool()) return false;
  for (const api::SessionBrief::Work& item : brief.unfinished()) {
    int32_t& holds = (*memory.mutable_holds())[item.ref()];
    if (holds >= kMaxStopHolds) continue;
    ++holds;
    memory.set_held_since_tool(true);
    text = absl::StrCat(
        "[Yoke] You still hold unfinished work: ", ListItems(brief),
        ". Finish it and run `yoke items update ", item.ref(),
        " --status done`, or give it up with `yoke claims work release --item ", item.ref(),
        "`. To keep the claim while you wait for something or someone, make `yoke sessions touch "
        "--mode parked --reason REASON` your last action.");
    return true;
  }
  return false;
}

bool ChangesPresence(Report::Kind kind, const HookEvent& event, absl::Time now,
                     const Report& last) {
  if (kind == Report::NONE) return false;
  return !IsToolUse(kind) || !IsToolUse(last.kind()) || last.model() != event.model ||
         now >= absl::FromUnixMicros(last.at_micros()) + kPresenceInterval;
}

void Remember(const Report& report, const HookEvent& event, Report& last) {
  last.set_kind(report.kind());
  last.set_at_micros(report.at_micros());
  last.set_model(event.model);
}

void Describe(const HookEvent& event, const HookContext& context, const hooks::Memory& memory,
              Report& report) {
  report.set_session_id(event.session_id);
  report.set_at_micros(absl::ToUnixMicros(context.now));
  report.set_harness(memory.harness());
  report.set_surface(event.surface);
  // A process is named only to its own computer, which needs it to wake or stop the session.
  report.set_pid(memory.pid());
  report.set_start_ticks(memory.start_ticks());
  if (!IsToolUse(report.kind()) || !memory.has_last()) {
    report.set_launch_id(context.launch_id);
    report.set_launch_token(context.launch_token);
  }
  if (context.disclosure < HookDisclosure::kPresence) return;
  report.set_project(context.project);
  if (!event.from_subagent) {
    report.set_directory(ValidUtf8(memory.directory()));
    report.set_model(event.model);
    report.set_effort(event.effort);
    report.set_context_window(event.context_window);
  }
  if (context.disclosure < HookDisclosure::kActivity) return;
  report.set_tool(event.tool);
  report.set_duration_ms(event.duration_ms);
}

}  // namespace

void AddParagraph(std::string& text, std::string_view paragraph) {
  absl::StrAppend(&text, text.empty() || paragraph.empty() ? "" : "\n\n", paragraph);
}

bool IsEcho(uint64_t payload_digest, HookLevel level, absl::Time now, hooks::Memory& memory) {
  const uint32_t bit = 1U << static_cast<int>(level);
  auto& sightings = *memory.mutable_sightings();
  // The nth time that one level brings a payload matches the nth time that another does.
  for (hooks::Memory::Sighting& sighting : sightings) {
    if (sighting.digest() != payload_digest || (sighting.levels() & bit) != 0 ||
        now > absl::FromUnixSeconds(sighting.at_seconds()) + kEchoWindow) {
      continue;
    }
    sighting.set_levels(sighting.levels() | bit);
    return true;
  }
  if (sightings.size() >= kRememberedSightings) sightings.erase(sightings.begin());
  hooks::Memory::Sighting& sighting = *sightings.Add();
  sighting.set_digest(payload_digest);
  sighting.set_levels(bit);
  sighting.set_at_seconds(absl::ToUnixSeconds(now));
  return false;
}

HookDecision DecideHook(const HookEvent& event, const HookContext& context,
                        const api::SessionBrief& brief, hooks::Memory& memory) {
  HookDecision decision;
  Report report;
  report.set_kind(ReportKind(event.kind));
  // Compaction happens inside a turn as well, so it says nothing about the session's state.
  if (event.context_lost) {
    report.set_kind(Report::NONE);
    memory.set_oriented(false);
  }
  // A subagent works on while its parent waits for the user.
  if (!event.from_subagent)
    memory.set_at_permission_prompt(event.kind == HookKind::kPermissionAsked);
  if (event.from_subagent && memory.at_permission_prompt()) report.set_kind(Report::NONE);
  if (IsToolUse(report.kind()) || event.kind == HookKind::kPrompt) {
    memory.set_held_since_tool(false);
  }

  if (!event.from_subagent &&
      (event.kind == HookKind::kPrompt || event.kind == HookKind::kToolStarted)) {
    report.set_ends_parking_ms(brief.parked_ms());
  }

  const HookCarries carries = event.from_subagent ? HookCarries::kNothing : event.carries;
  const bool stopping = event.kind == HookKind::kStopping;
  if (carries != HookCarries::kNothing && !stopping && !memory.oriented() &&
      !context.project.empty()) {
    decision.text = Orientation(event, context, brief);
    memory.set_oriented(true);
  }
  if (carries == HookCarries::kEverything) {
    Deliver(brief, memory, decision.text, report);
    decision.has_room = !stopping && decision.text.size() < kMaxHookTextBytes / 2;
    if (stopping && (!decision.text.empty() || HoldStop(brief, memory, decision.text))) {
      report.set_kind(Report::STOP_HELD);
    }
  }

  decision.kind = report.kind();
  const bool news = context.disclosure == HookDisclosure::kActivity ||
                    report.ends_parking_ms() != 0 || !report.delivered_messages().empty() ||
                    ChangesPresence(report.kind(), event, context.now, memory.last());
  if (context.disclosure == HookDisclosure::kNothing) report.set_kind(Report::NONE);
  if (!news || (report.kind() == Report::NONE && report.delivered_messages().empty())) {
    return decision;
  }
  Describe(event, context, memory, report);
  Remember(report, event, *memory.mutable_last());
  decision.report = std::move(report);
  return decision;
}

std::optional<Report> ReportPresence(const HookEvent& event, Report::Kind kind, absl::Time now,
                                     hooks::Memory& memory) {
  if (!ChangesPresence(kind, event, now, memory.last_presence())) return std::nullopt;
  Report report;
  report.set_kind(kind);
  Describe(event, {.now = now, .disclosure = HookDisclosure::kPresence}, memory, report);
  Remember(report, event, *memory.mutable_last_presence());
  return report;
}

}  // namespace yoke
