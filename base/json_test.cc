#include "base/json.h"

#include "base/testing.h"

namespace yoke {
namespace {

TEST(Json, RewritingKeepsOrderAndManner) {
  const std::string text = "\xEF\xBB\xBF{\r\n\t\"z\": 1,\r\n\t\"a\": \"é\"\r\n}\r\n";
  EXPECT_EQ(DumpJsonLike(ParseJson(text, "f").value(), text), text);
}

TEST(Json, RefusesWhatWouldBeLostOrCrash) {
  EXPECT_THAT(ParseJson(R"({"a": 1, "a": 2})", "f"), IsRefused("json_invalid"));
  EXPECT_THAT(ParseJson(std::string(100'000, '['), "f"), IsRefused("json_invalid"));
  EXPECT_THAT(ParseJson("{\n\"a\": 1,\n}", "f").status().message(), testing::HasSubstr("line 3"));
}

TEST(Json, LookupsNeverThrow) {
  const Json json = ParseJson(R"({"a": 1, "b": "c"})", "f").value();
  EXPECT_EQ(StringMember(json, "b"), "c");
  EXPECT_EQ(StringMember(json, "a"), "");
  EXPECT_TRUE(Member(Member(json, "a"), "x").is_null());
}

}  // namespace
}  // namespace yoke
