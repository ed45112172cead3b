// Reads one line of a session file, putting up with what agents really write.

#ifndef YOKE_RELAY_CAPTURE_JSON_LINE_H_
#define YOKE_RELAY_CAPTURE_JSON_LINE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace yoke {

// A value in the line that its parser read last. Nothing fails: a missing member is a missing
// value, and a value of another type reads as empty, zero or false.
class JsonValue {
 public:
  JsonValue() = default;

  JsonValue operator[](std::string_view key) const;

  bool exists() const;  // Present and not null.
  bool is_string() const;
  bool is_object() const;
  std::string_view text() const;  // Valid UTF-8.
  int64_t number() const;
  bool is_true() const;

  void ForEachItem(absl::FunctionRef<void(JsonValue)> visit) const;
  void ForEachMember(absl::FunctionRef<void(std::string_view, JsonValue)> visit) const;

  std::string Dump() const;

 private:
  friend struct JsonValueAccess;

  // A simdjson element, whose header takes seconds to compile.
  const void* document_ = nullptr;
  [[maybe_unused]] size_t index_ = 0;
};

// Not thread-safe.
class JsonLineParser {
 public:
  // Bytes that must be readable after a line given to ParsePadded().
  static constexpr size_t kPadding = 64;

  // A longer line counts as damaged.
  static constexpr size_t kMaxParsedLine = size_t{64} << 20;

  struct Result {
    JsonValue object;      // Missing if nothing could be read.
    bool damaged = false;  // A blank line is not.
  };

  JsonLineParser();
  ~JsonLineParser();

  // Invalid UTF-8 and lone surrogates read as U+FFFD. If a cut-off record is followed by a whole
  // one on the same line, the result is the whole one, marked as damaged.
  Result Parse(std::string_view line);
  Result ParsePadded(std::string_view line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// RFC 3339 as Unix milliseconds, or 0.
int64_t ParseTimestampMs(std::string_view text);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_JSON_LINE_H_
