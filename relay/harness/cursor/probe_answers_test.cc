#include "relay/harness/cursor/probe_answers.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/testing.h"

namespace yoke {
namespace {

std::vector<std::string> Rows(std::string_view output) {
  std::vector<std::string> rows;
  const fleet::ModelListing listing = CursorModels(output);
  for (const fleet::ModelEntry& entry : listing.models()) {
    rows.push_back(
        absl::StrCat(entry.model(), "|", entry.description(), entry.is_default() ? "*" : ""));
  }
  return rows;
}

TEST(CursorModelsTest, ReadsRowsThroughTheirDecoration) {
  EXPECT_THAT(Rows("Loading\r\x1b[2K\x1b[1mAvailable models\x1b[0m\r\n\r\n"
                   "auto - Auto (default)\r\n"
                   "\x1b[36mgrok-4.7-high-fast\x1b[39m - Grok 4.7  High Fast\u200b  (current)\r\n"
                   "bare-1\n"
                   "opus - Opus 1M (Thinking)\n"
                   "auto - Again\n\n"
                   "Tip: use --model <id>\nlate - Late\n"),
              testing::ElementsAre("auto|Auto", "grok-4.7-high-fast|Grok 4.7 High Fast*", "bare-1|",
                                   "opus|Opus 1M (Thinking)"));
}

TEST(CursorModelsTest, AMessageIsNotAModel) {
  EXPECT_THAT(Rows("Unauthorized\nError: try again - later\n"), testing::IsEmpty());
}

}  // namespace
}  // namespace yoke
