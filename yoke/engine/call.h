// What a handler works with: who is calling, when, and one transaction.

#ifndef YOKE_ENGINE_CALL_H_
#define YOKE_ENGINE_CALL_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "google/protobuf/message.h"
#include "yoke/store/store.h"

namespace yoke {

struct Caller {
  // The first three are authenticated. All are empty for a public function or a sweep.
  std::string account_id;
  std::string machine_id;
  bool administrator = false;
  // The agent session that the command runs in; empty for a person. It is only the caller's word,
  // so look it up within the caller's account.
  std::string session_id;
  // The caller opened the store itself, and so could read all of it anyway.
  bool holds_store = false;
};

enum class Effect {
  kReads,
  kWrites,         // The main partition; it may read the archive.
  kWritesArchive,  // The archive; it may read the main partition, and write it in AtEnd().
};

// A handler may run more than once for one request: after a conflict, or after WaitFor(). So it
// changes nothing but the store. If it fails, nothing that it wrote is kept.
class Call {
 public:
  Call(Store& store, const Caller& caller, Effect effect, absl::Time now);

  const Caller& caller() const { return caller_; }
  absl::Time now() const { return now_; }  // The store's clock, to the millisecond.

  Transaction& db() { return *db_; }
  Transaction& archive() { return archive_ ? *archive_ : *db_; }

  // Runs another function in this transaction, as the same caller.
  absl::Status Invoke(std::string_view function, const google::protobuf::Message& request,
                      google::protobuf::Message& response);

  // On commit, wakes the calls that wait for `topic`.
  void Notify(std::string topic);

  // For a long poll with nothing to report yet. The handler still returns, and its writes are
  // committed. It is run again when `topic` is notified; its last answer is sent once `patience`,
  // at most kMaxWait, has passed since the request came.
  static constexpr absl::Duration kMaxWait = absl::Seconds(55);
  void WaitFor(std::string topic, absl::Duration patience);

  // Runs `step` after the handler, with db() writable unless the effect is kReads. This keeps an
  // import's hold on the main partition short.
  void AtEnd(std::function<absl::Status(Call&)> step);

  // After the commit, overwrites what the deleted rows left on disk and frees the space.
  void ScrubAfterCommit() { scrub_ = true; }

 private:
  friend class Universe;

  absl::Status Commit();

  Store& store_;
  const Caller& caller_;
  Effect effect_;
  absl::Time now_;
  std::optional<Transaction> archive_;  // Absent on PostgreSQL, where db_ reaches both.
  std::optional<Transaction> db_;
  std::vector<std::string> topics_;
  std::vector<std::function<absl::Status(Call&)>> at_end_;
  std::string awaited_topic_;
  absl::Duration patience_;
  bool scrub_ = false;
};

// The topic that every writing function notifies, for views that show everything.
inline constexpr std::string_view kAnyChange = "any";

// The one id in `table` that starts with `prefix`, among the caller's account's rows. The table has
// `id` and `account_id`. Refuses with NOUN_not_found or NOUN_ambiguous, and `hint`.
absl::StatusOr<std::string> ResolveOwnId(Call& call, Transaction& db, std::string_view table,
                                         std::string_view noun, std::string_view prefix,
                                         std::string_view hint);

}  // namespace yoke

#endif  // YOKE_ENGINE_CALL_H_
