// The body of each agent's worker_fuzzer.cc.

#ifndef YOKE_RELAY_LAUNCHER_FUZZING_H_
#define YOKE_RELAY_LAUNCHER_FUZZING_H_

#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "base/text.h"
#include "relay/launcher/ids.h"
#include "relay/launcher/worker_reader.h"

namespace yoke {

// Reads `bytes` as all that a worker wrote: where they are cut changes nothing, and what is
// reported is bounded text.
inline void FuzzWorkerReader(std::string_view surface, std::string_view bytes) {
  fleet::Selection asked;
  asked.set_surface(surface);
  asked.set_reasoning_effort(bytes.size() % 2 == 0 ? "high" : "");
  const auto read = [&](size_t cut) {
    WorkerReader reader(*FindWorkerHarness(surface), asked, "launch");
    reader.ReadOutput(bytes.substr(0, cut), absl::UnixEpoch());
    reader.ReadOutput(bytes.substr(cut), absl::UnixEpoch());
    reader.ReadTranscript(bytes.substr(0, cut), absl::UnixEpoch());
    reader.ReadTranscript(bytes.substr(cut), absl::UnixEpoch());
    reader.Finish(bytes.size() % 3 == 0 ? 1 : 0, bytes, absl::UnixEpoch());
    launcher::Progress progress;
    reader.Describe(progress);
    const std::string log = reader.TakeLog();
    const std::string_view said = progress.failure().vendor_message();
    if (Printable(log) != log || Printable(said) != said ||
        CharacterCount(said) > kMaxVendorMessageCharacters ||
        (!progress.session_id().empty() && !IsPlainId(progress.session_id()))) {
      std::abort();
    }
    return progress.SerializeAsString() + log;
  };
  if (read(0) != read(bytes.size() / 2)) std::abort();
}

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_FUZZING_H_
