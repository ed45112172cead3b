#include "watch/literals.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text.h"

namespace yoke::watch {
namespace {

// The length of the class at the start of `text`.
size_t ClassLength(std::string_view text) {
  size_t i = text.starts_with("[^") ? 2 : 1;
  for (bool first = true; i < text.size() && (first || text[i] != ']'); first = false) {
    i += text[i] == '\\' ? 2 : 1;
  }
  return i + 1;
}

// Lower-case letters and spaces are what most output is made of.
int Rarity(std::string_view literal) {
  int rarity = 0;
  for (const char c : literal.substr(0, 8)) rarity += absl::ascii_islower(c) || c == ' ' ? 1 : 2;
  return rarity;
}

}  // namespace

std::string RequiredLiteral(std::string_view pattern) {
  // Flags, quoting, named classes and escapes that take an argument are beyond this reader.
  if (absl::StrContains(pattern, "[:")) return "";
  std::string best;
  std::string run;
  const auto end_run = [&] {
    if (Rarity(run) > Rarity(best)) best = run;
    run.clear();
  };
  int depth = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view rest = pattern.substr(i);
    char c = rest[0];
    if ((rest.starts_with("(?") && !rest.starts_with("(?:")) || (c == '|' && depth == 0)) return "";
    bool plain = !absl::ascii_iscntrl(c) && !absl::StrContains("^$.|?*+()[]{}", c);
    if (c == '\\' && rest.size() > 1) {
      c = pattern[++i];
      plain = absl::ascii_ispunct(c);
      if (!plain && !absl::StrContains("bBdDsSwWtAz", c)) return "";
    } else if (c == '^' && i == 0) {
      c = '\n';
      plain = true;
    } else if (c == '?' || c == '*' || c == '{') {
      if (!run.empty()) run.resize(Utf8Prefix(run, run.size() - 1).size());
      // The digits of a count are not text.
      if (c == '{') i += std::min(rest.find_first_not_of("0123456789,", 1), rest.size()) - 1;
    } else if (c == '[') {
      i += ClassLength(rest) - 1;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    }
    if (plain && depth == 0) {
      run += c;
    } else {
      end_run();
    }
  }
  end_run();
  return best == "\n" ? "" : best;
}

LiteralFinder::LiteralFinder(std::vector<std::string> literals) : literals_(std::move(literals)) {
  for (size_t index = 0; index < literals_.size(); ++index) {
    const std::string_view whole = literals_[index];
    size_t& best = stretches_.emplace_back(0);
    for (size_t start = 1; start + kWidth <= whole.size(); ++start) {
      if (Rarity(whole.substr(start, kWidth)) > Rarity(whole.substr(best, kWidth))) best = start;
    }
    const std::string_view literal = whole.substr(best, kWidth);
    const auto bucket = static_cast<uint8_t>(1U << (index % 8));
    for (size_t offset = 0; offset < kWidth; ++offset) {
      for (unsigned half = 0; half < 16; ++half) {
        const bool any = offset >= literal.size();
        const unsigned byte = any ? 0 : static_cast<uint8_t>(literal[offset]);
        if (any || byte % 16 == half) low_[offset][half] |= bucket;
        if (any || byte / 16 == half) high_[offset][half] |= bucket;
      }
    }
  }
}

bool LiteralFinder::MatchesAt(std::string_view text, size_t position, unsigned buckets) const {
  for (; buckets != 0; buckets &= buckets - 1) {
    for (size_t index = std::countr_zero(buckets); index < literals_.size(); index += 8) {
      const size_t lead = stretches_[index];
      if (position >= lead && text.substr(position - lead).starts_with(literals_[index]))
        return true;
    }
  }
  return false;
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)
[[gnu::target("avx2")]] size_t LiteralFinder::SkipAhead(std::string_view text, size_t from) const {
  __m256i low[kWidth];
  __m256i high[kWidth];
  for (size_t i = 0; i < kWidth; ++i) {
    low[i] = _mm256_broadcastsi128_si256(std::bit_cast<__m128i>(low_[i]));
    high[i] = _mm256_broadcastsi128_si256(std::bit_cast<__m128i>(high_[i]));
  }
  const __m256i half = _mm256_set1_epi8(15);
  for (; from + 32 + kWidth <= text.size(); from += 32) {
    __m256i allowed = _mm256_set1_epi8(-1);
    for (size_t i = 0; i < kWidth; ++i) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(&text[from + i]));
      allowed &= _mm256_shuffle_epi8(low[i], bytes & half) &
                 _mm256_shuffle_epi8(high[i], _mm256_srli_epi16(bytes, 4) & half);
    }
    if (_mm256_testz_si256(allowed, allowed) != 0) continue;
    const auto buckets = std::bit_cast<std::array<uint8_t, 32>>(allowed);
    const int none = _mm256_movemask_epi8(_mm256_cmpeq_epi8(allowed, _mm256_setzero_si256()));
    for (auto lanes = ~static_cast<uint32_t>(none); lanes != 0; lanes &= lanes - 1) {
      const size_t lane = std::countr_zero(lanes);
      if (MatchesAt(text, from + lane, buckets[lane])) return from + lane;
    }
  }
  return from;
}
// NOLINTEND(portability-simd-intrinsics)
#endif

size_t LiteralFinder::Find(std::string_view text, size_t from) const {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) from = SkipAhead(text, from);
#endif
  for (; from < text.size(); ++from) {
    unsigned buckets = 0xFF;
    for (size_t i = 0; i < kWidth && from + i < text.size() && buckets != 0; ++i) {
      const auto byte = static_cast<uint8_t>(text[from + i]);
      buckets &= low_[i][byte % 16] & high_[i][byte / 16];
    }
    if (MatchesAt(text, from, buckets)) return from;
  }
  return std::string_view::npos;
}

}  // namespace yoke::watch
