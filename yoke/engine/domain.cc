#include "yoke/engine/domain.h"

#include <algorithm>
#include <typeinfo>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/refusal.h"
#include "yoke/api/flag.pb.h"

namespace yoke {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

absl::Status CheckFields(const Message& request) {
  const google::protobuf::Reflection& access = *request.GetReflection();
  const google::protobuf::Descriptor& type = *request.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    const api::Flag& flag = field->options().GetExtension(api::flag);
    if (flag.flatten()) ABSL_RETURN_IF_ERROR(CheckFields(access.GetMessage(request, field)));
    const int count =
        field->is_repeated() ? access.FieldSize(request, field) : access.HasField(request, field);
    if (flag.required() && count == 0) {
      return Refusal("payload_invalid", absl::StrCat("\"", field->name(), "\" is empty."),
                     absl::StrCat("Give it a value: ", flag.help()),
                     absl::StatusCode::kInvalidArgument);
    }
    for (int j = 0; j < count && !flag.choices().empty(); ++j) {
      const std::string value = field->is_repeated() ? access.GetRepeatedString(request, field, j)
                                                     : access.GetString(request, field);
      if (std::ranges::find(flag.choices(), value) != flag.choices().end()) continue;
      return Refusal("payload_invalid",
                     absl::StrCat("\"", field->name(), "\" cannot be \"", value, "\"."),
                     absl::StrCat("Use one of: ", absl::StrJoin(flag.choices(), ", ")),
                     absl::StatusCode::kInvalidArgument);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<const Function*> FindFunction(std::string_view id) {
  for (const Domain& domain : Registered<Domain>::All()) {
    const auto found = std::ranges::find(domain.functions, id, &Function::id);
    if (found != domain.functions.end()) return &*found;
  }
  return Refusal("function_not_registered", absl::StrCat("There is no function \"", id, "\"."),
                 "Check its name. If the client is newer than the server, upgrade the server.",
                 absl::StatusCode::kNotFound);
}

absl::Status NotSignedIn() {
  return Refusal("not_signed_in", "This needs a device token, and none that is valid was sent.",
                 "Get an invitation (yoke invite), then run: yield login INVITATION",
                 absl::StatusCode::kUnauthenticated);
}

absl::Status Admit(const Function& function, const Caller& caller, const Message& request,
                   const Message& response) {
  if (function.rules.access != Access::kAnyone && caller.account_id.empty()) {
    return NotSignedIn();
  }
  if (function.rules.access == Access::kAdministrator && !caller.administrator) {
    return Refusal("permission_denied",
                   absl::StrCat("Only an administrator may call ", function.id, "."),
                   "Ask the person who set up the server.", absl::StatusCode::kPermissionDenied);
  }
  if (typeid(request) != typeid(*function.request) ||
      typeid(response) != typeid(*function.response)) {
    return absl::InternalError(absl::StrCat(function.id, " was called with other messages."));
  }
  return CheckFields(request);
}

}  // namespace yoke
