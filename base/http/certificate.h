// Server certificates that need no authority: clients pin the key's fingerprint instead.

#ifndef YOKE_BASE_HTTP_CERTIFICATE_H_
#define YOKE_BASE_HTTP_CERTIFICATE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

struct x509_st;

namespace yoke {

struct KeyPair {
  std::string certificate_pem;
  std::string key_pem;
  std::string fingerprint;
};

// A P-256 key and a certificate for `host`, a name or an address.
absl::StatusOr<KeyPair> MakeSelfSignedCertificate(const std::string& host);

// SHA-256 of the certificate's public key (its SubjectPublicKeyInfo), in hexadecimal.
std::string KeyFingerprint(x509_st* certificate);

}  // namespace yoke

#endif  // YOKE_BASE_HTTP_CERTIFICATE_H_
