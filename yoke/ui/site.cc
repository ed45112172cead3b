#include "yoke/ui/site.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/refusal.h"
#include "yoke/api/json.h"
#include "yoke/engine/domain.h"

namespace yoke {

std::span<const EmbeddedFile> WorkbenchFiles();

namespace {

constexpr std::string_view kCallPrefix = "/ui/call/";
constexpr std::string_view kFilePrefix = "/ui/files/";
constexpr char kPage[] = "index.html";
constexpr int kCookieSeconds = 400 * 24 * 3600;  // The most that browsers allow.

// The first part of each path that web/app.tsx shows.
constexpr std::string_view kViews[] = {"",         "board", "doctor",   "events", "files",
                                       "fleet",    "inbox", "handoffs", "launch", "launches",
                                       "sessions", "ui",    "usage",    "y"};

constexpr std::pair<std::string_view, std::string_view> kContentTypes[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"}};

constexpr std::pair<std::string_view, std::string_view> kHeaders[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cache-Control", "no-store"}};

HttpResponse Refuse(int status, const absl::Status& refusal) {
  return {status, "application/json", FailureJson(refusal)};
}

HttpResponse File(std::string_view name, int status = 200) {
  for (const EmbeddedFile& file : WorkbenchFiles()) {
    for (const auto& [suffix, type] : kContentTypes) {
      if (Basename(file.path) == name && name.ends_with(suffix)) {
        return {status, std::string(type), std::string(file.content)};
      }
    }
  }
  return {.status = 404, .body = "There is nothing at this address.\n"};
}

std::string HostOf(std::string_view header) {
  const bool bracketed = absl::ConsumePrefix(&header, "[");
  return absl::AsciiStrToLower(header.substr(0, header.find(bracketed ? ']' : ':')));
}

std::string CookieIn(std::string_view header, std::string_view name) {
  for (std::string_view cookie : absl::StrSplit(header, "; ")) {
    if (absl::ConsumePrefix(&cookie, name) && absl::ConsumePrefix(&cookie, "=")) {
      return std::string(cookie);
    }
  }
  return "";
}

// Only a path of this site may follow a sign-in.
bool IsPlainPath(std::string_view path) {
  return Site::Serves(path) && !path.starts_with("//") && std::ranges::all_of(path, [](char c) {
           return absl::ascii_isalnum(c) || c == '/' || c == '-';
         });
}

}  // namespace

bool Site::Serves(std::string_view path) {
  return absl::ConsumePrefix(&path, "/") &&
         std::ranges::count(kViews, path.substr(0, path.find('/'))) > 0;
}

HttpResponse Site::Handle(const HttpRequest& request) {
  HttpResponse response = Route(request);
  for (const auto& [name, value] : kHeaders) response.headers.emplace_back(name, value);
  return response;
}

HttpResponse Site::Route(const HttpRequest& request) {
  const std::string host = request.Header("Host");
  if (!IsOwnHost(HostOf(host))) {
    return Refuse(403, Refusal("host_refused", "The workbench does not answer to this host name.",
                               "Use the address that `yoke ui` or `yoke ui link` prints."));
  }
  const std::string origin = request.Header("Origin");
  const bool post = request.method() == "POST";
  if ((post || !origin.empty()) && origin != absl::StrCat(tls_ ? "https://" : "http://", host)) {
    return Refuse(403, Refusal("origin_refused", "Only the workbench's own page may call it.",
                               "Open it in a tab of its own."));
  }
  std::string_view path = request.path();
  if (post && path.starts_with(kCallPrefix)) return Operate(request);
  if (request.method() != "GET") return {.status = 405, .headers = {{"Allow", "GET"}}};
  if (absl::ConsumePrefix(&path, kFilePrefix)) return File(path);
  if (!request.Parameter("token").empty()) return SignIn(request);
  return File(kPage, Serves(path) ? 200 : 404);  // It holds no data.
}

HttpResponse Site::SignIn(const HttpRequest& request) {
  const absl::StatusOr<std::optional<BrowserPass>> pass =
      Exchange(request.Parameter("token"), request);
  if (!pass.ok()) return Refuse(503, pass.status());
  if (!pass->has_value()) return File(kPage, 401);
  // A fragment is sent to no server. The page stores the key, and takes it out of the address.
  return {.status = 303,
          .headers = {{"Location", absl::StrCat(IsPlainPath(request.path()) ? request.path() : "/",
                                                "#key=", (*pass)->key)},
                      {"Set-Cookie", absl::StrCat(cookie_name_, "=", (*pass)->cookie,
                                                  "; Path=/; HttpOnly; SameSite=Strict; Max-Age=",
                                                  kCookieSeconds, tls_ ? "; Secure" : "")}}};
}

HttpResponse Site::Operate(const HttpRequest& request) {
  const absl::StatusOr<std::unique_ptr<Visitor>> visitor = Admit(
      {CookieIn(request.Header("Cookie"), cookie_name_), request.Header("X-Yoke-Key")}, request);
  if (!visitor.ok()) return Refuse(503, visitor.status());
  if (*visitor == nullptr) {
    return Refuse(401, Refusal("browser_not_signed_in", "This browser is not signed in.",
                               tls_ ? "yoke ui link" : "yoke ui up"));
  }
  absl::StatusOr<std::string> text = request.ReadBody(kMaxRequestBytes);
  if (!text.ok()) return Refuse(413, text.status());
  text = RunOperation(**visitor, request.path().substr(kCallPrefix.size()), *text);
  // A refusal is an answer like any other, which a browser need not log as a failure.
  if (!text.ok()) return Refuse(200, text.status());
  return {200, "application/json", *std::move(text)};
}

}  // namespace yoke
