#include "yoke/engine/snapshots/attribution.h"

#include <algorithm>
#include <span>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/file.h"

namespace yoke {
namespace {

// Of one simple command. A wrong guess costs only a label, so quoting is ignored.
std::vector<std::string_view> Targets(std::span<const std::string_view> words) {
  std::vector<std::string_view> targets, operands;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool redirected = i > 0 && (words[i - 1] == ">" || words[i - 1] == "<");
    if (words[i] == ">" || words[i] == "<" || words[i].starts_with('-')) continue;
    if (!redirected) operands.push_back(words[i]);
    if (redirected && words[i - 1] == ">") targets.push_back(words[i]);
  }
  if (!operands.empty() && operands[0] == "git") operands.erase(operands.begin());
  if (operands.size() < 2) return targets;
  const std::string_view program = Basename(operands[0]);
  const bool in_place = std::ranges::any_of(words, [](std::string_view word) {
    return word.starts_with("-i") || word == "-pi" || word.starts_with("--in-place");
  });
  if (program == "cp" || program == "ln") targets.push_back(operands.back());
  if (program == "rm" || program == "mv" || program == "tee" || program == "touch" ||
      program == "chmod" || (in_place && (program == "sed" || program == "perl"))) {
    targets.insert(targets.end(), operands.begin() + 1, operands.end());
  }
  return targets;
}

}  // namespace

void TurnAuthorship::AddCommand(std::string_view command, std::string_view root) {
  const std::string spaced = absl::StrReplaceAll(command, {{">", " > "}, {"<", " < "}});
  for (const std::string_view simple : absl::StrSplit(spaced, absl::ByAnyChar(";|&\n()"))) {
    const std::vector<std::string_view> words =
        absl::StrSplit(simple, absl::ByAnyChar(" \t'\""), absl::SkipEmpty());
    for (std::string_view target : Targets(words)) {
      target = absl::StripPrefix(absl::StripPrefix(target, absl::StrCat(root, "/")), "./");
      targets_.emplace(absl::StripSuffix(target, "/"));
    }
  }
}

bool TurnAuthorship::Wrote(std::string_view path) const {
  if (written_.contains(path)) return true;
  if (targets_.empty()) return false;
  for (size_t begin = 0;;) {
    const std::string_view rest = path.substr(begin);
    for (size_t end = 0; end != std::string_view::npos;) {
      end = rest.find('/', end + 1);
      if (targets_.contains(rest.substr(0, end))) return true;
    }
    begin = path.find('/', begin) + 1;
    if (begin == 0) return false;
  }
}

}  // namespace yoke
