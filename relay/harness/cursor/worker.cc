// Cursor as a worker, after its documented stream-json output. It reports failures on stderr, and
// names its model by a display label, which is recorded but cannot be compared with a selector.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/strip.h"
#include "base/json.h"
#include "base/registry.h"
#include "relay/launcher/worker_harness.h"

namespace yoke {
namespace {

std::vector<std::string> Arguments(const WorkerInvocation& invocation) {
  std::vector<std::string> words = invocation.options;
  words.insert(words.end(), {"--print", "--output-format", "stream-json", "--workspace",
                             invocation.directory, "--trust"});
  if (invocation.bypass) words.emplace_back("--force");
  if (invocation.resume) words.insert(words.end(), {"--resume", invocation.session_id});
  return words;
}

std::optional<WorkerFault> ReadErrors(std::string_view errors) {
  if (MentionsAny(errors, {"cannot use this model"}) || NamesModelRefusal(errors)) {
    return WorkerFault::kModelRefused;
  }
  if (MentionsAny(errors, {"authentication required", "not logged in", "api key is invalid"})) {
    return WorkerFault::kSignedOut;
  }
  if (MentionsAny(errors, {"usage limit", "out of usage"})) return WorkerFault::kQuotaExhausted;
  if (MentionsAny(errors, {"rate limit"})) return WorkerFault::kRateLimited;
  return std::nullopt;
}

void ReadOutput(const Json& line, WorkerReading& reading) {
  const std::string_view type = StringMember(line, "type");
  const std::string_view subtype = StringMember(line, "subtype");
  const Json& content = Member(Member(line, "message"), "content");
  const Json& call = Member(line, "tool_call");
  if (type == "system" && subtype == "init") {
    reading.session_id = StringMember(line, "session_id");
    reading.served.set_model(StringMember(line, "model"));
  } else if (type == "assistant" && content.is_array()) {
    for (const Json& block : content) reading.Say(StringMember(block, "text"));
  } else if (type == "tool_call" && subtype == "started" && call.is_object() && !call.empty()) {
    reading.LogTool(absl::StripSuffix(call.begin().key(), "ToolCall"),
                    Member(call.front(), "args"));
  } else if (type == "result" && Member(line, "is_error") == true) {
    const std::string_view text = StringMember(line, "result");
    reading.Stumble(ReadErrors(text).value_or(WorkerFault::kOther), text);
  } else if (type == "result") {
    reading.CompleteTurn();
  }
}

const Registered<WorkerHarness> kWorker({
    .surface = "cursor-cli",
    .arguments = Arguments,
    .read_output = ReadOutput,
    .read_errors = ReadErrors,
});

}  // namespace
}  // namespace yoke
