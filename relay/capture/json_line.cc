#include "relay/capture/json_line.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/time/time.h"
#include "base/text.h"
#include "simdjson.h"

namespace yoke {

using Element = simdjson::dom::element;

struct JsonValueAccess {
  static JsonValue Wrap(Element element) { return std::bit_cast<JsonValue>(element); }

  template <typename T>
  static bool Get(JsonValue value, T& out) {
    return value.document_ != nullptr && !std::bit_cast<Element>(value).get(out);
  }

  static Element Unwrap(JsonValue value) { return std::bit_cast<Element>(value); }
};

namespace {

static_assert(JsonLineParser::kPadding >= simdjson::SIMDJSON_PADDING);

// The buffers of a longer line are given back before the next one.
constexpr size_t kKeptCapacity = size_t{2} << 20;

// The code unit of the \uXXXX at `at`, or 0.
uint32_t EscapedUnit(std::string_view text, size_t at) {
  uint32_t unit = 0;
  const bool escape = at + 6 <= text.size() && text[at] == '\\' && text[at + 1] == 'u';
  return escape && absl::SimpleHexAtoi(text.substr(at + 2, 4), &unit) ? unit : 0;
}

std::string WithValidUnicode(std::string_view line) {
  std::string text = ValidUtf8(line);
  for (size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const uint32_t unit = EscapedUnit(text, at);
    if ((unit & 0xFC00) == 0xD800 && (EscapedUnit(text, at + 6) & 0xFC00) == 0xDC00) {
      at += 6;
    } else if ((unit & 0xF800) == 0xD800) {
      text.replace(at + 2, 4, "fffd");
    }
  }
  return text;
}

// The object that ends `text`, found by matching its last brace backwards. Empty if there is none.
std::string_view LastObject(std::string_view text) {
  if (!text.ends_with('}')) return {};
  int64_t depth = 0;
  bool in_string = false;
  for (size_t at = text.size(); at-- > 0;) {
    if (text[at] == '"') {
      size_t first = at;
      while (first > 0 && text[first - 1] == '\\') --first;
      if ((at - first) % 2 == 0) in_string = !in_string;
    } else if (!in_string && text[at] == '}') {
      ++depth;
    } else if (!in_string && text[at] == '{' && --depth == 0) {
      return text.substr(at);
    }
  }
  return {};
}

}  // namespace

JsonValue JsonValue::operator[](std::string_view key) const {
  simdjson::dom::object object;
  Element member;
  if (!JsonValueAccess::Get(*this, object) || object.at_key(key).get(member)) return {};
  return JsonValueAccess::Wrap(member);
}

bool JsonValue::exists() const {
  return document_ != nullptr && !JsonValueAccess::Unwrap(*this).is_null();
}

bool JsonValue::is_string() const { return exists() && JsonValueAccess::Unwrap(*this).is_string(); }

bool JsonValue::is_object() const { return exists() && JsonValueAccess::Unwrap(*this).is_object(); }

std::string_view JsonValue::text() const {
  std::string_view text;
  return JsonValueAccess::Get(*this, text) ? text : std::string_view();
}

int64_t JsonValue::number() const {
  int64_t number = 0;
  if (JsonValueAccess::Get(*this, number)) return number;
  double real = 0;
  return JsonValueAccess::Get(*this, real) && std::abs(real) < 1e18 ? static_cast<int64_t>(real)
                                                                    : 0;
}

bool JsonValue::is_true() const {
  bool flag = false;
  return JsonValueAccess::Get(*this, flag) && flag;
}

void JsonValue::ForEachItem(absl::FunctionRef<void(JsonValue)> visit) const {
  simdjson::dom::array array;
  if (!JsonValueAccess::Get(*this, array)) return;
  for (const Element item : array) visit(JsonValueAccess::Wrap(item));
}

void JsonValue::ForEachMember(absl::FunctionRef<void(std::string_view, JsonValue)> visit) const {
  simdjson::dom::object object;
  if (!JsonValueAccess::Get(*this, object)) return;
  for (const auto [key, value] : object) visit(key, JsonValueAccess::Wrap(value));
}

std::string JsonValue::Dump() const {
  return exists() ? simdjson::minify(JsonValueAccess::Unwrap(*this)) : "";
}

struct JsonLineParser::State {
  JsonValue Read(std::string_view text, bool padded) {
    Element root;
    const simdjson::error_code error = parser.parse(text.data(), text.size(), !padded).get(root);
    return error || !root.is_object() ? JsonValue() : JsonValueAccess::Wrap(root);
  }

  Result Parse(std::string_view line, bool padded) {
    line = absl::StripAsciiWhitespace(StripByteOrderMark(line));
    if (line.empty()) return {};
    if (line.size() > kMaxParsedLine) return {.damaged = true};
    if (parser.capacity() > kKeptCapacity) parser = simdjson::dom::parser();
    if (const JsonValue object = Read(line, padded); object.exists()) return {object};
    const std::string repaired = WithValidUnicode(line);
    if (const JsonValue object = Read(repaired, false); object.exists()) return {object};
    const std::string_view last = LastObject(repaired);
    return {last.empty() ? JsonValue() : Read(last, false), true};
  }

  simdjson::dom::parser parser;
};

JsonLineParser::JsonLineParser() : state_(std::make_unique<State>()) {}
JsonLineParser::~JsonLineParser() = default;

JsonLineParser::Result JsonLineParser::Parse(std::string_view line) {
  return state_->Parse(line, false);
}

JsonLineParser::Result JsonLineParser::ParsePadded(std::string_view line) {
  return state_->Parse(line, true);
}

int64_t ParseTimestampMs(std::string_view text) {
  // Agents write one form, on every line; the general parser is twenty times slower.
  constexpr std::string_view kForm = "0000-00-00T00:00:00.000Z";
  if (std::ranges::equal(text, kForm, [](char given, char form) {
        return form == '0' ? absl::ascii_isdigit(given) : given == form;
      })) {
    const auto field = [&](size_t at, size_t digits) {
      int value = 0;
      for (const char digit : text.substr(at, digits)) value = value * 10 + (digit - '0');
      return value;
    };
    const std::chrono::year_month_day date =
        std::chrono::year(field(0, 4)) / field(5, 2) / field(8, 2);
    if (!date.ok()) return 0;
    const int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
    return (((days * 24 + field(11, 2)) * 60 + field(14, 2)) * 60 + field(17, 2)) * 1000 +
           field(20, 3);
  }
  absl::Time time;
  if (text.empty() || !absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) return 0;
  return absl::UnixEpoch() < time && time < absl::FromUnixSeconds(int64_t{1} << 38)
             ? absl::ToUnixMillis(time)
             : 0;
}

}  // namespace yoke
