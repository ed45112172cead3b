// yield usage.

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "base/refusal.h"
#include "base/text.h"
#include "relay/capture/discovery.h"
#include "relay/harness/manifest.h"
#include "yoke/api/capture/capture.pb.h"
#include "yoke/cli/capture/connection.h"
#include "yoke/cli/command.h"

namespace yoke {
namespace {

void GatherIntoLocalDays(api::TokenUsage& usage) {
  const absl::TimeZone zone = absl::LocalTimeZone();
  std::map<absl::CivilDay, api::TokenCounts> days;
  for (const api::TokenUsageRow& row : usage.rows()) {
    int64_t seconds = 0;
    if (!absl::SimpleAtoi(row.key(), &seconds)) continue;
    api::TokenCounts& sum = days[absl::ToCivilDay(absl::FromUnixSeconds(seconds), zone)];
    const api::TokenCounts& part = row.tokens();
    sum.set_input_tokens(sum.input_tokens() + part.input_tokens());
    sum.set_output_tokens(sum.output_tokens() + part.output_tokens());
    sum.set_cache_write_tokens(sum.cache_write_tokens() + part.cache_write_tokens());
    sum.set_cache_read_tokens(sum.cache_read_tokens() + part.cache_read_tokens());
    sum.set_responses(sum.responses() + part.responses());
  }
  usage.clear_rows();
  for (auto& [day, tokens] : days) {
    api::TokenUsageRow& row = *usage.add_rows();
    row.set_key(day.year() <= 1970 ? "unknown" : absl::FormatCivilTime(day));
    *row.mutable_tokens() = std::move(tokens);
  }
}

absl::StatusOr<api::TokenUsage> Usage(Context& context, const api::TokenUsageRequest& given) {
  api::TokenUsageRequest request = given;
  if (!request.agent().empty()) {
    const Manifest* agent = FindManifest(request.agent());
    if (agent == nullptr || FindTranscriptFormat(agent->id) == nullptr) {
      const auto first = [](std::string* out, const auto& home) { *out += home.first; };
      return UsageError(
          absl::StrCat("No sessions of an agent \"", request.agent(), "\" are captured."),
          "Use one of: " + absl::StrJoin(AgentHomePaths({}), ", ", first));
    }
    request.set_agent(agent->id);
  }
  ABSL_RETURN_IF_ERROR(UseCaptureConnection(context));
  ABSL_ASSIGN_OR_RETURN(auto usage, context.Call<api::TokenUsage>("capture.usage", request));
  if (usage.by() == "day") GatherIntoLocalDays(usage);
  return usage;
}

// "1,234,567", right-aligned under a heading of `width`.
std::string Figure(int64_t count, size_t width) {
  std::string digits = absl::StrCat(count);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits.size() < width ? std::string(width - digits.size(), ' ') + digits : digits;
}

void Render(const api::TokenUsage& usage, Terminal& out) {
  if (usage.rows().empty()) {
    out.Line("No usage is captured.");
    return;
  }
  const auto figures = [](const api::TokenCounts& tokens) {
    return absl::StrCat(Figure(tokens.input_tokens(), 15), Figure(tokens.output_tokens(), 15),
                        Figure(tokens.cache_write_tokens(), 16),
                        Figure(tokens.cache_read_tokens(), 18), "  ");
  };
  out.Line(absl::StrCat("          INPUT         OUTPUT     CACHE WRITE        CACHE READ  ",
                        absl::AsciiStrToUpper(usage.by())),
           Style::kDim);
  for (const api::TokenUsageRow& row : usage.rows()) {
    out.Write(figures(row.tokens())).Write(OneLine(row.key()));
    out.Line(row.title().empty() ? "" : "  " + Ellipsize(OneLine(row.title()), 50), Style::kDim);
  }
  out.Line(figures(usage.totals()) + "total", Style::kBold);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yield usage", "Count tokens, each response once", &Usage, &Render),
});

}  // namespace
}  // namespace yoke
