#include "relay/snapshot/settings.h"

#include <algorithm>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/hash/hash.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/environment.h"
#include "base/file.h"

namespace yoke {
namespace {

using Config = absl::btree_map<std::string_view, std::string_view>;

bool IsOn(const Config& config, std::string_view key, bool unset) {
  const auto found = config.find(key);
  if (found == config.end()) return unset;
  const std::string value = absl::AsciiStrToLower(found->second);
  return !value.empty() && value != "false" && value != "no" && value != "off" && value != "0";
}

// The file that `key` names, or its default in the user's configuration folder.
std::string UserFile(const Checkout& checkout, const Config& config, const std::string& key,
                     std::string_view name) {
  const auto found = config.find(key);
  if (found == config.end()) {
    const std::string folder = GetEnv("XDG_CONFIG_HOME");
    return absl::StrCat(folder.empty() ? HomeDirectory() + "/.config" : folder, "/git/", name);
  }
  std::string_view value = found->second;
  if (absl::ConsumePrefix(&value, "~/")) return JoinPath(HomeDirectory(), value);
  if (!value.starts_with('~') && !value.starts_with('%')) return JoinPath(checkout.root, value);
  return Git(checkout.root, {"config", "--type=path", key}).value_or("");
}

std::string ReadOrEmpty(const std::string& path) { return ReadFile(path).value_or(""); }

}  // namespace

absl::StatusOr<GitSettings> ReadGitSettings(const Checkout& checkout) {
  ABSL_ASSIGN_OR_RETURN(const std::string listing, Git(checkout.root, {"config", "--list", "-z"}));
  Config config;
  for (const std::string_view item : absl::StrSplit(listing, '\0', absl::SkipEmpty())) {
    const size_t end = item.find('\n');
    config[item.substr(0, end)] = end == std::string_view::npos ? "true" : item.substr(end + 1);
  }
  const std::string git = CanonicalPath(FindExecutable("git", GetEnv("PATH")));
  const std::string attributes =
      absl::StrCat(ReadOrEmpty("/etc/gitattributes"), "\n",
                   ReadOrEmpty(JoinPath(Dirname(Dirname(git)), "etc/gitattributes")), "\n",
                   ReadOrEmpty(UserFile(checkout, config, "core.attributesfile", "attributes")),
                   "\n", ReadOrEmpty(JoinPath(checkout.common_dir, "info/attributes")));
  GitSettings settings{
      .id_size = config["extensions.objectformat"] == "sha256" ? kSha256Size : kSha1Size,
      .file_mode = IsOn(config, "core.filemode", true),
      .symlinks = IsOn(config, "core.symlinks", true),
      .sparse = IsOn(config, "core.sparsecheckout", false),
      .converts = IsOn(config, "core.autocrlf", false) || config.contains("attr.tree") ||
                  AttributesMayConvert(attributes),
      .fingerprint =
          absl::HashOf(attributes, ReadOrEmpty(JoinPath(checkout.common_dir, "info/exclude")),
                       ReadOrEmpty(UserFile(checkout, config, "core.excludesfile", "ignore")),
                       ReadOrEmpty(JoinPath(checkout.git_dir, "info/sparse-checkout")))};
  for (const auto& [key, value] : config) {
    // A push or a new branch changes these, and they change nothing here.
    if (key.starts_with("branch.") || key.starts_with("remote.")) continue;
    settings.fingerprint = absl::HashOf(settings.fingerprint, key, value);
  }
  return settings;
}

bool AttributesMayConvert(std::string_view attributes) {
  constexpr std::string_view kWords[] = {"text", "eol", "crlf", "filter", "ident", "encoding"};
  return std::ranges::any_of(
      kWords, [&](std::string_view word) { return absl::StrContains(attributes, word); });
}

GitHead ReadHead(const Checkout& checkout) {
  const auto line = [](const std::string& path) {
    return std::string(absl::StripTrailingAsciiWhitespace(ReadOrEmpty(path)));
  };
  const std::string text = line(JoinPath(checkout.git_dir, "HEAD"));
  GitHead head{ObjectId::FromHex(text)};
  if (std::string_view branch = text; absl::ConsumePrefix(&branch, "ref: refs/heads/")) {
    head.branch = branch;
    head.commit =
        ObjectId::FromHex(line(absl::StrCat(checkout.common_dir, "/refs/heads/", branch)));
  }
  if (head.branch == ".invalid") {  // The refs are in a reftable.
    head.branch = Git(checkout.root, {"symbolic-ref", "-q", "--short", "HEAD"}).value_or("");
  }
  if (head.commit.empty()) {
    head.commit =
        ObjectId::FromHex(Git(checkout.root, {"rev-parse", "-q", "--verify", "HEAD"}).value_or(""));
  }
  return head;
}

}  // namespace yoke
