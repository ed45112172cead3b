#include "yoke/client/capture/uplink.h"

#include "yoke/api/capture/capture.pb.h"
#include "yoke/api/flag.pb.h"

namespace yoke {

absl::StatusOr<capture::Inventory> ClientUplink::TakeInventory() {
  return client_.Call<capture::Inventory>("capture.inventory", api::Empty());
}

absl::StatusOr<capture::Progress> ClientUplink::Load(const capture::FileName& name) {
  return client_.Call<capture::Progress>("capture.progress", name);
}

absl::StatusOr<std::vector<capture::Receipt>> ClientUplink::Store(capture::Batch batch) {
  ABSL_ASSIGN_OR_RETURN(const auto answer,
                        client_.Call<capture::Receipts>("capture.append", batch));
  return std::vector(answer.receipts().begin(), answer.receipts().end());
}

absl::StatusOr<capture::ChunkPage> ClientUplink::ReadChunks(const std::string& session_id,
                                                            uint64_t begin, uint64_t end) {
  api::ReadChunksRequest request;
  request.set_session_id(session_id);
  request.set_begin_offset(begin);
  request.set_end_offset(end);
  return client_.Call<capture::ChunkPage>("capture.chunks", request);
}

absl::Status ClientUplink::Report(const std::vector<capture::StateReport>& reports) {
  capture::StateReports request;
  request.mutable_reports()->Assign(reports.begin(), reports.end());
  return client_.Call<api::Empty>("capture.state.report", request).status();
}

absl::Status ClientUplink::CheckIn(const Config& config, bool following) {
  api::CaptureCheckIn request;
  request.set_name(config.machine_name);
  request.set_following(following);
  return client_
      .Call<api::Empty>("capture.devices.check_in", request, {.timeout = absl::Seconds(5)})
      .status();
}

}  // namespace yoke
