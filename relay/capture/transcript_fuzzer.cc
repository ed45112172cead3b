// Reads the input as each agent's file: in one step, and with the state stored and loaded after
// every line. The two must agree.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "relay/capture/json_line.h"
#include "relay/capture/line_source.h"
#include "relay/capture/session_builder.h"
#include "relay/capture/transcript.h"

namespace yoke {
namespace {

std::string Derive(const TranscriptFormat& format, std::string_view file, bool line_by_line) {
  capture::Progress progress = NewProgress(format, {.id = "a", .conversation_id = "a"});
  JsonLineParser parser;
  std::map<int, std::string> turns;
  for (std::string_view rest = file; !rest.empty();) {
    std::vector<capture::Entry> entries;
    SessionBuilder builder(format, progress, &entries);
    do {
      const auto offset = static_cast<int64_t>(file.size() - rest.size());
      const JsonLineParser::Result line = parser.Parse(TakeLine(rest));
      format.facts(line.object);
      builder.Read(line, offset);
    } while (!line_by_line && !rest.empty());
    capture::Append step;
    builder.Flush(step);
    for (const capture::Turn& turn : step.turns()) turns[turn.number()] = turn.SerializeAsString();
    for (const capture::Entry& entry : entries) CHECK_EQ(ValidUtf8(entry.text()), entry.text());
    CHECK(progress.ParseFromString(progress.SerializeAsString()));
  }
  std::string derived = progress.session().SerializeAsString();
  for (int number = 1; number <= progress.session().turn_count(); ++number) {
    absl::StrAppend(&derived, turns.at(number));
  }
  return derived;
}

}  // namespace
}  // namespace yoke

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view file(reinterpret_cast<const char*>(data), size);
  for (const auto& format : yoke::Registered<yoke::TranscriptFormat>::All()) {
    CHECK_EQ(yoke::Derive(format, file, false), yoke::Derive(format, file, true));
    format.name(file);
  }
  return 0;
}
