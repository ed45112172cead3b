#include "relay/guard/commands.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "relay/guard/words.h"

namespace yoke {
namespace {

using Words = std::span<const std::string>;

enum class Operands : uint8_t {
  kNone,
  kPaths,
  kSearch,  // A pattern, unless an option gave one or asks for none; then paths.
  kRange,   // Lines to print, then paths.
  kScript,  // A test file, then paths.
  kLabels,
  kFolders,  // To create.
};

// All but `operands` are regular expressions for whole words. No option here takes a file's name,
// which could then hide in the same word.
struct Rule {
  std::string_view start;  // One for each word, with spaces between.
  Operands operands;
  std::string_view options;
  std::string_view text_options;  // The word after one of these is neither option nor path.
};

constexpr std::string_view kGitOptions =
    R"(-[0-9]+|-[psbuwz]+|-[nU][0-9]*|--(oneline|stat|shortstat|numstat|name-only|name-status|)"
    R"(short|branch|cached|staged|graph|decorate|all|follow|check|no-color|no-patch|others|)"
    R"(exclude-standard|abbrev-ref|show-toplevel|porcelain)|)"
    R"(--(format|pretty|since|author|grep|max-count|unified|porcelain|untracked-files)=.*)";
constexpr std::string_view kPytestOptions =
    R"(-[qvxsl]+|-r[a-zA-Z]+|--(quiet|verbose|exitfirst|lf|ff|co|collect-only|no-header|)"
    R"(disable-warnings|tb=\w+|maxfail=\d+|durations=\d+))";

constexpr Rule kRules[] = {
    {"pwd", Operands::kNone},
    {"ls", Operands::kPaths, "-[1aAdFhlrRSt]+"},
    {"cat", Operands::kPaths, "-[Abns]+"},
    {"nl", Operands::kPaths, "-ba"},
    {"head|tail", Operands::kPaths, R"(-[nc]?\+?\d+)", "-[nc]"},
    {"wc", Operands::kPaths, "-[clmw]+"},
    {"diff", Operands::kPaths, "-[quw]+"},
    {"sed -n", Operands::kRange},
    {"grep", Operands::kSearch,
     R"(-[cEFhHiIlLnoqrsvwx]+|-[ABCm]\d+|--(include|exclude|exclude-dir)=.*)", "-[eABCm]"},
    {"rg", Operands::kSearch,
     R"(-[cFHiIlnNoqsSUuvwx]+|-[ABCm]\d+|--(files|hidden|no-heading|line-number|(glob|type)=.*))",
     "-[egtTABCm]|--glob|--type"},
    {"find", Operands::kPaths, "-(not|o|a|print|prune|empty)",
     "-(i?name|i?path|type|maxdepth|mindepth|size)"},
    {"mkdir", Operands::kFolders, "-p"},
    {"git status|diff|log|show|blame|ls-files|rev-parse", Operands::kPaths, kGitOptions},
    {"git branch", Operands::kNone, "--show-current|--list|-[arv]+"},

    {"pytest", Operands::kPaths, kPytestOptions, "-[km]"},
    {"python3? -m pytest", Operands::kPaths, kPytestOptions, "-[km]"},
    {"python3? -m unittest", Operands::kPaths, "-[bfqvs]", "-[kp]"},
    {"python3?", Operands::kScript, "-v"},
    {"npm|pnpm|yarn|bun test", Operands::kPaths, "--silent|--run", "-t"},
    {"npm|pnpm|yarn|bun run test", Operands::kPaths, "--silent|--run", "-t"},
    {"node --test", Operands::kPaths},
    {"go test", Operands::kPaths, R"(-(v|race|short|cover|failfast|(run|count|timeout)=.*))",
     "-(run|count|timeout)"},
    {"cargo test", Operands::kPaths,
     "-[qv]|--(quiet|lib|tests|doc|workspace|all-features|release|offline|locked|nocapture)",
     "-p|--(package|test|features)"},
    {"make test|check", Operands::kNone, R"(-j\d*|-[ks])"},
    {"ctest", Operands::kNone, R"(-j\d*|-V|--output-on-failure)", "-[RE]"},
    {"bazel|bazelisk test", Operands::kLabels, R"(--test_(output|filter)=.*)"},
    {R"(mvn|\./mvnw|gradle|\./gradlew|dotnet|swift test)", Operands::kNone, "-q|--offline"},
    {"mix test", Operands::kPaths},
    {"rspec", Operands::kPaths},
    {"bundle exec rspec", Operands::kPaths},
};

bool Matches(std::string_view word, std::string_view pattern) {
  return !pattern.empty() && RE2::FullMatch(word, RE2(pattern));
}

// How many of `words` the rule's start accounts for; none if it is not theirs.
size_t MatchStart(const Rule& rule, Words words) {
  size_t matched = 0;
  for (const std::string_view pattern : absl::StrSplit(rule.start, ' ')) {
    if (matched == words.size() || !Matches(words[matched], pattern)) return 0;
    ++matched;
  }
  return matched;
}

absl::Status Unknown(std::string_view word) {
  return absl::PermissionDeniedError(
      absl::StrCat("\"", word, "\" is not among the arguments known to be harmless"));
}

absl::Status JudgeOperands(Operands kind, std::span<const std::string_view> operands,
                           const GuardedFolder& folder) {
  if (kind == Operands::kRange || kind == Operands::kScript) {
    const std::string_view first = operands.empty() ? "" : operands[0];
    if (!Matches(first, kind == Operands::kRange ? R"((\d+|\$)(,(\d+|\$))?p)"
                                                 : R"((\w[\w/]*/)?(test_\w+|\w+_test)\.py)")) {
      return Unknown(first);
    }
  }
  if ((kind == Operands::kSearch || kind == Operands::kRange) && !operands.empty()) {
    operands = operands.subspan(1);
  }
  for (const std::string_view operand : operands) {
    if (kind == Operands::kNone) return Unknown(operand);
    if (kind == Operands::kLabels) {
      if (!Matches(operand, R"([\w/.:+-]+)")) return Unknown(operand);
    } else {
      ABSL_RETURN_IF_ERROR(kind == Operands::kFolders ? folder.MayEdit(operand)
                                                      : folder.MayRead(operand));
    }
  }
  return absl::OkStatus();
}

// An option is judged as one even after "--", which not every program honours.
absl::Status JudgeArguments(const Rule& rule, Words arguments, const GuardedFolder& folder) {
  std::vector<std::string_view> operands;
  Operands kind = rule.operands;
  bool after_separator = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word == "--") {
      after_separator = true;
    } else if (!word.starts_with('-')) {
      operands.push_back(word);
    } else if (Matches(word, rule.text_options) && !after_separator) {
      ++i;
      if (i == arguments.size() || arguments[i].starts_with('-')) return Unknown(word);
    } else if (!Matches(word, rule.options) || (after_separator && kind == Operands::kSearch)) {
      return Unknown(word);
    }
    if (kind == Operands::kSearch && (word == "-e" || word == "--files")) kind = Operands::kPaths;
  }
  return JudgeOperands(kind, operands, folder);
}

}  // namespace

absl::Status JudgeCommand(std::string_view command, const GuardedFolder& folder,
                          std::span<const std::string> own_tests) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> words, LiteralWords(command));
  for (const std::string& test : own_tests) {
    const absl::StatusOr<std::vector<std::string>> start = LiteralWords(test);
    if (start.ok() && std::ranges::mismatch(*start, words).in1 == start->end()) {
      return JudgeArguments({.operands = Operands::kPaths}, Words(words).subspan(start->size()),
                            folder);
    }
  }
  for (const Rule& rule : kRules) {
    if (const size_t matched = MatchStart(rule, words); matched > 0) {
      return JudgeArguments(rule, Words(words).subspan(matched), folder);
    }
  }
  return absl::PermissionDeniedError("it neither reads files nor runs tests");
}

}  // namespace yoke
