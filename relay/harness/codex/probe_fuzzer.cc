#include <cstddef>
#include <cstdint>

#include "absl/log/check.h"
#include "relay/harness/codex/probe_answers.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto json = yoke::ParseJson({reinterpret_cast<const char*>(data), size}, "input");
  if (!json.ok()) return 0;
  yoke::fleet::ModelListing listing;
  yoke::AddCodexModels(*json, listing);
  const int once = listing.models_size();
  yoke::AddCodexModels(*json, listing);
  CHECK_EQ(listing.models_size(), once);
  CHECK_LE(yoke::CodexAccountMeter(*json, absl::UnixEpoch()).windows_size(), 16);
  CHECK_LE(yoke::CodexRolloutMeter(*json, absl::UnixEpoch()).windows_size(), 2);
  return 0;
}
