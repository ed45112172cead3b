#include "base/http/certificate.h"

#include <arpa/inet.h>

#include <memory>
#include <random>

#include "base/sha256.h"
#include "openssl/ec.h"
#include "openssl/pem.h"
#include "openssl/x509v3.h"

namespace yoke {
namespace {

constexpr long kDay = 86400;  // NOLINT(google-runtime-int): OpenSSL's type.

template <typename T>
auto Owned(T* object, void (*free)(T*)) {
  return std::unique_ptr<T, void (*)(T*)>(object, free);
}

template <typename Write>
std::string Pem(Write write) {
  const auto bio = Owned(BIO_new(BIO_s_mem()), BIO_free_all);
  write(bio.get());
  char* text = nullptr;
  const auto size = BIO_get_mem_data(bio.get(), &text);
  return {text, text + size};
}

bool IsAddress(const std::string& host) {
  in6_addr address;
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

}  // namespace

absl::StatusOr<KeyPair> MakeSelfSignedCertificate(const std::string& host) {
  const auto context = Owned(EVP_PKEY_CTX_new_id(EVP_PKEY_EC, nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* generated = nullptr;
  if (EVP_PKEY_keygen_init(context.get()) != 1 ||
      EVP_PKEY_CTX_set_ec_paramgen_curve_nid(context.get(), NID_X9_62_prime256v1) != 1 ||
      EVP_PKEY_keygen(context.get(), &generated) != 1) {
    return absl::InternalError("No key could be generated.");
  }
  const auto key = Owned(generated, EVP_PKEY_free);
  const auto owned = Owned(X509_new(), X509_free);
  X509* certificate = owned.get();
  X509_set_version(certificate, 2);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate), std::random_device()() / 2 + 1);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -kDay);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3650 * kDay);
  X509_set_pubkey(certificate, key.get());
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("yoke-server"), -1, -1, 0);
  X509_set_issuer_name(certificate, name);

  const std::string alternative = (IsAddress(host) ? "IP:" : "DNS:") + host;
  const auto extension =
      Owned(X509V3_EXT_nconf_nid(nullptr, nullptr, NID_subject_alt_name, alternative.c_str()),
            X509_EXTENSION_free);
  if (extension == nullptr || X509_add_ext(certificate, extension.get(), -1) != 1 ||
      X509_sign(certificate, key.get(), EVP_sha256()) <= 0) {
    return absl::InternalError("No certificate could be made for " + host + ".");
  }
  return KeyPair{Pem([&](BIO* bio) { PEM_write_bio_X509(bio, certificate); }), Pem([&](BIO* bio) {
                   PEM_write_bio_PrivateKey(bio, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
                 }),
                 KeyFingerprint(certificate)};
}

std::string KeyFingerprint(X509* certificate) {
  unsigned char* der = nullptr;
  const int size = i2d_X509_PUBKEY(X509_get_X509_PUBKEY(certificate), &der);
  if (size <= 0) return "";
  std::string fingerprint = Sha256Hex({reinterpret_cast<char*>(der), static_cast<size_t>(size)});
  OPENSSL_free(der);
  return fingerprint;
}

}  // namespace yoke
