#ifndef YOKE_CLIENT_SNAPSHOTS_IDENTITY_H_
#define YOKE_CLIENT_SNAPSHOTS_IDENTITY_H_

#include "base/git.h"
#include "base/repository.h"

namespace yoke {

// IdentifyRepository(), which walks the whole history, remembered on this computer until the
// repository's configuration file is replaced.
RepositoryIdentity RememberedIdentity(const Checkout& checkout);

}  // namespace yoke

#endif  // YOKE_CLIENT_SNAPSHOTS_IDENTITY_H_
