// Finding credentials in text that is about to be shown to somebody else. They are known by their
// shape or by the name they are assigned to, so one with neither is missed. Thread-safe.

#ifndef YOKE_BASE_SECRETS_SECRETS_H_
#define YOKE_BASE_SECRETS_SECRETS_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace yoke {

struct SecretSpan {
  size_t offset = 0;
  size_t size = 0;
  std::string_view kind;  // "github-token"; lives for ever.
};

// In order and never overlapping. `text` is any bytes: plain, or JSON escaped once or several
// times. Commit ids, and the base64 in a JSON "signature", "encrypted_content" or "data", are not
// secrets, whatever they happen to spell.
std::vector<SecretSpan> FindSecrets(std::string_view text);

// Replaces each secret with "[masked KIND]" and keeps every other byte. JSON stays JSON.
std::string MaskSecrets(std::string_view text);

// Why a file should not be given to another person ("its name is that of a credentials file"), or
// empty. The reason never quotes the content.
std::string WhyFileLooksSecret(std::string_view path, std::string_view content);

}  // namespace yoke

#endif  // YOKE_BASE_SECRETS_SECRETS_H_
