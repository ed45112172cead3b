#include "base/flags.h"

#include "base/testing.h"

namespace yoke {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

absl::StatusOr<ParsedFlags> Parse(const std::vector<std::string>& args) {
  return ParseFlags({"tool",
                     "Does a thing.",
                     {{.name = "kind", .value_name = "KIND", .choices = {"simple", "normal"}},
                      {.name = "tag", .value_name = "TAG", .repeated = true},
                      {.name = "json"},
                      {.name = "first", .positional = true},
                      {.name = "rest", .positional = true, .repeated = true}}},
                    args);
}

TEST(Flags, ReadsEachKind) {
  const ParsedFlags flags = Parse({"[x,y]", "--kind", "SIMPLE", "--tag", "[a,b]", "--tag=c", "r",
                                   "--", "--json", "[s,t]"})
                                .value();
  EXPECT_EQ(flags.Get("kind"), "simple");
  EXPECT_THAT(flags.All("tag"), ElementsAre("[a,b]", "c"));
  EXPECT_FALSE(flags.Has("json"));
  EXPECT_EQ(flags.Get("first"), "[x,y]");
  EXPECT_THAT(flags.All("rest"), ElementsAre("r", "--json", "[s,t]"));
  EXPECT_TRUE(Parse({"--json"})->Has("json"));
}

TEST(Flags, ExplainsMistakes) {
  EXPECT_THAT(Parse({"--kind", "odd"}), IsRefused("usage"));
  EXPECT_THAT(Parse({"--kind", "simple", "--kind", "normal"}), IsRefused("usage"));
  EXPECT_THAT(RecoveryHint(Parse({"--jsno"}).status()), HasSubstr("Did you mean --json?"));
  EXPECT_THAT(Parse({"--help"})->help, HasSubstr("Does a thing."));
}

}  // namespace
}  // namespace yoke
