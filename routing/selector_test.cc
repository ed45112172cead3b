#include "routing/selector.h"

#include <string>
#include <vector>

#include "base/testing.h"
#include "routing/request.h"
#include "routing/sample_fleet.h"

namespace yoke::routing {
namespace {

using testing::ElementsAre;

const Surface& kClaude = kSurfaces[0];
const Surface& kCodex = kSurfaces[1];
const Surface& kCursor = kSurfaces[2];

TEST(Selector, OnlyClaudeHasAContextSuffix) {
  EXPECT_EQ(*ParseSelector(kClaude, "claude-opus-4-8[1m]"),
            (Selector{"claude-opus-4-8", "", 1000000}));
  EXPECT_EQ(ParseSelector(kClaude, "opus[1M]")->context_tokens, 1000000);
  EXPECT_EQ(*ParseSelector(kCodex, "gpt-5.6-sol"), Selector{"gpt-5.6-sol"});
  EXPECT_THAT(ParseSelector(kClaude, "opus[200k]"), IsRefused("claude_model_invalid"));
  EXPECT_THAT(ParseSelector(kCodex, "gpt-5.6-sol[1m]"), IsRefused("codex_model_invalid"));
  EXPECT_THAT(ParseSelector(kCursor, "opus[effort=high]"), IsRefused("cursor_model_invalid"));
}

TEST(Selector, IsNeverAFlagOrMoreThanAWord) {
  for (const char* text : {"", "[1m]", "--help", "a b", "a\nb", "é", "a;b", "x[1m][1m]"}) {
    EXPECT_THAT(ParseSelector(kClaude, text), IsRefused("claude_model_invalid")) << text;
  }
  EXPECT_TRUE(IsModelToken(std::string(160, 'a')));
  EXPECT_FALSE(IsModelToken(std::string(161, 'a')));
}

TEST(Selector, ACursorTokenCarriesItsEffort) {
  const auto effort = [](const char* token) { return ParseSelector(kCursor, token)->effort; };
  EXPECT_EQ(effort("cursor-grok-4.6-high"), "high");
  EXPECT_EQ(effort("grok-4.7-High-Fast"), "high");
  EXPECT_EQ(effort("gpt-5-extra-high"), "extra-high");
  EXPECT_EQ(effort("gpt-5-xhigh"), "xhigh");
  EXPECT_EQ(effort("claude-opus-5-thinking-high"), "high");
  EXPECT_EQ(effort("claude-opus-5-max-thinking-fast"), "max");
  EXPECT_EQ(effort("composer-2.5-fast"), "");
  EXPECT_EQ(effort("high"), "");
  EXPECT_EQ(effort("shallow"), "");
}

TEST(Selector, BecomesEachCliArguments) {
  EXPECT_THAT(SelectorArguments(kClaude, {"claude-opus-4-8", "max", 1000000}),
              ElementsAre("--model", "claude-opus-4-8[1m]", "--effort", "max"));
  EXPECT_THAT(SelectorArguments(kCodex, {"gpt-5.6-sol", "xhigh"}),
              ElementsAre("--model", "gpt-5.6-sol", "-c", "model_reasoning_effort=xhigh"));
  EXPECT_THAT(SelectorArguments(kCursor, {"cursor-grok-4.6-high", "high", 1000000}),
              ElementsAre("--model", "cursor-grok-4.6-high"));
  EXPECT_THAT(SelectorArguments(kClaude, {}), ElementsAre());
}

TEST(Selector, EncodeThenParseIsTheIdentity) {
  FleetSampler random(1);
  for (int i = 0; i < 3000; ++i) {
    const Surface& surface = kSurfaces[i % kSurfaces.size()];
    std::string model = "m";
    while (!random.OneIn(20) && model.size() < 140) model += "aZ09._/-"[random.Below(8)];
    Selector selector = {.context_tokens = random.OneIn(2) ? surface.context_suffix_tokens : 0};
    if (surface.effort_in_token() && random.OneIn(2)) {
      selector.effort = surface.efforts[random.Below(surface.efforts.size())];
      absl::StrAppend(&model, "-", selector.effort, random.OneIn(2) ? "-fast" : "");
    }
    selector.model = model;
    EXPECT_EQ(TryParseSelector(surface, EncodeSelector(surface, selector)), selector) << model;
  }
}

TEST(ContextWindow, IsACountOrACompactForm) {
  EXPECT_EQ(TryParseContextWindow("1m"), 1000000);
  EXPECT_EQ(TryParseContextWindow("200K"), 200000);
  EXPECT_EQ(TryParseContextWindow("272001"), 272001);
  for (const char* text :
       {"", "m", "0", "0k", "-1", "1.5m", "1 m", "1g", "99999999999999999999m"}) {
    EXPECT_EQ(TryParseContextWindow(text), std::nullopt) << text;
  }
  EXPECT_EQ(LabelContextWindow("Opus 4.8 (1M) High"), 1000000);
  EXPECT_EQ(LabelContextWindow("Grok 4.6 High"), 0);
  EXPECT_EQ(LabelContextWindow("Kimi K2 4.1M"), 0);
}

TEST(Selector, CanonicalIdsIgnoreCaseSuffixPrefixAndDate) {
  EXPECT_TRUE(SameModel(kClaude, "Claude-Opus-5[1m]", "claude-opus-5"));
  EXPECT_TRUE(SameModel(kClaude, "claude-haiku-4-5", "claude-haiku-4-5-20251001"));
  EXPECT_TRUE(SameModel(kCursor, "cursor-auto", "AUTO"));
  EXPECT_FALSE(SameModel(kClaude, "claude-opus-4", "claude-opus-4-8"));
  EXPECT_FALSE(SameModel(kClaude, "x-20250101", "x-20260101"));
  EXPECT_FALSE(SameModel(kCodex, "cursor-auto", "auto"));
}

TEST(Request, IsTidiedOrRefused) {
  const auto request = ParseRequest({" Codex ", " gpt-6 ", "XHigh", "1M", "Simple"});
  EXPECT_EQ(request->surface, &kCodex);
  EXPECT_EQ(request->model, "gpt-6");
  EXPECT_EQ(request->effort, "xhigh");
  EXPECT_EQ(request->work_kind, WorkKind::kSimple);
  EXPECT_THAT(ParseRequest({"claude-desktop"}), IsRefused("unsupported_surface"));
  EXPECT_THAT(ParseRequest({"claude-cli", "opus[1m]"}), IsRefused("claude_model_invalid"));
  EXPECT_THAT(ParseRequest({.context_window = "big"}), IsRefused("context_window_invalid"));
  EXPECT_THAT(ParseRequest({.work_kind = "hard"}), IsRefused("work_kind_invalid"));
}

}  // namespace
}  // namespace yoke::routing
