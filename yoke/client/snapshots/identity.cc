#include "yoke/client/snapshots/identity.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/sha256.h"
#include "yoke/config/home.h"

namespace yoke {

RepositoryIdentity RememberedIdentity(const Checkout& checkout) {
  const FileInfo config = Stat(JoinPath(checkout.common_dir, "config")).value_or(FileInfo());
  const std::string stamp =
      absl::StrCat(config.inode, " ", config.size, " ", absl::ToUnixNanos(config.modified));
  const std::string folder = MachinePath("snapshots/repositories");
  const std::string file = JoinPath(folder, Sha256Hex(checkout.common_dir));
  const std::vector<std::string> lines = absl::StrSplit(ReadFile(file).value_or(""), '\n');
  if (lines.size() == 3 && lines[0] == stamp) return {lines[1], lines[2]};
  RepositoryIdentity identity = IdentifyRepository(checkout.root);
  // Without a first commit there may soon be one, and asking again is quick.
  if (!identity.root_commit.empty() && IsDirectory(MachineHome()) && MakeDirectories(folder).ok()) {
    WriteFileAtomically(file,
                        absl::StrCat(stamp, "\n", identity.remote, "\n", identity.root_commit))
        .IgnoreError();
  }
  return identity;
}

}  // namespace yoke
