// Brings the store up to date with this computer's session files.
//
// The files are the queue and the store holds the cursors. Each step names the revision that it
// follows, so a crash, a lost reply or a second capturer can neither repeat a line nor skip one.

#ifndef YOKE_RELAY_CAPTURE_CAPTURER_H_
#define YOKE_RELAY_CAPTURE_CAPTURER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "relay/capture/discovery.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/uplink.h"

namespace yoke {

struct PassOptions {
  // Leaves a half-written last line for a later pass. Otherwise it is stored as it is, and
  // replaced once it is whole.
  bool following = false;

  // Each is called from one thread at a time.
  std::function<void(uint64_t done_bytes, uint64_t total_bytes)> on_progress;
  // Before the step is sent. `continues`: the store had the lines before it when the pass began.
  std::function<void(const capture::Append& step, bool continues)> on_step;
  std::function<bool()> cancelled;
};

struct PassReport {
  int64_t sessions = 0;  // With something new.
  int64_t bytes = 0;
  int64_t excluded = 0;
  bool paused = false;
  std::vector<SessionFile> unsettled;  // To be looked at again soon.
  std::vector<absl::Status> problems;  // Each kept one file or folder from being read.
};

// Not thread-safe. A pass uses several threads when it has much to do.
class Capturer {
 public:
  Capturer(std::string machine_home, std::vector<AgentHome> homes, CaptureUplink& uplink);
  ~Capturer();

  // Captures every file. An error means that the store or the settings could not be used.
  absl::StatusOr<PassReport> CatchUp(const PassOptions& options = {});

  // Captures these, as far as their stamps say. Stamp them before the call, so that nothing is
  // read that was written after a pause began.
  absl::StatusOr<PassReport> Capture(Discovery found, const PassOptions& options);

  // The next pass asks the store again what it has.
  void Invalidate();

  // The session file with this id as it is now, if a pass has met it.
  std::optional<SessionFile> Restamp(const FileKey& key) const;

  // The sessions whose title file changed since it was last read.
  std::vector<FileKey> ReloadTitles();

  // After a pass, tells the store of the sessions whose process has changed state or gone. Returns
  // whether any process is left to watch.
  absl::StatusOr<bool> ReportProcesses();

  // Only rebuilds what the store marks as stale, and reads no file.
  absl::Status RebuildStale();

 private:
  struct State;
  class Pass;
  std::unique_ptr<State> state_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_CAPTURER_H_
