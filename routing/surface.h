// The surfaces that work can be launched on, and how each one's selectors differ. No other file in
// routing/ knows a vendor.

#ifndef YOKE_ROUTING_SURFACE_H_
#define YOKE_ROUTING_SURFACE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/refusal.h"

namespace yoke::routing {

struct Surface {
  std::string_view id;       // "claude-cli"
  std::string_view harness;  // "claude", which starts its refusal codes.
  std::span<const std::string_view> efforts;

  // Effort is passed as `effort_flag`, then `effort_prefix` joined to the value. With no flag, it
  // is a part of the model's token, and each variant's label names its context window.
  std::string_view effort_flag;
  std::string_view effort_prefix;
  // What may follow the effort in such a token, last first.
  std::span<const std::string_view> variant_suffixes;

  // The one context window that a suffix on the model selects.
  std::string_view context_suffix;
  int32_t context_suffix_tokens = 0;

  std::string_view optional_prefix;                  // Makes no difference to a model's id.
  std::span<const std::string_view> model_prefixes;  // Ids that are this vendor's own.
  bool has_family_aliases = false;                   // "opus" stands for some Opus model.

  // If set, the vendor's own models bill to one pool and all the rest to another.
  std::string_view own_pool;
  std::string_view other_pool;

  constexpr bool effort_in_token() const { return effort_flag.empty(); }
};

namespace surface_internal {
inline constexpr std::string_view kClaudeEfforts[] = {"low", "medium", "high", "xhigh", "max"};
inline constexpr std::string_view kClaudeModels[] = {"claude-"};
inline constexpr std::string_view kCodexEfforts[] = {
    "none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"};
inline constexpr std::string_view kCodexModels[] = {"gpt-", "codex-"};
inline constexpr std::string_view kCursorEfforts[] = {"none", "minimal", "low",        "medium",
                                                      "high", "xhigh",   "extra-high", "max"};
inline constexpr std::string_view kCursorSuffixes[] = {"-fast", "-thinking"};
inline constexpr std::string_view kCursorModels[] = {"grok-", "composer-"};
}  // namespace surface_internal

inline constexpr std::array<Surface, 3> kSurfaces = {{
    {.id = "claude-cli",
     .harness = "claude",
     .efforts = surface_internal::kClaudeEfforts,
     .effort_flag = "--effort",
     .context_suffix = "[1m]",
     .context_suffix_tokens = 1'000'000,
     .model_prefixes = surface_internal::kClaudeModels,
     .has_family_aliases = true},
    {.id = "codex-cli",
     .harness = "codex",
     .efforts = surface_internal::kCodexEfforts,
     .effort_flag = "-c",
     .effort_prefix = "model_reasoning_effort=",
     .model_prefixes = surface_internal::kCodexModels},
    {.id = "cursor-cli",
     .harness = "cursor",
     .efforts = surface_internal::kCursorEfforts,
     .variant_suffixes = surface_internal::kCursorSuffixes,
     .optional_prefix = "cursor-",
     .model_prefixes = surface_internal::kCursorModels,
     .own_pool = "Cursor Models",
     .other_pool = "Other Models"},
}};

// Its place in kSurfaces.
constexpr size_t SurfaceIndex(const Surface& surface) { return &surface - kSurfaces.data(); }

// By its id or its harness, in any letter case. Null if work cannot be launched on it.
inline const Surface* FindSurface(std::string_view name) {
  name = absl::StripAsciiWhitespace(name);
  for (const Surface& surface : kSurfaces) {
    if (absl::EqualsIgnoreCase(name, surface.id) || absl::EqualsIgnoreCase(name, surface.harness)) {
      return &surface;
    }
  }
  return nullptr;
}

// "claude-cli, codex-cli, cursor-cli"
inline std::string SurfaceNames() {
  return absl::StrJoin(kSurfaces, ", ",
                       [](std::string* out, const Surface& surface) { out->append(surface.id); });
}

inline absl::Status UnsupportedSurface(std::string_view name) {
  return Refusal("unsupported_surface", absl::StrCat("Work cannot be launched on \"", name, "\"."),
                 absl::StrCat("Use one of ", SurfaceNames(), "."));
}

inline bool AcceptsEffort(const Surface& surface, std::string_view effort) {
  return std::ranges::find(surface.efforts, effort) != surface.efforts.end();
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_SURFACE_H_
