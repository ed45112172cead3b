// Whatever is allowed must be harmless by a second, cruder reckoning.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "base/text.h"
#include "relay/guard/commands.h"
#include "relay/guard/guard.h"
#include "relay/guard/patch.h"
#include "relay/guard/words.h"

namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const yoke::GuardedFolder folder{"/nonexistent/run", "/nonexistent/run"};
  if (yoke::JudgeCommand(text, folder).ok()) {
    const auto words = yoke::LiteralWords(text);
    Require(words.ok());
    for (const char* program : {"rm", "sh", "bash", "env", "xargs", "sudo", "curl", "mv"}) {
      Require(words->front() != program);
    }
    Require(words->front() != "git" || ((*words)[1] != "push" && (*words)[1][0] != '-'));
    Require(std::ranges::count(*words, "-delete") + std::ranges::count(*words, "-exec") == 0);
    const std::string_view line = text.substr(0, text.rfind(" 2>&1"));
    Require(text.find_first_of("'\"") != std::string_view::npos ||
            line.find_first_of(";&|<>$`()\\*") == std::string_view::npos);
  }
  if (yoke::JudgePatch(text, folder).ok()) {
    Require(!absl::StrContains(text, "\n*** Delete") && !absl::StrContains(text, "\n*** Move"));
  }
  if (folder.MayEdit(text).ok()) {
    const std::string path = "/" + std::string(text) + "/";
    Require(!absl::StrContains(path, "/../") && !absl::StrContainsIgnoreCase(path, "/.git/"));
    Require(text[0] != '/' || absl::StrContains(text, "nonexistent"));
  }
  for (const yoke::GuardHarness& harness : yoke::Registered<yoke::GuardHarness>::All()) {
    const absl::Status verdict = yoke::JudgeToolCall(harness, text, folder.root);
    Require(verdict.message() == yoke::OneLine(verdict.message()));
  }
  return 0;
}
