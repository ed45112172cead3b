#include "yoke/cli/request_flags.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/text_format.h"
#include "yoke/api/flag.pb.h"

namespace yoke {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr size_t kMaxStdinBytes = size_t{2} << 20;

std::string FlagName(const FieldDescriptor& field, const api::Flag& flag) {
  return flag.name().empty() ? absl::StrReplaceAll(field.name(), {{"_", "-"}}) : flag.name();
}

bool IsTime(const FieldDescriptor& field) {
  return field.message_type() != nullptr && field.message_type()->name() == "Timestamp";
}

std::string ValueName(const FieldDescriptor& field, const api::Flag& flag) {
  if (flag.positional() || field.cpp_type() == FieldDescriptor::CPPTYPE_BOOL) return "";
  if (!flag.value_name().empty()) return flag.value_name();
  if (field.message_type() != nullptr) return IsTime(field) ? "TIME" : "DURATION";
  if (field.cpp_type() != FieldDescriptor::CPPTYPE_STRING) return "N";
  return absl::AsciiStrToUpper(field.name().substr(field.name().rfind('_') + 1));
}

void Describe(const google::protobuf::Descriptor& type, std::vector<FlagSpec>& specs) {
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    if (!field.options().HasExtension(api::flag)) continue;
    const api::Flag& flag = field.options().GetExtension(api::flag);
    if (flag.flatten()) {
      Describe(*field.message_type(), specs);
      continue;
    }
    specs.push_back({.name = FlagName(field, flag),
                     .help = flag.help(),
                     .value_name = ValueName(field, flag),
                     .positional = flag.positional(),
                     .required = flag.required() && !flag.from_stdin() && !flag.current_project(),
                     .repeated = field.is_repeated(),
                     .choices = {flag.choices().begin(), flag.choices().end()}});
    if (flag.from_stdin()) {
      specs.push_back({"stdin", absl::StrCat("Read the ", field.name(), " from standard input")});
    }
  }
}

absl::Status SetField(Message& request, const FieldDescriptor* field, const std::string& name,
                      const std::string& text) {
  const google::protobuf::Reflection& access = *request.GetReflection();
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    field->is_repeated() ? access.AddString(&request, field, text)
                         : access.SetString(&request, field, text);
    return absl::OkStatus();
  }
  if (field->message_type() != nullptr) {
    Message& value = *(field->is_repeated() ? access.AddMessage(&request, field)
                                            : access.MutableMessage(&request, field));
    if (IsTime(*field)) {
      ABSL_ASSIGN_OR_RETURN(const absl::Time time, ParseTime(text, absl::Now()));
      value.CopyFrom(ToTimestamp(time));
    } else {
      ABSL_ASSIGN_OR_RETURN(const absl::Duration duration, ParseDuration(text));
      value.CopyFrom(ToDurationMessage(duration));
    }
    return absl::OkStatus();
  }
  // Written out again, since protobuf would read "010" as octal.
  std::string plain = "true";
  int64_t whole = 0;
  double real = 0;
  if (field->cpp_type() != FieldDescriptor::CPPTYPE_BOOL) {
    plain = absl::SimpleAtoi(text, &whole)  ? absl::StrCat(whole)
            : absl::SimpleAtod(text, &real) ? absl::StrCat(real)
                                            : "";
  }
  struct Quiet : google::protobuf::io::ErrorCollector {
    void RecordError(int, int, absl::string_view) override {}
  } quiet;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&quiet);
  if (parser.ParseFieldValueFromString(plain, field, &request)) return absl::OkStatus();
  return UsageError(absl::StrCat("\"", text, "\" is not a number that ", name, " can take."),
                    "Write it in digits.");
}

}  // namespace

CommandSpec DescribeCommand(const CliCommand& command) {
  CommandSpec spec{std::string(command.name), std::string(command.summary)};
  if (command.request == nullptr) return spec;
  Describe(*command.request->GetDescriptor(), spec.flags);
  const FlagSpec common[] = {{"json", "Print one JSON object"},
                             {"env", "Use this connection", "NAME"},
                             {"session-id", "Act as this agent session", "ID"}};
  for (const FlagSpec& flag : common) {
    if (std::ranges::count(spec.flags, flag.name, &FlagSpec::name) == 0) spec.flags.push_back(flag);
  }
  return spec;
}

absl::Status FillRequest(const ParsedFlags& flags, Context& context, Message& request) {
  const google::protobuf::Descriptor& type = *request.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor* field = type.field(i);
    if (!field->options().HasExtension(api::flag)) continue;
    const api::Flag& flag = field->options().GetExtension(api::flag);
    if (flag.flatten()) {
      ABSL_RETURN_IF_ERROR(
          FillRequest(flags, context, *request.GetReflection()->MutableMessage(&request, field)));
      continue;
    }
    const std::string name = FlagName(*field, flag);
    std::vector<std::string> values(flags.All(name).begin(), flags.All(name).end());
    if (flag.from_stdin() && flags.Has("stdin")) {
      if (!values.empty()) {
        return UsageError(absl::StrCat("The ", name, " was given twice."), "Leave out --stdin.");
      }
      ABSL_ASSIGN_OR_RETURN(const std::string input,
                            ReadAll(STDIN_FILENO, "Standard input", kMaxStdinBytes));
      values.push_back(absl::StrReplaceAll(StripByteOrderMark(input), {{"\r\n", "\n"}}));
    }
    if (flag.current_project() && values.empty()) {
      ABSL_ASSIGN_OR_RETURN(const Config* config, context.config());
      if (const auto* here = config->CheckoutAt(CurrentDirectory()))
        values.push_back(here->project_id);
    }
    if (flag.required() && flag.from_stdin() && values.empty()) {
      return UsageError(absl::StrCat("The ", name, " is missing."),
                        "Give it on the command line, or with --stdin.");
    }
    for (const std::string& value : values) {
      const bool path = flag.path() && !value.empty();
      ABSL_RETURN_IF_ERROR(SetField(request, field, name, path ? CanonicalPath(value) : value));
    }
  }
  return absl::OkStatus();
}

}  // namespace yoke
