// An invitation as one URL: https://HOST:PORT/join/SECRET[/FINGERPRINT]

#ifndef YOKE_CLIENT_INVITATION_H_
#define YOKE_CLIENT_INVITATION_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/http/origin.h"

namespace yoke {

struct InvitationUrl {
  // Refuses with `invitation_malformed`, which does not repeat the text.
  static absl::StatusOr<InvitationUrl> Parse(std::string_view text);

  std::string ToString() const;

  HttpsOrigin server;
  std::string secret;
  std::string fingerprint;  // Empty if the server's certificate comes from an authority.
};

}  // namespace yoke

#endif  // YOKE_CLIENT_INVITATION_H_
