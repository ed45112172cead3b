#include "base/http/origin.h"

#include <arpa/inet.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/refusal.h"
#include "base/text.h"

namespace yoke {

std::string HttpsOrigin::ToUrl() const {
  const bool bracketed = absl::StrContains(host, ':');
  return absl::StrCat("https://", bracketed ? "[" : "", host, bracketed ? "]" : "",
                      port == 443 ? "" : absl::StrCat(":", port));
}

absl::StatusOr<HttpsOrigin> ParseHttpsOrigin(std::string_view url) {
  const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(url));
  std::string_view rest = absl::StripSuffix(lower, "/");
  HttpsOrigin origin;
  bool valid = absl::ConsumePrefix(&rest, "https://");
  if (const size_t colon = rest.rfind(':'); colon != std::string::npos && !rest.ends_with(']')) {
    valid = valid && absl::SimpleAtoi(rest.substr(colon + 1), &origin.port);
    rest = rest.substr(0, colon);
  }
  const bool bracketed = rest.starts_with('[') && rest.ends_with(']');
  origin.host = bracketed ? rest.substr(1, rest.size() - 2) : rest;
  const char* allowed =
      bracketed ? "0123456789abcdef:." : "0123456789abcdefghijklmnopqrstuvwxyz.-_";
  if (valid && !origin.host.empty() &&
      origin.host.find_first_not_of(allowed) == std::string::npos && origin.port > 0 &&
      origin.port < 65536) {
    return origin;
  }
  return Refusal("url_invalid",
                 absl::StrCat("\"", Utf8Prefix(url, 100), "\" is not a server's address."),
                 "Write it as https://HOST or https://HOST:PORT, with no path.",
                 absl::StatusCode::kInvalidArgument);
}

bool IsLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

}  // namespace yoke
