// Getting a message to its reader, for the files of this domain.

#ifndef YOKE_ENGINE_MESSAGES_DELIVERY_H_
#define YOKE_ENGINE_MESSAGES_DELIVERY_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "yoke/api/messages/messages.pb.h"
#include "yoke/engine/call.h"

namespace yoke::mail {

inline constexpr absl::Duration kLifetime = absl::Hours(7 * 24);

// It has reached neither a conversation nor an inbox. kIsUndelivered is the same in SQL.
inline bool IsUndelivered(const api::Mail& mail) {
  return mail.state() == "pending" || mail.state().starts_with("awaiting_");
}
inline constexpr std::string_view kIsUndelivered = "undelivered = 1";

// One past its lifetime reads as expired. `where` may end in ORDER BY and LIMIT.
absl::StatusOr<std::vector<api::Mail>> Select(Call& call, std::string_view where, SqlArgs args);
absl::StatusOr<std::vector<api::Mail>> PendingFor(Call& call, std::string_view account_id,
                                                  std::string_view session_id);
absl::Status Save(Call& call, const api::Mail& mail);

// Gives it to a session, or to a person if `session_id` is empty, and saves it. A stopped worker is
// woken, so read the message again afterwards.
absl::Status Route(Call& call, api::Mail& mail, std::string_view account_id,
                   std::string_view session_id);

// Makes it wait for the next holder of its item or seat, and saves it.
absl::Status AwaitHolder(Call& call, api::Mail& mail);

// Fills `delivery` and `needs_operator`, and leaves what the caller may read of the body.
absl::Status Present(Call& call, api::Mail& mail);

// An event of the recipient.
absl::Status Record(Call& call, const api::Mail& mail, std::string_view event,
                    std::string_view detail = "");

std::string InboxKey(const api::Mail& mail);

}  // namespace yoke::mail

#endif  // YOKE_ENGINE_MESSAGES_DELIVERY_H_
