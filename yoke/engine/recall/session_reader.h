// The caller's captured sessions, read once each for the length of one call.

#ifndef YOKE_ENGINE_RECALL_SESSION_READER_H_
#define YOKE_ENGINE_RECALL_SESSION_READER_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "relay/capture/capture.pb.h"
#include "yoke/api/recall/recall.pb.h"
#include "yoke/engine/call.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/recall/session_facts.h"

namespace yoke {

// The pointers that it returns are never null, and live as long as it does.
class SessionReader {
 public:
  explicit SessionReader(Call& call) : call_(call) {}

  // See SelectCapturedSessions().
  absl::StatusOr<std::vector<const CapturedSession*>> Select(std::string_view condition,
                                                             SqlArgs args);
  absl::StatusOr<const CapturedSession*> Get(int64_t key);

  // The session that a person started: `session` itself, unless it is a subagent.
  absl::StatusOr<const CapturedSession*> Root(const CapturedSession* session);

  // Reads the hook states of sessions active since then in one go, to spare Describe() a query
  // each. Returns the ids of those conversations.
  absl::StatusOr<absl::flat_hash_set<std::string>> ReadHookStates(absl::Time since);

  // With its state as of now.
  absl::StatusOr<api::RecalledSession> Describe(capture::Session session);

 private:
  absl::Status SelectHookStates(std::string_view condition, const SqlValue& value);

  Call& call_;
  absl::node_hash_map<int64_t, CapturedSession> by_key_;
  absl::flat_hash_map<std::string, const CapturedSession*> by_id_;
  absl::flat_hash_map<std::string, std::string> machine_names_;
  std::map<std::pair<std::string, std::string>, HookedState> hooked_;  // By conversation, machine.
  bool hooked_all_ = false;
};

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_SESSION_READER_H_
