// Reports that wait on disk until the universe has them.

#ifndef YOKE_RELAY_HOOKS_OUTBOX_H_
#define YOKE_RELAY_HOOKS_OUTBOX_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "relay/hooks/hooks.pb.h"

namespace yoke {

// Any number of processes may append while one drains.
class Outbox {
 public:
  // Past this, reports of tool use are dropped; changes of state and receipts never are.
  static constexpr uint64_t kMaxBytes = uint64_t{16} << 20;
  static constexpr int kMaxBatch = 250;

  explicit Outbox(std::string connection_folder) : folder_(std::move(connection_folder)) {}

  absl::Status Append(const hooks::Report& report) const;

  // Passes all that was appended to `send`, in order, until that fails. A batch that may have
  // arrived is sent again with the same id and content. Callers must take turns.
  using Sender =
      absl::FunctionRef<absl::Status(const std::string& id, const hooks::Reports& batch)>;
  absl::Status Drain(Sender send) const;

  // The bytes that wait.
  uint64_t Backlog() const;

 private:
  absl::Status DrainSealed(Sender send) const;

  std::string folder_;
};

// The reports in an outbox file. A line that a crash or a full disk cut short is skipped.
std::vector<hooks::Report> ReadOutbox(std::string_view text);

}  // namespace yoke

#endif  // YOKE_RELAY_HOOKS_OUTBOX_H_
