#include "yoke/server/function_call.h"

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/refusal.h"
#include "base/version.h"
#include "yoke/api/envelope.pb.h"
#include "yoke/api/json.h"
#include "yoke/api/refusal.h"
#include "yoke/api/wire.h"

namespace yoke {
namespace {

constexpr size_t kMaxIdBytes = 200;

absl::Status BadEnvelope(std::string_view why) {
  return Refusal("envelope_invalid", why, R"(Send {"function": "items.get", "payload": {...}}.)",
                 absl::StatusCode::kInvalidArgument);
}

absl::StatusOr<api::Envelope> ReadEnvelope(CallForm form, std::string_view body) {
  api::Envelope envelope;
  if (form == CallForm::kBinary) {
    if (!envelope.ParseFromString(body)) return BadEnvelope("The body is not an envelope.");
    return envelope;
  }
  ABSL_ASSIGN_OR_RETURN(const Json json, ParseJson(body, "The request"));
  envelope.set_function(StringMember(json, "function"));
  envelope.set_request_id(StringMember(json, "request_id"));
  envelope.set_session_id(StringMember(Member(json, "actor"), "session_id"));
  envelope.set_no_wait(Member(json, "no_wait") == true);
  const Json& payload = Member(json, "payload");
  envelope.set_payload(payload.is_null() ? "{}" : DumpJson(payload));
  return envelope;
}

int HttpStatus(const absl::Status& refusal) {
  if (RefusalCode(refusal) == "rate_limited") return 429;
  if (RefusalCode(refusal) == "request_too_large") return 413;
  switch (refusal.code()) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kOutOfRange:
      return 422;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kUnavailable:
      return 503;
    case absl::StatusCode::kInternal:
      return 500;
    default:
      return 409;
  }
}

}  // namespace

CallForm FormOf(const HttpRequest& request) {
  return request.Header("Content-Type") == kBinaryType ? CallForm::kBinary : CallForm::kJson;
}

absl::StatusOr<FunctionCall> DecodeCall(CallForm form, std::string_view body) {
  ABSL_ASSIGN_OR_RETURN(const api::Envelope envelope, ReadEnvelope(form, body));
  if (envelope.function().empty()) return BadEnvelope("The request names no function.");
  for (const std::string& id :
       {envelope.function(), envelope.request_id(), envelope.session_id()}) {
    if (id.size() > kMaxIdBytes) return BadEnvelope("An id is longer than 200 bytes.");
  }
  FunctionCall call{.request_id = envelope.request_id(),
                    .session_id = envelope.session_id(),
                    .no_wait = envelope.no_wait()};
  ABSL_ASSIGN_OR_RETURN(call.function, FindFunction(envelope.function()));
  call.request.reset(call.function->request->New());
  if (form == CallForm::kJson) {
    ABSL_RETURN_IF_ERROR(JsonToMessage(envelope.payload(), *call.request));
  } else if (!call.request->ParseFromString(envelope.payload())) {
    return BadEnvelope("The payload is not this function's request.");
  } else if (!call.request->GetReflection()->GetUnknownFields(*call.request).empty()) {
    // Ignoring it would do something other than what was asked.
    return Refusal(
        "server_too_old",
        absl::StrCat("The request uses an option that this server, version ", kVersion, ", lacks."),
        "Upgrade yoke-server.");
  }
  return call;
}

HttpResponse EncodeResult(CallForm form, const google::protobuf::Message& result) {
  if (form == CallForm::kBinary) return {200, kBinaryType, result.SerializeAsString()};
  return {200, "application/json", SuccessJson(result)};
}

HttpResponse EncodeRefusal(CallForm form, const absl::Status& refusal) {
  if (form == CallForm::kBinary)
    return {HttpStatus(refusal), kRefusalType, SerializeRefusal(refusal)};
  return {HttpStatus(refusal), "application/json", FailureJson(refusal)};
}

}  // namespace yoke
