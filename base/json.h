// JSON that people write: settings, configs, hook files. Key order is kept.

#ifndef YOKE_BASE_JSON_H_
#define YOKE_BASE_JSON_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"

namespace yoke {

using Json = nlohmann::ordered_json;

inline constexpr int kMaxJsonDepth = 100;

// Refuses with `json_invalid`, naming `name` and the line: bad syntax, nesting past kMaxJsonDepth,
// or a key that stands twice in one object, since rewriting the file would lose one of them.
absl::StatusOr<Json> ParseJson(std::string_view text, std::string_view name);

// A file that holds only white space reads as an empty object.
absl::StatusOr<Json> ReadJsonFile(const std::string& path);

// One line, or indented by `indent` spaces. Bytes that are not UTF-8 become U+FFFD.
std::string DumpJson(const Json& json, int indent = -1);

// `json` in the manner of `original`: its indentation, line ends and byte-order mark.
std::string DumpJsonLike(const Json& json, std::string_view original);

// Lookups that never throw: a missing member is null, and a value of another type is empty.
const Json& Member(const Json& object, std::string_view key);
std::string_view StringMember(const Json& object, std::string_view key);

}  // namespace yoke

#endif  // YOKE_BASE_JSON_H_
