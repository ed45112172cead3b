// The handlers that change items. The domain is registered in lists.cc.

#ifndef YOKE_ENGINE_ITEMS_FUNCTIONS_H_
#define YOKE_ENGINE_ITEMS_FUNCTIONS_H_

#include "absl/status/statusor.h"
#include "yoke/api/items/items.pb.h"
#include "yoke/engine/call.h"

namespace yoke {

absl::StatusOr<api::Item> CreateItem(Call& call, const api::CreateItemRequest& request);
absl::StatusOr<api::Item> UpdateItem(Call& call, const api::UpdateItemRequest& request);
absl::StatusOr<api::Item> AppendProgress(Call& call, const api::AppendProgressRequest& request);
absl::StatusOr<api::Merges> RecordMergeFacts(Call& call, const api::Merges& request);
absl::StatusOr<api::Claim> AcquireWork(Call& call, const api::AcquireWorkRequest& request);
absl::StatusOr<api::ClaimPage> ReleaseWork(Call& call, const api::ReleaseWorkRequest& request);

}  // namespace yoke

#endif  // YOKE_ENGINE_ITEMS_FUNCTIONS_H_
