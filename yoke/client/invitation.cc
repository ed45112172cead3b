#include "yoke/client/invitation.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/refusal.h"

namespace yoke {

absl::StatusOr<InvitationUrl> InvitationUrl::Parse(std::string_view text) {
  // A terminal or a mail program may have wrapped it.
  std::string plain = absl::AsciiStrToLower(text);
  std::erase_if(plain, absl::ascii_isspace);
  using Halves = std::pair<std::string, std::string>;
  const auto [server, rest] = Halves(absl::StrSplit(plain, absl::MaxSplits("/join/", 1)));
  const auto [secret, fingerprint] = Halves(absl::StrSplit(rest, '/'));
  const absl::StatusOr<HttpsOrigin> origin = ParseHttpsOrigin(server);
  if (origin.ok() && secret.size() == 32 && (fingerprint.empty() || fingerprint.size() == 64) &&
      std::ranges::all_of(secret + fingerprint, absl::ascii_isxdigit)) {
    return InvitationUrl{*origin, secret, fingerprint};
  }
  return Refusal("invitation_malformed", "That is not a whole invitation.",
                 "Paste all of the https://.../join/... address that yoke invite printed.",
                 absl::StatusCode::kInvalidArgument);
}

std::string InvitationUrl::ToString() const {
  return absl::StrCat(server.ToUrl(), "/join/", secret, fingerprint.empty() ? "" : "/",
                      fingerprint);
}

}  // namespace yoke
