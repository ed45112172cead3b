// A function call over HTTP, in its JSON or its binary form (see yoke/api/wire.h).

#ifndef YOKE_SERVER_FUNCTION_CALL_H_
#define YOKE_SERVER_FUNCTION_CALL_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/http/server.h"
#include "yoke/engine/domain.h"

namespace yoke {

enum class CallForm { kJson, kBinary };

struct FunctionCall {
  const Function* function = nullptr;
  std::unique_ptr<google::protobuf::Message> request;
  std::string request_id;
  std::string session_id;
  bool no_wait = false;
};

CallForm FormOf(const HttpRequest& request);

// The JSON form is {"function", "payload", "request_id", "actor": {"session_id"}}.
absl::StatusOr<FunctionCall> DecodeCall(CallForm form, std::string_view body);

HttpResponse EncodeResult(CallForm form, const google::protobuf::Message& result);
HttpResponse EncodeRefusal(CallForm form, const absl::Status& refusal);

}  // namespace yoke

#endif  // YOKE_SERVER_FUNCTION_CALL_H_
