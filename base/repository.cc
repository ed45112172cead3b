#include "base/repository.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/git.h"

namespace yoke {

std::string NormalizeRemote(std::string_view url) {
  constexpr size_t kNone = std::string_view::npos;
  url = absl::StripAsciiWhitespace(url);
  const size_t scheme = url.find("://");
  if (scheme != kNone) url.remove_prefix(scheme + 3);
  // Without a scheme it is "[user@]host:path", unless a slash comes before the colon.
  const size_t end = url.find(scheme == kNone ? ':' : '/');
  if (end == kNone || url.find('/') < end) return "";
  std::string_view host = url.substr(0, end);
  host.remove_prefix(host.rfind('@') + 1);
  if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  std::string path =
      absl::AsciiStrToLower(url.substr(end + 1, url.find_first_of("?#", end) - end - 1));
  path.erase(path.find_last_not_of('/') + 1);
  path.erase(0, path.find_first_not_of('/'));
  // An "@" in the path is the rest of a password that holds a slash.
  if (host.empty() || path.empty() || absl::StrContains(path, '@')) return "";
  return absl::StrCat(absl::AsciiStrToLower(host), "/", absl::StripSuffix(path, ".git"));
}

RepositoryIdentity IdentifyRepository(const std::string& directory) {
  const auto first_line = [&](const std::vector<std::string>& args) {
    const std::string out = Git(directory, args).value_or("");
    return out.substr(0, out.find('\n'));
  };
  RepositoryIdentity identity;
  const std::optional<Checkout> checkout = FindCheckout(directory);
  if (!checkout) return identity;
  std::string url = first_line({"remote", "get-url", "origin"});
  if (const std::string other = url.empty() ? first_line({"remote"}) : ""; !other.empty()) {
    url = first_line({"remote", "get-url", "--", other});
  }
  identity.remote = NormalizeRemote(url);
  if (!Exists(JoinPath(checkout->common_dir, "shallow"))) {
    identity.root_commit =
        first_line({"rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"});
  }
  return identity;
}

}  // namespace yoke
