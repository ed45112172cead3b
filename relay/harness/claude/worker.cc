// Claude Code as a worker: `claude -p` with stream-json output. It falls back to other models and
// drops an effort without failing, so what was served is checked against what was asked.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/json.h"
#include "base/registry.h"
#include "relay/harness/claude/probe_answers.h"
#include "relay/launcher/worker_harness.h"

namespace yoke {
namespace {

std::vector<std::string> Arguments(const WorkerInvocation& invocation) {
  std::vector<std::string> words = invocation.options;
  words.insert(words.end(), {"-p", "--output-format", "stream-json", "--verbose"});
  if (invocation.bypass) words.emplace_back("--dangerously-skip-permissions");
  words.insert(words.end(),
               {invocation.resume ? "--resume" : "--session-id", invocation.session_id});
  return words;
}

// "claude-opus-5" from a cloud's spelling, such as "us.anthropic.claude-opus-5-v1:0" or
// "claude-opus-5@20260101". Empty for a name that says nothing of the model, such as an alias.
std::string_view ModelId(std::string_view name) {
  const size_t start = name.find("claude-");
  if (start == std::string_view::npos) return "";
  name.remove_prefix(start);
  name = name.substr(0, name.find_first_of("@:["));
  for (const std::string_view suffix : {"-v1", "-v2", "-latest", "-0"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return name;
}

void CheckModel(std::string_view expected, std::string_view actual, WorkerReading& reading) {
  if (ModelId(expected).empty() || ModelId(actual).empty()) return;
  if (reading.SameModel(ModelId(expected), ModelId(actual))) return;
  reading.Stop(WorkerFault::kModelReplaced,
               absl::StrCat(actual, " was served in place of ", expected, "."));
}

bool NamesUsageLimit(std::string_view text) {
  return MentionsAny(text, {"usage limit", "credit balance", "spend limit"});
}

void ReadSystem(const Json& line, WorkerReading& reading) {
  const std::string_view subtype = StringMember(line, "subtype");
  if (subtype == "init") {
    reading.session_id = StringMember(line, "session_id");
    reading.announced_model = StringMember(line, "model");
    CheckModel(reading.asked.model(), reading.announced_model, reading);
  } else if (subtype == "model_fallback") {
    reading.Stop(WorkerFault::kModelReplaced, StringMember(line, "content"));
  } else if (subtype == "api_retry") {
    const std::string_view error = StringMember(line, "error");
    const std::string said =
        absl::StrCat(CountMember(line, "error_status").value_or(0), " ", error);
    // The first retry may carry a refreshed token. The other nine would take three minutes.
    if (error == "authentication_failed" && CountMember(line, "attempt") > 1) {
      reading.Stop(WorkerFault::kSignedOut, said);
    } else {
      reading.Log("retrying", said);
    }
  }
}

void ReadApiError(const Json& line, std::string_view text, WorkerReading& reading) {
  const std::string_view error = StringMember(line, "error");
  const int status = CountMember(line, "api_error_status").value_or(0);
  if (error == "authentication_failed") {
    reading.Stop(WorkerFault::kSignedOut, text);
  } else if (error == "billing_error" || StringMember(line, "api_error") == "usage_limit_reached" ||
             (NamesUsageLimit(text) && !MentionsAny(text, {"not your usage limit"}))) {
    reading.Stop(WorkerFault::kQuotaExhausted, text);
  } else if (error == "model_not_found" || (status == 400 && NamesModelRefusal(text))) {
    reading.Stop(WorkerFault::kModelRefused, text);
  } else {
    const bool busy = error == "rate_limit" || status == 429 || status == 529;
    reading.Stumble(busy ? WorkerFault::kRateLimited : WorkerFault::kOther, text);
  }
}

void ReadAssistant(const Json& line, WorkerReading& reading) {
  const Json& message = Member(line, "message");
  const Json& content = Member(message, "content");
  if (!content.is_array()) return;
  if (Member(line, "is_api_error_message") == true) {
    return ReadApiError(line, content.empty() ? "" : StringMember(content[0], "text"), reading);
  }
  if (const std::string_view model = StringMember(message, "model"); model != "<synthetic>") {
    if (!reading.must_stop) reading.served.set_model(model);
    CheckModel(reading.announced_model, model, reading);
  }
  for (const Json& block : content) {
    const std::string_view type = StringMember(block, "type");
    if (type == "text") reading.Say(StringMember(block, "text"));
    if (type == "tool_use") reading.LogTool(StringMember(block, "name"), Member(block, "input"));
  }
}

void ReadResult(const Json& line, WorkerReading& reading) {
  const Json& usage = Member(Member(line, "modelUsage"), reading.announced_model);
  if (const std::optional<int> window = CountMember(usage, "contextWindow")) {
    reading.served.set_context_window(*window);
    if (*window < reading.asked.context_window()) {
      reading.Stop(WorkerFault::kModelReplaced,
                   absl::StrCat("The window that was served holds ", *window, " tokens."));
    }
  }
  if (Member(line, "is_error") == false) return reading.CompleteTurn();
  if (reading.fault) return;
  const Json& errors = Member(line, "errors");
  reading.Stumble(WorkerFault::kOther, errors.is_array() && !errors.empty() && errors[0].is_string()
                                           ? errors[0].get_ref<const std::string&>()
                                           : StringMember(line, "result"));
}

void ReadOutput(const Json& line, WorkerReading& reading) {
  // A subagent may use any model, and its errors go to its parent.
  if (!Member(line, "parent_tool_use_id").is_null()) return;
  const std::string_view type = StringMember(line, "type");
  if (type == "system") ReadSystem(line, reading);
  if (type == "assistant") ReadAssistant(line, reading);
  if (type == "result") ReadResult(line, reading);
  if (type == "rate_limit_event") {
    reading.AddQuota(ClaudeEventMeter(Member(line, "rate_limit_info"), reading.now));
  }
}

std::optional<WorkerFault> ReadErrors(std::string_view errors) {
  if (MentionsAny(errors, {"requires accepting the disclaimer"})) {
    return WorkerFault::kBypassUnaccepted;
  }
  if (MentionsAny(errors, {"root/sudo privileges"})) return WorkerFault::kRunningAsRoot;
  return std::nullopt;
}

// The name of a project's folder is lossy and may be hashed, so every one is tried.
std::string FindTranscript(const std::string& home, const std::string& session_id) {
  const std::string projects = JoinPath(home, "projects");
  for (const std::string& folder : ListDirectory(projects).value_or(std::vector<std::string>())) {
    std::string path = absl::StrCat(projects, "/", folder, "/", session_id, ".jsonl");
    if (Exists(path)) return path;
  }
  return "";
}

// Only the transcript has the effort that was sent, and the reason for a retry.
void ReadTranscript(const Json& line, WorkerReading& reading) {
  if (Member(line, "isSidechain") == true) return;
  if (StringMember(line, "subtype") == "api_error") {
    const std::string_view said = StringMember(Member(line, "error"), "formatted");
    if (NamesUsageLimit(said)) reading.Stop(WorkerFault::kQuotaExhausted, said);
    return;
  }
  const std::string_view model = StringMember(Member(line, "message"), "model");
  if (StringMember(line, "type") != "assistant" || model.empty() || model == "<synthetic>") return;
  const std::string_view effort = StringMember(line, "effort");
  const std::string_view asked = reading.asked.reasoning_effort();
  if (reading.must_stop) return;
  reading.served.set_reasoning_effort(effort);
  if (!asked.empty() && effort != asked) {
    reading.Stop(WorkerFault::kModelReplaced,
                 absl::StrCat(model, " was run ", effort.empty() ? "with no effort" : "at effort ",
                              effort, " in place of ", asked, "."));
  }
}

const Registered<WorkerHarness> kWorker({
    .surface = "claude-cli",
    .takes_session_id = true,
    .arguments = Arguments,
    .read_output = ReadOutput,
    .read_errors = ReadErrors,
    .find_transcript = FindTranscript,
    .transcript_markers = {R"("type":"assistant")", R"("subtype":"api_error")"},
    .read_transcript = ReadTranscript,
});

}  // namespace
}  // namespace yoke
