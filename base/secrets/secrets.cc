#include "base/secrets/secrets.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "re2/re2.h"
#include "re2/set.h"

namespace yoke {
namespace {

// What starts a word: anything but a letter or digit, or an escape that ends in one (\n, \u000a,
// %20, a colour code).
constexpr std::string_view kWordStart =
    R"((?:^|[^A-Za-z0-9]|\\[nrtbf]|\\u[0-9A-Fa-f]{4}|%[0-9A-Fa-f]{2}|\[[0-9;]*m))";

bool Always(std::string_view) { return true; }

bool HasDigitAndLetter(std::string_view value) {
  return std::ranges::any_of(value, absl::ascii_isdigit) &&
         std::ranges::any_of(value, absl::ascii_isalpha);
}

// Tells "sk-3fJ9..." from "sk-learn-compatible-estimators".
bool LooksRandom(std::string_view value) {
  return HasDigitAndLetter(value) || std::ranges::count_if(value, absl::ascii_isupper) > 4;
}

bool IsLiteral(std::string_view value) {
  static const LazyRE2 kStandsForAnother = {
      R"((?i)[$<{%\[(].*|[*x.]+|(?:your|my)[-_].*|change_?me|password|string|example|placeholder|)"
      R"(redacted|required|optional|undefined|(?:~|\.\.?)?/[a-z_.-]+/.*)",
      RE2::Latin1};
  return !RE2::FullMatch(value, *kStandsForAnother);
}

// Outside quotes a value may be code: `token = self.tokens2`.
bool IsRandomLiteral(std::string_view value) {
  static const LazyRE2 kMember = {R"([A-Za-z_]+\d{0,2}(?:\.[A-Za-z_]+\d{0,2})+)", RE2::Latin1};
  return IsLiteral(value) && HasDigitAndLetter(value) && !RE2::FullMatch(value, *kMember);
}

struct Rule {
  std::string_view kind;
  // Group 1 is the secret. It never holds a double quote or part of an escape, so JSON stays whole.
  std::string_view pattern;
  bool (*accept)(std::string_view secret) = Always;
  bool starts_word = true;
};

// Where two overlap, the earlier names the kind.
constexpr Rule kRules[] = {
    {"private-key",
     R"((-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:[^"\\]|\\+[nrt/]|\\+u[0-9A-Fa-f]{4})+?)"
     R"(-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----))",
     Always, false},
    // One whose end was cut off, its lines perhaps numbered by the tool that read it.
    {"private-key",
     R"((-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----)"
     R"((?:(?:[\s\d|:+\x80-\xff]|\\+[nrt])+(?:[A-Za-z0-9+/=]|\\+/){16,})+))",
     Always, false},
    {"api-key", R"((sk-[A-Za-z0-9_-]{20,}))", LooksRandom},
    {"api-key", R"(((?:gsk_|xai-|pplx-|hf_|r8_|key_|lin_api_|ntn_|sbp_)[A-Za-z0-9]{30,}))",
     LooksRandom},
    {"github-token", R"((gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}))"},
    {"gitlab-token", R"((gl(?:pat|rt|dt|ptt)-[A-Za-z0-9_-]{20,}))"},
    {"aws-key", R"(((?:AKIA|ASIA)[A-Z0-9]{16})\b)"},
    {"google-key", R"((AIza[\w-]{35,}|ya29\.[\w.-]{30,}|GOCSPX-[\w-]{20,}))"},
    {"slack-token", R"(((?:xox[abeprs]|xapp)-[A-Za-z0-9-]{16,}))"},
    {"stripe-key", R"(((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}))"},
    {"registry-token", R"((npm_[A-Za-z0-9]{36,}|pypi-AgE[\w-]{40,}|dckr_pat_[\w-]{20,}))"},
    {"service-token",
     R"((SG\.[\w-]{20,}\.[\w-]{30,}|do[opr]_v1_[0-9a-f]{64}|shp(?:at|ss)_[0-9a-f]{32}|)"
     R"(hvs\.[\w-]{24,}|tskey-[A-Za-z0-9-]{24,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}))"},
    {"jwt", R"((eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}))"},
    {"webhook", R"((?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{24,}))"},
    {"password", R"(://[^\s"'\\/:@]*:([^\s"'\\/]+)@)", IsLiteral, false},
    {"token", R"((?i:bearer) +([\w.~+/=-]{16,}))", LooksRandom},
    {"token", R"((?i:authorization)\\*["']?: *\\*["']?(?i:basic|token) +([\w+/=-]{8,}))"},
    {"password", R"((?i:passw(?:or)?d|passphrase)\\*["']? *(?:=>|:=|[:=]) *\\*["']([^\s"'\\]{4,}))",
     IsLiteral, false},
    {"password", R"((?:PASSW(?:OR)?D|PASSPHRASE|_PASS|SECRET|--password)(?:=|: )([^\s"'\\`]{4,}))",
     IsLiteral, false},
    {"credential",
     R"((?i:passw(?:or)?d|secret|token|(?:api|access|secret|private|account|signing|encryption))"
     R"([_-]?key(?:_base)?)(?:\\*["'] *(?:=>|[:=]) *\\*["']| *(?::=|[:=]) *(?:\\*["'])?))"
     R"(([\w.~+/=!@#%^*-]{8,}))",
     IsRandomLiteral, false},
};

class Matchers {
 public:
  Matchers() : any_(RE2::Latin1, RE2::UNANCHORED) {
    for (const Rule& rule : kRules) {
      const std::string pattern = absl::StrCat(rule.starts_word ? kWordStart : "", rule.pattern);
      each_.push_back(std::make_unique<RE2>(pattern, RE2::Latin1));
      any_.Add(pattern, nullptr);
    }
    any_.Compile();
  }

  // The rules worth running, found in one pass; all of them if that pass fails.
  std::vector<int> Candidates(std::string_view text) const {
    std::vector<int> rules;
    RE2::Set::ErrorInfo error{};
    if (!any_.Match(text, &rules, &error) && error.kind != RE2::Set::kNoError) {
      rules.resize(each_.size());
      for (size_t i = 0; i < rules.size(); ++i) rules[i] = i;
    }
    std::ranges::sort(rules);
    return rules;
  }

  const RE2& of(int rule) const { return *each_[rule]; }

 private:
  RE2::Set any_;
  std::vector<std::unique_ptr<RE2>> each_;
};

// Group 1 of each match.
std::vector<std::string_view> Captures(const RE2& pattern, std::string_view text) {
  std::vector<std::string_view> captures;
  std::array<std::string_view, 2> groups;
  for (size_t at = 0; pattern.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), 2);
       at = groups[1].end() - text.begin()) {
    captures.push_back(groups[1]);
  }
  return captures;
}

