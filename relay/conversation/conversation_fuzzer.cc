// Whatever the lines hold, each agent's copy and retelling are whole JSON lines of a bounded size.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/strings/str_split.h"
#include "relay/conversation/format.h"
#include "relay/conversation/retelling.h"

namespace yoke {
namespace {

constexpr size_t kBudget = 2000;

void CheckLines(const std::string& content) {
  JsonLineParser parser;
  for (const std::string_view line : absl::StrSplit(content, '\n', absl::SkipEmpty())) {
    if (parser.Parse(line).damaged) std::abort();
  }
}

void Check(std::string_view lines) {
  const NewSessionFile file = {.id = "new", .folder = "/b", .note = "<moved/>"};
  for (const ConversationFormat& format : Registered<ConversationFormat>::All()) {
    CheckLines(format.copy(file, lines));
    const auto text = RetellLines(format.harness, {.max_bytes = kBudget},
                                  [&](LinesVisitor visit) { return visit(lines); });
    if (!text.ok()) std::abort();
    size_t bytes = 0;
    for (const TextMessage& message : text->messages) bytes += message.text.size();
    if (bytes > kBudget) std::abort();
    CheckLines(format.write(file, *text));
  }
}

}  // namespace
}  // namespace yoke

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  yoke::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
