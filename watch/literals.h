// Finding the few lines that a pattern could match, much faster than matching each line.

#ifndef YOKE_WATCH_LITERALS_H_
#define YOKE_WATCH_LITERALS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::watch {

// Text that every line matched by the valid RE2 `pattern` holds, starting with "\n" if it must
// stand at the start of the line. Empty if none is evident.
std::string RequiredLiteral(std::string_view pattern);

// Searches for many literals at once. Each falls into one of eight buckets; for each byte of its
// rarest stretch, two tables say which buckets allow that byte's high and low half. A vector
// shuffle looks up 32 positions at a time.
class LiteralFinder {
 public:
  explicit LiteralFinder(std::vector<std::string> literals);

  // The first position at or after `from` where a literal has that stretch, or npos.
  size_t Find(std::string_view text, size_t from) const;

 private:
  static constexpr size_t kWidth = 4;
  using Table = std::array<uint8_t, 16>;

  bool MatchesAt(std::string_view text, size_t position, unsigned buckets) const;
  // Stops at a match or near the end, and returns where.
  size_t SkipAhead(std::string_view text, size_t from) const;

  std::vector<std::string> literals_;
  std::vector<size_t> stretches_;  // Where each one's starts.
  std::array<Table, kWidth> low_{}, high_{};
};

}  // namespace yoke::watch

#endif  // YOKE_WATCH_LITERALS_H_
