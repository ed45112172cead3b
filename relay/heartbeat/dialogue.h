// A short exchange of lines with a program, bounded in time and size.

#ifndef YOKE_RELAY_HEARTBEAT_DIALOGUE_H_
#define YOKE_RELAY_HEARTBEAT_DIALOGUE_H_

#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/json.h"
#include "base/subprocess.h"

namespace yoke {

struct Patience {
  absl::Time deadline;
  int cancel_fd = -1;  // Once it is readable, waiting ends with absl::IsCancelled.
};

// The message of each error is fit to be a reading's `reason`. The destructor ends the program.
class Dialogue {
 public:
  static constexpr size_t kMaxOutputBytes = size_t{8} << 20;

  static absl::StatusOr<Dialogue> Start(const Command& command, Patience patience);

  Dialogue(Dialogue&&) = default;
  ~Dialogue();

  // A program that has gone is noticed by the next Await().
  void Send(const Json& message);

  // The next line that is a JSON object and `wanted`.
  absl::StatusOr<Json> Await(absl::FunctionRef<bool(const Json&)> wanted);

  // Closes the program's input and reads to its end. Any exit code is a result.
  absl::StatusOr<RunResult> Finish();

 private:
  Dialogue(Subprocess child, std::string name, Patience patience)
      : child_(std::move(child)), name_(std::move(name)), patience_(patience) {}

  // Waits for more output or the exit.
  absl::Status Pump();

  Subprocess child_;
  std::string name_;
  Patience patience_;
  RunResult result_;
  size_t consumed_ = 0;
  bool ended_ = false;
};

// Start() and Finish().
absl::StatusOr<RunResult> RunBriefly(const Command& command, Patience patience);

// "NAME exited with 1: its last words", with secrets masked.
std::string DescribeExit(std::string_view name, const RunResult& result);

}  // namespace yoke

#endif  // YOKE_RELAY_HEARTBEAT_DIALOGUE_H_
