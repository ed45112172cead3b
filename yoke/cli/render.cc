#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/timestamp.h"
#include "google/protobuf/text_format.h"
#include "yoke/cli/command.h"

namespace yoke {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

bool IsNested(const FieldDescriptor& field) {
  const google::protobuf::Descriptor* type = field.message_type();
  return type != nullptr && type != google::protobuf::Timestamp::descriptor() &&
         type != google::protobuf::Duration::descriptor();
}

std::string Label(const FieldDescriptor& field) {
  return absl::StrReplaceAll(field.name(), {{"_", " "}});
}

// `index` is -1 for a field that is not repeated.
std::string Value(const Message& message, const FieldDescriptor* field, int index) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    return index < 0 ? access.GetString(message, field)
                     : access.GetRepeatedString(message, field, index);
  }
  if (field->message_type() != nullptr) {
    const Message& value = index < 0 ? access.GetMessage(message, field)
                                     : access.GetRepeatedMessage(message, field, index);
    if (const auto* time =
            google::protobuf::DynamicCastMessage<google::protobuf::Timestamp>(&value)) {
      return FormatRelative(FromTimestamp(*time), absl::Now());
    }
    return FormatSpan(FromDurationMessage(static_cast<const google::protobuf::Duration&>(value)));
  }
  std::string text;
  google::protobuf::TextFormat::PrintFieldValueToString(message, field, index, &text);
  return text == "true" ? "yes" : text == "false" ? "no" : text;
}

std::string Text(const Message& message, const FieldDescriptor* field) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  if (!field->is_repeated()) {
    return field->has_presence() && !access.HasField(message, field) ? ""
                                                                     : Value(message, field, -1);
  }
  std::vector<std::string> values(access.FieldSize(message, field));
  for (size_t i = 0; i < values.size(); ++i) values[i] = Value(message, field, i);
  return absl::StrJoin(values, ", ");
}

void RenderTable(const Message& message, const FieldDescriptor* list, Terminal& out,
                 std::string_view indent) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<Row> rows(access.FieldSize(message, list) + 1);
  if (rows.size() == 1) {
    out.Line(absl::StrCat(indent, "No ", Label(*list), "."));
    return;
  }
  for (int column = 0; column < list->message_type()->field_count(); ++column) {
    const FieldDescriptor* field = list->message_type()->field(column);
    if (IsNested(*field)) continue;
    rows[0].emplace_back(absl::AsciiStrToUpper(Label(*field)), Style::kDim);
    for (size_t i = 1; i < rows.size(); ++i) {
      rows[i].emplace_back(Text(access.GetRepeatedMessage(message, list, i - 1), field));
    }
  }
  out.Table({}, rows, indent);
}

void Render(const Message& message, Terminal& out, const std::string& indent) {
  std::vector<Row> plain;
  std::vector<const FieldDescriptor*> nested;
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (IsNested(*field)) {
      nested.push_back(field);
    } else if (std::string text = Text(message, field); !text.empty()) {
      plain.push_back({{Label(*field), Style::kDim}, std::move(text)});
    }
  }
  out.Table({}, plain, indent);
  for (const FieldDescriptor* field : nested) {
    if (field->is_repeated()) {
      RenderTable(message, field, out, indent);
    } else if (message.GetReflection()->HasField(message, field)) {
      out.Line(indent + Label(*field), Style::kBold);
      Render(message.GetReflection()->GetMessage(message, field), out, indent + "  ");
    }
  }
}

}  // namespace

void RenderMessage(const Message& message, Terminal& out) { Render(message, out, ""); }

}  // namespace yoke
