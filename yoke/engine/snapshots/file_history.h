#ifndef YOKE_ENGINE_SNAPSHOTS_FILE_HISTORY_H_
#define YOKE_ENGINE_SNAPSHOTS_FILE_HISTORY_H_

#include "absl/status/statusor.h"
#include "yoke/api/snapshots/snapshots.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// The caller's turns that changed a file: in this checkout, in any other of the same repository on
// any computer, and in the sessions that those continue. Where a turn's snapshot does not tell, the
// files that its transcript says it wrote are used.
absl::StatusOr<api::FileHistory> GetFileHistory(Call& call, const api::FileHistoryRequest& request);

}  // namespace yoke

#endif  // YOKE_ENGINE_SNAPSHOTS_FILE_HISTORY_H_
