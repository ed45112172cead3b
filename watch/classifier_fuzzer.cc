// The input is a pattern, a newline and output. However the output is cut, the classifier must find
// the lines that the pattern matches one by one. It is also tried as a wrapper's file.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_split.h"
#include "base/escapes/escapes.h"
#include "watch/classifier.h"
#include "watch/wrapper.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using yoke::watch::LineKind;
  const std::string_view input(reinterpret_cast<const char*>(data), std::min<size_t>(size, 4096));
  yoke::watch::ParseWrapper("name", input, "input").IgnoreError();
  const auto [pattern, output] =
      std::pair<std::string, std::string_view>(absl::StrSplit(input, absl::MaxSplits('\n', 1)));
  if (pattern.size() > 60) return 0;
  auto classifier = yoke::watch::Classifier::Create({.urgent = {pattern}}, /*all_progress=*/false);
  if (!classifier.ok()) return 0;

  std::vector<std::string> expected;
  for (const std::string_view raw : absl::StrSplit(output, absl::ByAnyChar("\r\n"))) {
    std::string line = yoke::StripEscapes(raw);
    if (classifier->Classify(line) == LineKind::kUrgent) expected.push_back(std::move(line));
  }
  for (const size_t step : {size_t{1}, size_t{7}, input.size()}) {
    std::vector<std::string> found;
    const auto sink = [&](LineKind, std::string_view line) { found.emplace_back(line); };
    for (size_t i = 0; i < output.size(); i += step) classifier->Feed(output.substr(i, step), sink);
    classifier->Finish(sink);
    CHECK(found == expected);
  }
  return 0;
}
