#ifndef YOKE_BASE_HTTP_ORIGIN_H_
#define YOKE_BASE_HTTP_ORIGIN_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace yoke {

struct HttpsOrigin {
  std::string host;  // In lower case; an IPv6 address has no brackets.
  int port = 443;

  std::string ToUrl() const;
};

// "https://HOST[:PORT][/]". Refuses anything else as `url_invalid`.
absl::StatusOr<HttpsOrigin> ParseHttpsOrigin(std::string_view url);

bool IsLoopback(const std::string& host);

}  // namespace yoke

#endif  // YOKE_BASE_HTTP_ORIGIN_H_
