// The handlers of the capture domain.

#ifndef YOKE_ENGINE_CAPTURE_FUNCTIONS_H_
#define YOKE_ENGINE_CAPTURE_FUNCTIONS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "relay/capture/ingest.pb.h"
#include "yoke/api/capture/capture.pb.h"
#include "yoke/api/flag.pb.h"
#include "yoke/engine/call.h"

namespace yoke::capture_functions {

// ingest.cc
absl::StatusOr<capture::Inventory> TakeInventory(Call& call, const api::Empty&);
absl::StatusOr<capture::Progress> LoadProgress(Call& call, const capture::FileName& name);
absl::StatusOr<capture::Receipts> Append(Call& call, const capture::Batch& batch);
absl::StatusOr<api::Empty> ReportStates(Call& call, const capture::StateReports& request);
absl::StatusOr<api::Empty> MarkStale(Call& call, const api::Empty&);

// chunks.cc
absl::StatusOr<capture::ChunkPage> ReadChunks(Call& call, const api::ReadChunksRequest& request);
absl::Status ReplaceChunks(Call& call, int64_t key, const capture::Append& step);
// Joins the small chunks of a followed file below `end`, which compress badly one by one.
absl::Status PackChunks(Call& call, int64_t key, uint64_t end);

// usage.cc
absl::StatusOr<api::TokenUsage> SumUsage(Call& call, const api::TokenUsageRequest& request);
absl::Status AddUsage(Call& call, int64_t key, const capture::Append& step);
absl::Status PackUsage(Call& call, int64_t key, int64_t first_revision);

// forget.cc
absl::StatusOr<api::ForgetResult> Forget(Call& call, const api::ForgetRequest& request);
absl::Status AddForgetRules(Call& call, capture::Inventory& inventory);

}  // namespace yoke::capture_functions

#endif  // YOKE_ENGINE_CAPTURE_FUNCTIONS_H_
