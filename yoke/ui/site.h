// The workbench over HTTP: its files, signing in, and the checks on every call.

#ifndef YOKE_UI_SITE_H_
#define YOKE_UI_SITE_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/http/server.h"
#include "yoke/ui/operations.h"

namespace yoke {

// A browser needs both halves. Cookies ignore ports, so any other server on the same host may be
// sent `cookie`; `key` is in the page's own storage, which is private to its port.
struct BrowserPass {
  std::string Whole() const { return cookie + ":" + key; }

  std::string cookie;
  std::string key;
};

// Thread-safe.
class Site {
 public:
  virtual ~Site() = default;

  // Whether a path is the workbench's, on a server that has others.
  static bool Serves(std::string_view path);

  HttpResponse Handle(const HttpRequest& request);

 protected:
  Site(bool tls, std::string cookie_name) : tls_(tls), cookie_name_(std::move(cookie_name)) {}

  // `host` is the Host header's name or address, in lower case, without port or brackets.
  virtual bool IsOwnHost(std::string_view host) const = 0;

  // Each of these gives nothing for a wrong secret.
  virtual absl::StatusOr<std::optional<BrowserPass>> Exchange(std::string_view token,
                                                              const HttpRequest& request) = 0;
  virtual absl::StatusOr<std::unique_ptr<Visitor>> Admit(const BrowserPass& pass,
                                                         const HttpRequest& request) = 0;

 private:
  HttpResponse Route(const HttpRequest& request);
  HttpResponse SignIn(const HttpRequest& request);
  HttpResponse Operate(const HttpRequest& request);

  const bool tls_;
  const std::string cookie_name_;
};

}  // namespace yoke

#endif  // YOKE_UI_SITE_H_
