// What of a repository's state and configuration bears on `git add`.

#ifndef YOKE_RELAY_SNAPSHOT_SETTINGS_H_
#define YOKE_RELAY_SNAPSHOT_SETTINGS_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/git.h"
#include "relay/snapshot/object.h"

namespace yoke {

struct GitSettings {
  size_t id_size = kSha1Size;
  bool file_mode = true;
  bool symlinks = true;
  bool sparse = false;
  bool converts = false;   // Content may be converted even where no .gitattributes says so.
  size_t fingerprint = 0;  // Changes with any of these, and with any rule outside the checkout.
};

absl::StatusOr<GitSettings> ReadGitSettings(const Checkout& checkout);

// Whether a file of attributes could make git store other bytes than a file holds.
bool AttributesMayConvert(std::string_view attributes);

struct GitHead {
  ObjectId commit;     // Empty before the first commit.
  std::string branch;  // Empty when detached.
};

// It starts a process only where the branch is not a plain file.
GitHead ReadHead(const Checkout& checkout);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_SETTINGS_H_
