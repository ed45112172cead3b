#include "base/notification/notification.h"

#include <string>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "base/subprocess.h"
#include "base/text.h"

namespace yoke {

absl::Status ShowNotification(std::string_view title, std::string_view body) {
  // notify-send expands backslash escapes in the body, and the desktop then reads it as markup.
  const std::string text =
      absl::StrReplaceAll(Ellipsize(Printable(body), 500),
                          {{"\\", "\\\\"}, {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
  return RunForOutput({.argv = {"notify-send", "--app-name=Yoke", "--", OneLine(title), text}},
                      {.timeout = absl::Seconds(5)})
      .status();
}

}  // namespace yoke
