// Desktop notifications.

#ifndef YOKE_BASE_NOTIFICATION_NOTIFICATION_H_
#define YOKE_BASE_NOTIFICATION_NOTIFICATION_H_

#include <string_view>

#include "absl/status/status.h"

namespace yoke {

// Shows any bytes as plain text, through notify-send. Fails where there is no desktop, and gives up
// after a few seconds.
absl::Status ShowNotification(std::string_view title, std::string_view body);

}  // namespace yoke

#endif  // YOKE_BASE_NOTIFICATION_NOTIFICATION_H_
