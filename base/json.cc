#include "base/json.h"

#include <algorithm>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {
namespace {

// An order-keeping object finds keys by scanning, so its size has to be bounded.
constexpr size_t kMaxKeys = 20'000;

// Finds the first fault without building anything.
class Checker : public nlohmann::json_sax<Json> {
 public:
  std::string fault;

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(size_t) override { return Enter(); }
  bool start_array(size_t) override { return Enter(); }
  bool end_object() override { return Leave(); }
  bool end_array() override { return Leave(); }

  bool key(string_t& name) override {
    if (!keys_.back().insert(name).second) {
      fault = absl::StrCat("the key \"", name, "\" stands twice in one object");
    } else if (keys_.back().size() > kMaxKeys) {
      fault = absl::StrCat("an object has more than ", kMaxKeys, " keys");
    }
    return fault.empty();
  }

  bool parse_error(size_t, const std::string&, const Json::exception& error) override {
    // What was last read is left out: it may be part of a secret.
    const std::string_view what = error.what();
    const std::string_view text = what.substr(what.find("] ") + 2);
    fault = text.substr(0, text.find("; last read"));
    return false;
  }

 private:
  bool Enter() {
    keys_.emplace_back();
    if (keys_.size() > kMaxJsonDepth) {
      fault = absl::StrCat("it is nested more than ", kMaxJsonDepth, " deep");
    }
    return fault.empty();
  }

  bool Leave() {
    keys_.pop_back();
    return true;
  }

  std::vector<absl::flat_hash_set<std::string>> keys_;
};

}  // namespace

absl::StatusOr<Json> ParseJson(std::string_view text, std::string_view name) {
  Checker checker;
  if (Json::sax_parse(text, &checker)) return Json::parse(text);
  return Refusal(
      "json_invalid",
      absl::StrCat(name, " is not valid JSON: ", OneLine(Utf8Prefix(checker.fault, 300)), "."),
      "Correct it there. JSON is UTF-8, with no comments and no trailing commas.",
      absl::StatusCode::kInvalidArgument);
}

absl::StatusOr<Json> ReadJsonFile(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  if (absl::StripAsciiWhitespace(StripByteOrderMark(text)).empty()) return Json::object();
  return ParseJson(text, path);
}

std::string DumpJson(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string DumpJsonLike(const Json& json, std::string_view original) {
  // The indentation is what stands before the first key, if that key starts a line.
  const std::string_view head = original.substr(0, original.find('"'));
  std::string_view indent = head.substr(head.rfind('\n') + 1);
  if (!absl::StrContains(head, '\n') || indent.empty() ||
      !absl::StripAsciiWhitespace(indent).empty()) {
    indent = "  ";
  }
  std::string text = json.dump(static_cast<int>(indent.size()), indent[0] == '\t' ? '\t' : ' ',
                               false, Json::error_handler_t::replace);
  text += '\n';
  if (absl::StrContains(original, "\r\n")) absl::StrReplaceAll({{"\n", "\r\n"}}, &text);
  return absl::StrCat(original.substr(0, original.size() - StripByteOrderMark(original).size()),
                      text);
}

const Json& Member(const Json& object, std::string_view key) {
  static const absl::NoDestructor<Json> null;
  const auto it = object.find(key);
  return it == object.end() ? *null : *it;
}

std::string_view StringMember(const Json& object, std::string_view key) {
  const Json& member = Member(object, key);
  return member.is_string() ? member.get_ref<const std::string&>() : std::string_view();
}

}  // namespace yoke
