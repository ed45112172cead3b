// Links to handoffs. A link only names one: its address is never contacted, and it grants nothing.

#ifndef YOKE_API_HANDOFFS_LINK_H_
#define YOKE_API_HANDOFFS_LINK_H_

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace yoke {

// `api_url` is the server's. Without one, the link leads to this computer's workbench.
inline std::string HandoffLink(std::string_view api_url, std::string_view id) {
  return absl::StrCat(api_url.empty() ? "http://127.0.0.1:8688" : absl::StripSuffix(api_url, "/"),
                      "/y/", id);
}

// The id, or its start, in a link as people paste it. Empty if there is none.
inline std::string HandoffIdIn(std::string_view reference) {
  std::string text = absl::AsciiStrToLower(reference.substr(0, reference.find_first_of("?#")));
  if (const size_t at = text.rfind("/y/"); at != std::string::npos) text.erase(0, at + 3);
  constexpr std::string_view kAround = " \t\r\n/<>().,'\"`";
  text.erase(text.find_last_not_of(kAround) + 1);
  text.erase(0, text.find_first_not_of(kAround));
  return text.size() >= 4 && std::ranges::all_of(text, absl::ascii_isxdigit) ? text : "";
}

}  // namespace yoke

#endif  // YOKE_API_HANDOFFS_LINK_H_
