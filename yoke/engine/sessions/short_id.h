#ifndef YOKE_ENGINE_SESSIONS_SHORT_ID_H_
#define YOKE_ENGINE_SESSIONS_SHORT_ID_H_

#include <string_view>

namespace yoke {

// How every command shows a session's id. Of a UUID, the first 13 characters: fewer would not tell
// apart those that start with the time.
inline std::string_view ShortSessionId(std::string_view id) {
  return id.size() == 36 ? id.substr(0, 13) : id;
}

}  // namespace yoke

#endif  // YOKE_ENGINE_SESSIONS_SHORT_ID_H_
