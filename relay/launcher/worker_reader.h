// Turns the bytes that a worker writes into what is known of its run. It does no I/O.

#ifndef YOKE_RELAY_LAUNCHER_WORKER_READER_H_
#define YOKE_RELAY_LAUNCHER_WORKER_READER_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "relay/fleet/fleet.pb.h"
#include "relay/launcher/job.pb.h"
#include "relay/launcher/worker_harness.h"

namespace yoke {

class WorkerReader {
 public:
  static constexpr size_t kMaxLineBytes = size_t{16} << 20;  // Longer lines are skipped.
  static constexpr size_t kMaxAnswerCharacters = 2000;

  WorkerReader(const WorkerHarness& harness, const fleet::Selection& asked, std::string launch_id);

  // The next bytes of each file, cut anywhere.
  void ReadOutput(std::string_view bytes, absl::Time now);
  void ReadTranscript(std::string_view bytes, absl::Time now);

  // The process has gone, and all of both files was read. `errors` is the end of its stderr.
  void Finish(std::optional<int> exit_code, std::string_view errors, absl::Time now);

  bool must_stop() const { return reading_.must_stop; }
  const std::string& session_id() const { return reading_.session_id; }

  // Sets the session, what was served, the meter and, after Finish(), the failure and the answer.
  void Describe(launcher::Progress& progress) const;

  // What was added to the log since the last call.
  std::string TakeLog();

 private:
  class Lines {
   public:
    void Feed(std::string_view bytes, absl::FunctionRef<void(std::string_view)> line);

   private:
    std::string partial_;
    bool skipping_ = false;
  };

  const WorkerHarness& harness_;
  const std::string launch_id_;
  WorkerReading reading_;
  Lines output_, transcript_;
  bool finished_ = false;
};

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_WORKER_READER_H_
