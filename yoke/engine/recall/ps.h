#ifndef YOKE_ENGINE_RECALL_PS_H_
#define YOKE_ENGINE_RECALL_PS_H_

#include "absl/status/statusor.h"
#include "yoke/api/recall/recall.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

// The caller's sessions on every computer, whether capture or only their hooks saw them.
absl::StatusOr<api::PsResult> ListRecalledSessions(Call& call, const api::PsRequest& request);

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_PS_H_
