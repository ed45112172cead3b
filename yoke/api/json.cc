#include "yoke/api/json.h"

#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/refusal.h"
#include "base/text.h"
#include "google/protobuf/json/json.h"

namespace yoke {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Replaces bytes that are not UTF-8, which protobuf would print as spaces.
void MendText(Message& message) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool nested = field->type() == FieldDescriptor::TYPE_MESSAGE;
    if (!nested && field->type() != FieldDescriptor::TYPE_STRING) continue;
    if (!field->is_repeated()) {
      if (nested) {
        MendText(*access.MutableMessage(&message, field));
      } else {
        access.SetString(&message, field, ValidUtf8(access.GetString(message, field)));
      }
      continue;
    }
    for (int i = 0; i < access.FieldSize(message, field); ++i) {
      if (nested) {
        MendText(*access.MutableRepeatedMessage(&message, field, i));
      } else {
        access.SetRepeatedString(&message, field, i,
                                 ValidUtf8(access.GetRepeatedString(message, field, i)));
      }
    }
  }
}

}  // namespace

std::string MessageToJson(const Message& message) {
  const std::unique_ptr<Message> mended(message.New());
  mended->CopyFrom(message);
  MendText(*mended);
  google::protobuf::json::PrintOptions options;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  options.unquote_int64_if_possible = true;
  std::string json;
  const absl::Status printed = google::protobuf::json::MessageToJsonString(*mended, &json, options);
  return printed.ok() ? json : DumpJson({{"unprintable", printed.message()}});
}

absl::Status JsonToMessage(std::string_view json, Message& message) {
  absl::Status parsed =
      google::protobuf::json::JsonStringToMessage(StripByteOrderMark(json), &message);
  if (parsed.ok()) return parsed;
  return Refusal("payload_invalid", OneLine(Utf8Prefix(parsed.message(), 300)),
                 absl::StrCat("Send the fields of ", message.GetTypeName(), "."),
                 absl::StatusCode::kInvalidArgument);
}

std::string SuccessJson(const Message& result) {
  return absl::StrCat(R"({"success":true,"result":)", MessageToJson(result), "}");
}

std::string FailureJson(const absl::Status& refusal) {
  return DumpJson({{"success", false},
                   {"error",
                    {{"code", RefusalCode(refusal)},
                     {"message", refusal.message()},
                     {"recovery_hint", RecoveryHint(refusal)}}}});
}

}  // namespace yoke