// Whether `part` lies within one of `values`, which are in order. A whole value does not: that is
// a secret that somebody called "data".
bool IsInside(std::string_view part, const std::vector<std::string_view>& values) {
  const auto next = std::ranges::lower_bound(values, part.data(), {}, &std::string_view::data);
  return next != values.begin() && part.end() <= std::prev(next)->end();
}

}  // namespace

std::vector<SecretSpan> FindSecrets(std::string_view text) {
  static const absl::NoDestructor<Matchers> kMatchers;
  static const LazyRE2 kOpaque = {
      R"re("(?:signature|encrypted_content|data)": ?"([\w+/-]{64,}=*)")re", RE2::Latin1};

  const std::vector<int> candidates = kMatchers->Candidates(text);
  if (candidates.empty()) return {};
  const std::vector<std::string_view> opaque = Captures(*kOpaque, text);
  std::vector<SecretSpan> found;
  for (const int index : candidates) {
    const Rule& rule = kRules[index];
    for (const std::string_view secret : Captures(kMatchers->of(index), text)) {
      if (IsInside(secret, opaque) || !rule.accept(secret)) continue;
      found.push_back({static_cast<size_t>(secret.data() - text.data()), secret.size(), rule.kind});
    }
  }

  std::ranges::stable_sort(found, {}, &SecretSpan::offset);
  std::vector<SecretSpan> merged;
  for (const SecretSpan& span : found) {
    if (merged.empty() || span.offset >= merged.back().offset + merged.back().size) {
      merged.push_back(span);
    } else {
      SecretSpan& last = merged.back();
      last.size = std::max(last.size, span.offset + span.size - last.offset);
    }
  }
  return merged;
}

std::string MaskSecrets(std::string_view text) {
  std::string masked;
  size_t at = 0;
  for (const SecretSpan& span : FindSecrets(text)) {
    absl::StrAppend(&masked, text.substr(at, span.offset - at), "[masked ", span.kind, "]");
    at = span.offset + span.size;
  }
  return masked.append(text.substr(at));
}

std::string WhyFileLooksSecret(std::string_view path, std::string_view content) {
  static const LazyRE2 kCredentialsFile = {
      R"((?i)(?:^|/)(?:[^/]*\.env|\.env\.[^/]*|[._]netrc|\.pgpass|\.git-credentials|\.htpasswd|)"
      R"(id_(?:rsa|dsa|ecdsa|ed25519)|\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml))?|)"
      R"(auth\.json|kubeconfig|\.kube/config|[^/]*\.(?:key|p12|pfx|jks|keystore|kdbx|tfstate))$)",
      RE2::Latin1};
  static const LazyRE2 kTemplate = {R"((?i)(?:^|\.)(?:example|sample|template|dist)(?:\.|$))",
                                    RE2::Latin1};

  if (const std::vector<SecretSpan> secrets = FindSecrets(content); !secrets.empty()) {
    const auto line = 1 + std::ranges::count(content.substr(0, secrets[0].offset), '\n');
    return absl::StrCat("line ", line, " holds what looks like a secret (", secrets[0].kind, ")");
  }
  if (!content.empty() && RE2::PartialMatch(path, *kCredentialsFile) &&
      !RE2::PartialMatch(Basename(path), *kTemplate)) {
    return "its name is that of a credentials file";
  }
  return "";
}

}  // namespace yoke
