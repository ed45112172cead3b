// Stored answers, which make it safe to send a writing request again after a lost reply.

#ifndef YOKE_ENGINE_REQUESTS_H_
#define YOKE_ENGINE_REQUESTS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "yoke/engine/call.h"

namespace yoke {

// Whether the caller's account has sent this id before, in which case `response` is the answer that
// it got. The same id with another request is `idempotency_key_collision`.
absl::StatusOr<bool> RecallAnswer(Call& call, std::string_view function,
                                  std::string_view request_id,
                                  const google::protobuf::Message& request,
                                  google::protobuf::Message& response);

absl::Status RememberAnswer(Call& call, std::string_view function, std::string_view request_id,
                            const google::protobuf::Message& request,
                            const google::protobuf::Message& response);

}  // namespace yoke

#endif  // YOKE_ENGINE_REQUESTS_H_
