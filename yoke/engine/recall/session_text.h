// How a session is named to a person.

#ifndef YOKE_ENGINE_RECALL_SESSION_TEXT_H_
#define YOKE_ENGINE_RECALL_SESSION_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "relay/harness/manifest.h"
#include "yoke/api/recall/recall.pb.h"
#include "yoke/engine/sessions/short_id.h"  // IWYU pragma: export

namespace yoke {

// The shell command that opens a session again in its folder. Empty if that cannot be said.
inline std::string NativeResumeCommand(const api::RecalledSession& session) {
  const Manifest* manifest = FindManifest(session.agent());
  const std::string& id = session.conversation_id();
  if (manifest == nullptr || !session.folder().starts_with('/') || id.empty() || id[0] == '-') {
    return "";
  }
  std::vector<std::string> words = {std::string(manifest->executable)};
  for (const std::string_view word : manifest->resume_arguments) words.emplace_back(word);
  words.push_back(id);
  return absl::StrCat("cd ", ShellQuote(session.folder()), " && ", ShellJoin(words));
}

}  // namespace yoke

#endif  // YOKE_ENGINE_RECALL_SESSION_TEXT_H_
