// Codex as a worker: `codex exec --json`. Its output names neither the model nor the quota, which
// are read from the thread's rollout.

#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/json.h"
#include "base/registry.h"
#include "relay/harness/codex/probe_answers.h"
#include "relay/launcher/worker_harness.h"

namespace yoke {
namespace {

// A resumed thread keeps its recorded folder and sandbox unless they are given before `resume`.
std::vector<std::string> Arguments(const WorkerInvocation& invocation) {
  std::vector<std::string> words = {"exec"};
  words.insert(words.end(), invocation.options.begin(), invocation.options.end());
  words.insert(words.end(), {"--json", "--skip-git-repo-check", "--cd", invocation.directory});
  if (invocation.bypass) words.emplace_back("--dangerously-bypass-approvals-and-sandbox");
  words.emplace_back("--dangerously-bypass-hook-trust");
  // A login shell would reset PATH, and lose our programs.
  words.insert(words.end(), {"-c", "allow_login_shell=false"});
  if (invocation.resume) words.insert(words.end(), {"resume", invocation.session_id});
  words.emplace_back("-");
  return words;
}

void ReadError(std::string_view text, WorkerReading& reading) {
  // Some refusals are the provider's whole reply.
  const Json reply = ParseJson(text, "the error").value_or(Json());
  const Json& error = Member(reply, "error");
  const std::string_view parameter = StringMember(error, "param");
  if (error.is_object()) text = StringMember(error, "message");
  if (const std::string_view detail = StringMember(reply, "detail"); !detail.empty()) text = detail;

  // The first retry may carry a refreshed token.
  if (text.starts_with("Reconnecting... 1/")) return reading.Log("retrying", text);
  if (MentionsAny(
          text, {"status 401", "missing environment variable", "not logged in", "sign in again"})) {
    reading.Stop(WorkerFault::kSignedOut, text);
  } else if (MentionsAny(text, {"usage limit", "quota exceeded", "out of credits"})) {
    reading.Stop(WorkerFault::kQuotaExhausted, text);
  } else if (parameter == "model" || parameter.starts_with("reasoning") ||
             NamesModelRefusal(text)) {
    reading.Stop(WorkerFault::kModelRefused, text);
  } else {
    const bool busy = MentionsAny(text, {"status: 429", "status 429", "rate limit", "at capacity"});
    reading.Stumble(busy ? WorkerFault::kRateLimited : WorkerFault::kOther, text);
  }
}

// Items of type "error" are warnings, but for "model rerouted: ASKED -> SERVED (reason)".
void ReadWarning(std::string_view text, WorkerReading& reading) {
  const size_t arrow = text.find(" -> ");
  if (text.starts_with("model rerouted") && arrow != std::string_view::npos) {
    const std::string_view served = text.substr(arrow + 4);
    reading.served.set_model(served.substr(0, served.find(' ')));
    reading.Stop(WorkerFault::kModelReplaced, text);
  } else if (!absl::StrContains(text, "--dangerously-bypass-hook-trust")) {
    reading.Log("warning", text);
  }
}

void ReadItem(const Json& item, bool completed, WorkerReading& reading) {
  const std::string_view type = StringMember(item, "type");
  if (!completed) {
    if (type == "command_execution") reading.LogTool("shell", item);
    return;
  }
  if (type == "error") return ReadWarning(StringMember(item, "message"), reading);
  // The provider has answered, and Codex would have said by now if another model had.
  if (reading.served.model().empty()) reading.served.set_model(reading.announced_model);
  if (type == "agent_message") reading.Say(StringMember(item, "text"));
  if (const Json& changes = Member(item, "changes"); changes.is_array()) {
    for (const Json& change : changes) reading.LogTool(StringMember(change, "kind"), change);
  }
}

void ReadOutput(const Json& line, WorkerReading& reading) {
  const std::string_view type = StringMember(line, "type");
  if (type == "thread.started") reading.session_id = StringMember(line, "thread_id");
  if (type == "item.started" || type == "item.completed") {
    ReadItem(Member(line, "item"), type == "item.completed", reading);
  }
  if (type == "error") ReadError(StringMember(line, "message"), reading);
  if (type == "turn.failed") ReadError(StringMember(Member(line, "error"), "message"), reading);
  if (type == "turn.completed") reading.CompleteTurn();
}

std::optional<WorkerFault> ReadErrors(std::string_view errors) {
  if (MentionsAny(errors, {"not logged in", "codex login"})) return WorkerFault::kSignedOut;
  return std::nullopt;
}

// The file of that thread in sessions/YYYY/MM/DD, looked for from the newest back.
std::string FindRollout(const std::string& folder, const std::string& suffix, int depth) {
  const std::vector<std::string> names = ListDirectory(folder).value_or(std::vector<std::string>());
  for (const std::string& name : std::views::reverse(names)) {
    std::string path = JoinPath(folder, name);
    if (depth > 0) path = FindRollout(path, suffix, depth - 1);
    if (path.ends_with(suffix)) return path;
  }
  return "";
}

std::string FindTranscript(const std::string& home, const std::string& session_id) {
  return FindRollout(JoinPath(home, "sessions"), absl::StrCat("-", session_id, ".jsonl"), 3);
}

void ReadTranscript(const Json& line, WorkerReading& reading) {
  const Json& payload = Member(line, "payload");
  if (StringMember(line, "type") == "turn_context") {
    reading.announced_model = StringMember(payload, "model");
    reading.announced_effort = StringMember(payload, "effort");
  }
  const std::string_view event = StringMember(payload, "type");
  if (event != "token_count") return;
  reading.AddQuota(CodexRolloutMeter(Member(payload, "rate_limits"), reading.now));
  // Tokens are counted once the provider has answered.
  const Json& info = Member(payload, "info");
  if (!info.is_object()) return;
  if (reading.served.model().empty()) reading.served.set_model(reading.announced_model);
  reading.served.set_reasoning_effort(reading.announced_effort);
  if (const std::optional<int> window = CountMember(info, "model_context_window")) {
    reading.served.set_context_window(*window);
  }
}

const Registered<WorkerHarness> kWorker({
    .surface = "codex-cli",
    .arguments = Arguments,
    .read_output = ReadOutput,
    .read_errors = ReadErrors,
    .find_transcript = FindTranscript,
    .transcript_markers = {R"("turn_context")", R"("token_count")"},
    .read_transcript = ReadTranscript,
});

}  // namespace
}  // namespace yoke
