// What a launch asks for.

#ifndef YOKE_ROUTING_REQUEST_H_
#define YOKE_ROUTING_REQUEST_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke::routing {

enum class WorkKind : uint8_t { kNormal, kSimple, kDifficult };
inline constexpr std::array<std::string_view, 3> kWorkKindNames = {"normal", "simple", "difficult"};

// Empty or zero is not given.
struct Request {
  const Surface* surface = nullptr;
  std::string model;
  std::string effort;  // In lower case.
  int32_t context_tokens = 0;
  WorkKind work_kind = WorkKind::kNormal;
  bool steering = false;
  std::string machine;          // A name, an id or the start of an id.
  bool allow_fallback = false;  // A fallback may replace even `model`.

  std::string project;  // Only machines with a checkout of it qualify.
  // The id of the machine that asks. It wins among equals, and counts as live because its relay
  // starts on demand.
  std::string home_machine;
};

// As typed.
struct RawRequest {
  std::string_view surface;
  std::string_view model;
  std::string_view effort;
  std::string_view context_window;
  std::string_view work_kind;
  bool steering = false;
  std::string_view machine;
  bool allow_fallback = false;
};

// Checks the form only; what a machine offers is checked once one is being weighed.
inline absl::StatusOr<Request> ParseRequest(const RawRequest& raw) {
  const auto trim = [](std::string_view text) { return absl::StripAsciiWhitespace(text); };
  Request request = {.surface = FindSurface(raw.surface),
                     .model = std::string(trim(raw.model)),
                     .effort = absl::AsciiStrToLower(trim(raw.effort)),
                     .steering = raw.steering,
                     .machine = std::string(trim(raw.machine)),
                     .allow_fallback = raw.allow_fallback};
  if (request.surface == nullptr && !trim(raw.surface).empty()) {
    return UnsupportedSurface(raw.surface.substr(0, kMaxModelLength));
  }
  const auto refuse = [&](std::string_view code, std::string_view message, std::string_view hint) {
    return request.surface == nullptr ? Refusal(code, message, hint)
                                      : SurfaceRefusal(*request.surface, code, message, hint);
  };
  if (!request.model.empty() && !IsModelToken(request.model)) {
    return refuse("model_invalid", absl::StrCat(Quoted(request.model), " is not a model's name."),
                  request.model.ends_with(']')
                      ? "Pass the name alone, and the window as --context-window 1m."
                      : "Pass one that `yoke launch --list-models` shows.");
  }
  if (!request.effort.empty() && !IsModelToken(request.effort)) {
    return refuse("reasoning_effort_unsupported",
                  absl::StrCat(Quoted(request.effort), " is not a reasoning effort."),
                  "Pass one that `yoke launch --list-models` shows.");
  }
  if (const std::string_view window = trim(raw.context_window); !window.empty()) {
    request.context_tokens = TryParseContextWindow(window).value_or(0);
    if (request.context_tokens == 0) {
      return Refusal("context_window_invalid",
                     absl::StrCat(Quoted(window), " is not a context window."),
                     "Pass a positive count of tokens, such as 272000, 200k or 1m.");
    }
  }
  if (const std::string kind = absl::AsciiStrToLower(trim(raw.work_kind)); !kind.empty()) {
    const auto found = std::ranges::find(kWorkKindNames, kind);
    if (found == kWorkKindNames.end()) {
      return Refusal("work_kind_invalid", absl::StrCat(Quoted(kind), " is not a kind of work."),
                     "Pass simple, normal or difficult.");
    }
    request.work_kind = static_cast<WorkKind>(found - kWorkKindNames.begin());
  }
  return request;
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_REQUEST_H_
