#include "relay/conversation/placement.h"

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/text.h"
#include "relay/conversation/format.h"
#include "relay/conversation/retelling.h"
#include "relay/harness/manifest.h"

namespace yoke {
namespace {

std::string MoveNote(const Conversation& conversation, const ConversationTarget& target,
                     bool converted) {
  std::string note =
      absl::StrCat("<conversation_moved>\nThis conversation now goes on in ", target.folder, ".");
  if (!conversation.folder.empty() && conversation.folder != target.folder) {
    absl::StrAppend(&note, " The files that were in ", conversation.folder,
                    " are here, under the same relative paths. Work here, not there.");
  }
  if (converted) {
    absl::StrAppend(&note,
                    " The earlier turns are retold as text. Lines in square brackets summarise "
                    "what tools did then; do not write such lines, but use your own tools.");
  }
  if (!target.note.empty()) absl::StrAppend(&note, "\n", target.note);
  return absl::StrCat(note, "\n</conversation_moved>");
}

}  // namespace

absl::StatusOr<std::string> ConversationHarness(std::string_view name) {
  const Manifest* manifest = FindManifest(absl::StripAsciiWhitespace(name));
  if (manifest != nullptr && FindConversationFormat(manifest->id) != nullptr) {
    return std::string(manifest->id);
  }
  std::vector<std::string_view> able;
  for (const Manifest* other : AllManifests()) {
    if (FindConversationFormat(other->id) != nullptr) able.push_back(other->id);
  }
  const std::string hint = "Name one of: " + absl::StrJoin(able, ", ");
  if (manifest == nullptr) {
    return Refusal("agent_unknown", absl::StrCat("There is no agent called ", name, "."), hint);
  }
  return Refusal("agent_cannot_resume",
                 absl::StrCat("A conversation cannot be moved to ", manifest->name, "."), hint);
}

size_t TextBudget(std::string_view harness, int64_t context_tokens) {
  const ConversationFormat* format = FindConversationFormat(harness);
  if (context_tokens <= 0 && format != nullptr) context_tokens = format->context_tokens;
  // Code, and Chinese, take about three bytes a token.
  return static_cast<size_t>(context_tokens) / 2 * 3;
}

absl::StatusOr<PlacedConversation> PlaceConversation(const Conversation& conversation,
                                                     const ConversationTarget& target) {
  PlacedConversation placed;
  ABSL_ASSIGN_OR_RETURN(
      placed.harness,
      ConversationHarness(target.harness.empty() ? conversation.harness : target.harness));
  const ConversationFormat& format = *FindConversationFormat(placed.harness);
  const Manifest& manifest = *FindManifest(placed.harness);
  placed.converted =
      placed.harness != conversation.harness || conversation.lines.empty() || conversation.has_gaps;

  const absl::Time now = absl::Now();
  const NewSessionFile file = {.id = format.new_id(now),
                               .folder = target.folder,
                               .title = conversation.title,
                               .origin_id = conversation.origin_id,
                               .note = MoveNote(conversation, target, placed.converted),
                               .now = now};
  std::string content;
  if (placed.converted) {
    TextConversation text = conversation.text;
    if (!conversation.lines.empty()) {
      ABSL_ASSIGN_OR_RETURN(
          text, RetellLines(conversation.harness,
                            {.max_bytes = TextBudget(placed.harness, target.context_tokens)},
                            [&](LinesVisitor visit) { return visit(conversation.lines); }));
    }
    placed.shortened = text.shortened;
    if (!text.messages.empty()) content = format.write(file, text);
  } else {
    content = format.copy(file, conversation.lines);
  }
  if (content.empty()) {
    return Refusal("conversation_empty", "The conversation holds no message.",
                   "Start the agent anew in the folder.");
  }

  placed.id = file.id;
  placed.path =
      JoinPath(target.agent_home.empty() ? manifest.Home(CurrentEnvironment()) : target.agent_home,
               format.path(file));
  ABSL_RETURN_IF_ERROR(MakeDirectories(std::string(Dirname(placed.path))));
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(placed.path, content));
  placed.resume_words = ResumeWords(placed.harness, placed.id);
  return placed;
}

std::vector<std::string> ResumeWords(std::string_view harness, const std::string& id) {
  const Manifest& manifest = *FindManifest(harness);
  std::vector<std::string> words(manifest.resume_arguments.begin(),
                                 manifest.resume_arguments.end());
  words.emplace(words.begin(), manifest.executable);
  words.push_back(id);
  return words;
}

std::string CommandInFolder(std::string_view folder, const std::vector<std::string>& words) {
  return absl::StrCat("cd ", ShellQuote(folder), " && ", ShellJoin(words));
}

}  // namespace yoke
