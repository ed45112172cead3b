// Yoke's own JSON: snake_case names, counts as numbers, explicit zeros, and valid Unicode.

#ifndef YOKE_API_JSON_H_
#define YOKE_API_JSON_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace yoke {

std::string MessageToJson(const google::protobuf::Message& message);

// Refuses an unknown or ill-typed field as `payload_invalid`.
absl::Status JsonToMessage(std::string_view json, google::protobuf::Message& message);

// {"success": true, "result": ...}
std::string SuccessJson(const google::protobuf::Message& result);
// {"success": false, "error": {"code", "message", "recovery_hint"}}
std::string FailureJson(const absl::Status& refusal);

}  // namespace yoke

#endif  // YOKE_API_JSON_H_
