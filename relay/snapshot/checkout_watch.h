// Which paths of a checkout may have changed, from file events.

#ifndef YOKE_RELAY_SNAPSHOT_CHECKOUT_WATCH_H_
#define YOKE_RELAY_SNAPSHOT_CHECKOUT_WATCH_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/file_watcher.h"
#include "relay/snapshot/repository.h"

namespace yoke {

// It watches each folder that git would look into, and never descends into an ignored one.
class CheckoutWatch {
 public:
  using IsExcluded = absl::FunctionRef<bool(std::string_view path)>;

  // Starts afresh. Where events cannot be had or relied on, Changes() then never has an answer.
  void Start(const Repository& repository, IsExcluded is_excluded);
  void Stop() { watcher_.reset(); }

  // Since Start() or the last call, nothing has changed but what is at or below these paths, which
  // include `restaged`, the changes to the index. No answer: anything may have; call Start().
  std::optional<std::vector<std::string>> Changes(const Repository& repository,
                                                  std::vector<std::string> restaged,
                                                  IsExcluded is_excluded);

 private:
  absl::Status WatchBelow(const Repository& repository, std::vector<std::string> folders,
                          IsExcluded is_excluded);

  std::optional<FileWatcher> watcher_;
  uint64_t root_inode_ = 0;
  absl::flat_hash_set<std::string> watched_;
  absl::flat_hash_set<std::string> nested_;  // Other repositories: watched for their .git only.
};

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_CHECKOUT_WATCH_H_
