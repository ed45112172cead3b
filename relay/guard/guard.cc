#include "relay/guard/guard.h"

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "relay/guard/commands.h"
#include "relay/guard/folder.h"
#include "relay/guard/patch.h"
#include "relay/harness/manifest.h"

namespace yoke {
namespace {

constexpr std::string_view kAlive = "guard.alive";
constexpr std::string_view kStopped = "guard.stopped";

absl::Status JudgeAction(const ToolAction& action, const GuardedFolder& folder,
                         std::span<const std::string> own_tests) {
  if (!IsWithin(CanonicalPath(folder.directory), folder.root)) {
    return absl::PermissionDeniedError("the agent has left the run's folder");
  }
  switch (action.kind) {
    case ToolAction::Kind::kHarmless:
      return absl::OkStatus();
    case ToolAction::Kind::kRead:
      return folder.MayRead(action.subject);
    case ToolAction::Kind::kEdit:
      return folder.MayEdit(action.subject);
    case ToolAction::Kind::kPatch:
      return JudgePatch(action.subject, folder);
    case ToolAction::Kind::kCommand:
      return JudgeCommand(action.subject, folder, own_tests);
    case ToolAction::Kind::kUnknown:
      break;
  }
  return absl::PermissionDeniedError("it neither reads, edits nor runs tests");
}

std::string Brief(std::string_view text) { return Ellipsize(OneLine(Utf8Prefix(text, 1000)), 160); }

}  // namespace

absl::Status JudgeToolCall(const GuardHarness& harness, std::string_view payload,
                           const std::string& folder, std::span<const std::string> own_tests) {
  const Json call = ParseJson(payload, "the tool call").value_or(Json());
  const std::string_view tool = StringMember(call, "tool_name");
  GuardedFolder guarded{CanonicalPath(folder), std::string(StringMember(call, "cwd"))};
  if (tool.empty() || !guarded.directory.starts_with('/')) {
    return absl::PermissionDeniedError("A tool call could not be read.");
  }
  // Any agent may carry on in this folder later.
  for (const Manifest* agent : AllManifests()) guarded.agent_names.push_back(agent->home_folder);
  for (const GuardHarness& each : Registered<GuardHarness>::All()) {
    guarded.agent_names.insert(guarded.agent_names.end(), each.own_names.begin(),
                               each.own_names.end());
  }
  const ToolAction action = harness.read_call(tool, Member(call, "tool_input"));
  const absl::Status verdict = JudgeAction(action, guarded, own_tests);
  if (verdict.ok()) return absl::OkStatus();
  const std::string what = action.kind == ToolAction::Kind::kCommand
                               ? absl::StrCat("`", Brief(action.subject), "`")
                               : Brief(tool);
  return absl::PermissionDeniedError(
      absl::StrCat(what, " was not allowed, because ", Brief(verdict.message()), "."));
}

GuardHooks HooksAround(std::span<const std::string> judge, const std::string& state) {
  // Both agents let a call through when its hook fails in any other way than by exiting 2.
  constexpr std::string_view kBeforeTool =
      "if [ ! -e $0 ]; then { why=$$($1 2>&1 >&3); } 3>&1 && exit 0; "
      "printf '%s\\n' \"$$why\" >>$0; fi; echo 'This run is being stopped.' >&2; exit 2";
  const std::string script =
      absl::Substitute(kBeforeTool, ShellQuote(JoinPath(state, kStopped)), ShellJoin(judge));
  // Named, since an agent may run hooks in its user's shell, whichever that is.
  const auto in_sh = [](std::string_view text) { return "/bin/sh -c " + ShellQuote(text); };
  return {.on_prompt = in_sh(": >" + ShellQuote(JoinPath(state, kAlive))),
          .before_tool = in_sh(script)};
}

std::optional<std::string> GuardObjection(const std::string& state, bool model_answered) {
  // The file is empty for a moment after it was created.
  if (const std::string said = ReadFile(JoinPath(state, kStopped)).value_or(""); !said.empty()) {
    const std::string reason = OneLine(said.substr(0, said.find('\n')));
    return reason.empty() ? "The guard did not finish judging a tool call." : reason;
  }
  if (model_answered && !Exists(JoinPath(state, kAlive))) {
    return "The agent does not run hooks on this computer, so nothing could guard it.";
  }
  return std::nullopt;
}

}  // namespace yoke
