#include "watch/classifier.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/escapes/escapes.h"
#include "base/refusal.h"
#include "re2/re2.h"
#include "re2/set.h"
#include "watch/literals.h"

namespace yoke::watch {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kRecentBytes = 4 << 10;
// A read this large means that output is piling up, and then only its end is searched for progress.
constexpr size_t kFloodBytes = 32 << 10;

// The standard rfind() goes a byte at a time.
size_t LastOf(std::string_view text, char c) {
  const void* found = memrchr(text.data(), c, text.size());
  return found == nullptr ? kNone : static_cast<const char*>(found) - text.data();
}

}  // namespace

struct Classifier::Matchers {
  RE2::Set set{RE2::Options(RE2::Quiet), RE2::UNANCHORED};
  std::vector<LineKind> kinds;  // Of each pattern. The first that matches decides.
  // Absent if some summary or urgent pattern has no literal, so that every line must be tried.
  std::optional<LiteralFinder> finder;
};

absl::StatusOr<Classifier> Classifier::Create(const Patterns& patterns, bool all_progress) {
  auto matchers = std::make_unique<Matchers>();
  std::vector<std::string> literals;
  bool valid = true;
  for (const auto& [kind, list] : {std::pair{LineKind::kOther, &patterns.ignore},
                                   {LineKind::kSummary, &patterns.summary},
                                   {LineKind::kUrgent, &patterns.urgent},
                                   {LineKind::kProgress, &patterns.progress}}) {
    for (const std::string& pattern : *list) {
      valid = valid && matchers->set.Add(pattern, nullptr) >= 0;
      matchers->kinds.push_back(kind);
      if (kind == LineKind::kSummary || kind == LineKind::kUrgent) {
        literals.push_back(RequiredLiteral(pattern));
      }
    }
  }
  if (!valid || !matchers->set.Compile()) {
    return Refusal("wrapper_invalid", "The wrapper's patterns are too large to compile together.",
                   "Use fewer patterns, or smaller repeat counts.");
  }
  if (!all_progress && std::ranges::count(literals, "") == 0)
    matchers->finder.emplace(std::move(literals));
  return Classifier(std::move(matchers), all_progress);
}

Classifier::Classifier(std::unique_ptr<Matchers> matchers, bool all_progress)
    : matchers_(std::move(matchers)), all_progress_(all_progress) {}
Classifier::Classifier(Classifier&&) noexcept = default;
Classifier::~Classifier() = default;

LineKind Classifier::Classify(std::string_view line) {
  if (line.empty() || !matchers_->set.Match(line, &matched_)) return LineKind::kOther;
  return matchers_->kinds[std::ranges::min(matched_)];
}

void Classifier::Feed(std::string_view bytes, Sink sink) {
  const auto keep = [&](std::string_view part) {
    unfinished_.append(part.substr(0, kMaxLineBytes + 1 - unfinished_.size()));
  };
  const size_t newline = bytes.find('\n');
  const size_t first = std::min(newline, bytes.substr(0, newline).find('\r'));
  keep(bytes.substr(0, first));
  if (first == kNone) return;
  Finish(sink);

  size_t last = newline == kNone ? first : LastOf(bytes, '\n');
  if (const size_t later = LastOf(bytes.substr(last), '\r'); later != kNone) last += later;
  Scan(bytes.substr(first, last + 1 - first), sink);
  keep(bytes.substr(last + 1));
}

void Classifier::Finish(Sink sink) {
  unfinished_ += '\n';
  Scan(unfinished_, sink);
  unfinished_.resize(1);
}

void Classifier::Scan(std::string_view lines, Sink sink) {
  if (lines.size() <= 2) return;
  if (absl::StrContains(lines, '\x1b') || absl::StrContains(lines, '\r')) {
    StripEscapes(lines, plain_);
    for (size_t i = plain_.find('\r'); i != kNone; i = plain_.find('\r', i)) plain_[i] = '\n';
    lines = plain_;
  }
  // `end` is always at a line end, where an anchored literal of the next line starts.
  for (size_t end = 0; end + 1 < lines.size();) {
    const size_t hit = matchers_->finder ? matchers_->finder->Find(lines, end) : end;
    if (hit == kNone) break;
    const size_t start = LastOf(lines.substr(0, hit + 1), '\n') + 1;
    end = lines.find('\n', start);
    const std::string_view line = lines.substr(start, end - start);
    const LineKind kind = Classify(line);
    if (kind != LineKind::kOther && (all_progress_ || kind != LineKind::kProgress))
      sink(kind, line);
  }
  if (!all_progress_) ReportLastProgress(lines, sink);

  if (recent_.size() > kRecentBytes) recent_.erase(0, recent_.size() - kRecentBytes);
  recent_.append(lines.substr(lines.size() - std::min(lines.size(), kRecentBytes)));
}

void Classifier::ReportLastProgress(std::string_view lines, Sink sink) {
  const size_t floor = lines.size() < kFloodBytes ? 0 : lines.size() - kRecentBytes;
  for (size_t end = lines.size() - 1; end > floor;) {
    const size_t before = LastOf(lines.substr(0, end), '\n');
    const std::string_view line = lines.substr(before + 1, end - before - 1);
    if (Classify(line) == LineKind::kProgress) return sink(LineKind::kProgress, line);
    end = before;
  }
}

std::vector<std::string_view> Classifier::LastLines(size_t count) const {
  std::vector<std::string_view> lines = absl::StrSplit(recent_, '\n', absl::SkipWhitespace());
  lines.erase(lines.begin(), lines.end() - static_cast<ptrdiff_t>(std::min(count, lines.size())));
  return lines;
}

}  // namespace yoke::watch
