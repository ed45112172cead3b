// What makes two folders clones of one repository, whatever their paths.

#ifndef YOKE_BASE_REPOSITORY_H_
#define YOKE_BASE_REPOSITORY_H_

#include <string>
#include <string_view>

namespace yoke {

// "host/owner/name" in lower case, for each spelling that git accepts: without the scheme, user,
// password, port or ".git". Empty for a path on this computer, which names nothing elsewhere.
std::string NormalizeRemote(std::string_view url);

struct RepositoryIdentity {
  std::string remote;       // Normalised: origin, else the first. Empty if there is none.
  std::string root_commit;  // Empty before the first commit, and in a shallow clone.

  // The remote, else the root commit, else empty.
  const std::string& key() const { return remote.empty() ? root_commit : remote; }
};

// Asks git, which takes a few milliseconds and more on a long history: keep the result.
RepositoryIdentity IdentifyRepository(const std::string& directory);

}  // namespace yoke

#endif  // YOKE_BASE_REPOSITORY_H_
