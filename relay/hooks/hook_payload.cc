#include "relay/hooks/hook_payload.h"

#include <simdjson.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

namespace ondemand = simdjson::ondemand;
using Values = std::vector<std::pair<std::string, std::string>>;

constexpr size_t kMaxValues = 256;

// Adds `value` if it is a scalar; with `descend`, also the scalars directly inside it.
simdjson::error_code Collect(ondemand::value value, std::string path, bool descend, Values& out) {
  ondemand::json_type type{};
  if (auto error = value.type().get(type)) return error;
  if (out.size() >= kMaxValues) return simdjson::SUCCESS;
  if (type == ondemand::json_type::string) {
    std::string_view text;
    if (value.raw_json_token().size() > HookPayload::kMaxTextBytes) return simdjson::SUCCESS;
    if (auto error = value.get_string(/*allow_replacement=*/true).get(text)) return error;
    out.emplace_back(std::move(path), text);
  } else if (type == ondemand::json_type::boolean) {
    if (bool flag = false; !value.get(flag) && flag) out.emplace_back(std::move(path), "true");
  } else if (type == ondemand::json_type::number) {
    if (int64_t number = 0; !value.get(number)) {
      out.emplace_back(std::move(path), absl::StrCat(number));
    }
  } else if (descend && type == ondemand::json_type::object) {
    for (auto field : value.get_object()) {
      std::string_view key;
      if (auto error = field.escaped_key().get(key)) return error;
      const std::string inner = absl::StrCat(path, ".", Utf8Prefix(key, 64));
      if (auto error = Collect(field.value().value_unsafe(), inner, false, out)) return error;
    }
  } else if (descend && type == ondemand::json_type::array) {
    bool first = true;
    for (auto element : value.get_array()) {
      if (element.error()) return element.error();
      if (!std::exchange(first, false)) continue;
      if (auto error = Collect(element.value_unsafe(), path + ".0", false, out)) return error;
    }
  }
  return simdjson::SUCCESS;
}

simdjson::error_code CollectAll(std::string_view json, Values& out) {
  const simdjson::padded_string padded(json);
  ondemand::parser parser;
  ondemand::document document;
  if (auto error = parser.iterate(padded).get(document)) return error;
  for (auto field : document.get_object()) {
    std::string_view key;
    if (auto error = field.escaped_key().get(key)) return error;
    if (key == "tool_input" || key == "tool_response" || key.size() > 64) continue;
    if (auto error = Collect(field.value().value_unsafe(), std::string(key), true, out)) {
      return error;
    }
  }
  return simdjson::SUCCESS;
}

}  // namespace

absl::StatusOr<HookPayload> HookPayload::Parse(std::string_view json) {
  json = StripByteOrderMark(json);
  HookPayload payload;
  simdjson::error_code error = CollectAll(json, payload.values_);
  if (error == simdjson::UTF8_ERROR) error = CollectAll(ValidUtf8(json), payload.values_);
  if (!error) return payload;
  return Refusal(
      "hook_payload_invalid",
      absl::StrCat("The hook's input is not a JSON object: ", simdjson::error_message(error)),
      "Pass the agent's payload on standard input.", absl::StatusCode::kInvalidArgument);
}

std::string_view HookPayload::Text(std::string_view path) const {
  for (const auto& [name, value] : values_) {
    if (name == path) return value;
  }
  return "";
}

int64_t HookPayload::Number(std::string_view path) const {
  int64_t number = 0;
  return absl::SimpleAtoi(Text(path), &number) ? number : 0;
}

}  // namespace yoke
