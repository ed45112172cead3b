#include "yoke/hook/uplink.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "base/sha256.h"
#include "relay/hooks/hook_state.h"
#include "relay/hooks/outbox.h"
#include "yoke/api/flag.pb.h"
#include "yoke/api/hooks/hooks.pb.h"
#include "yoke/config/home.h"

namespace yoke {
namespace {

std::string BriefsFolder(std::string_view connection) {
  return HooksFolder(connection) + "/briefs";
}

// The universe chooses the ids, so they are not used as names.
std::string BriefName(std::string_view session_id) { return Sha256Hex(session_id).substr(0, 32); }

}  // namespace

std::string HooksFolder() { return MachinePath("hooks"); }

std::string HooksFolder(std::string_view connection) {
  return absl::StrCat(HooksFolder(), "/connections/", connection);
}

absl::Status SendHookReports(Client& client, std::string_view connection) {
  const std::string folder = HooksFolder(connection);
  if (!IsDirectory(folder)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const Fd turn, LockFile(JoinPath(folder, "sending"), /*wait=*/true));
  return Outbox(folder).Drain([&](const std::string& id, const hooks::Reports& batch) {
    api::Empty nothing;
    absl::Status sent = client.Send("hooks.report", batch, nothing,
                                    {.request_id = id, .timeout = absl::Seconds(8)});
    if (!absl::IsInvalidArgument(sent)) return sent;
    NoteHookFailure(HooksFolder(), sent);  // It will never be taken, and must not block the rest.
    return absl::OkStatus();
  });
}

absl::StatusOr<api::SessionBrief> FetchBrief(Client& client, const std::string& session_id) {
  api::GetBriefRequest request;
  request.set_session_id(session_id);
  return client.Call<api::SessionBrief>("hooks.brief", request);
}

api::SessionBrief CachedBrief(std::string_view connection, std::string_view session_id) {
  api::SessionBrief brief;
  const absl::StatusOr<std::string> bytes =
      ReadFile(JoinPath(BriefsFolder(connection), BriefName(session_id)));
  if (bytes.ok() && !brief.ParseFromString(*bytes)) brief.Clear();
  return brief;
}

absl::Status CacheBriefs(std::string_view connection, const api::SessionBriefs& briefs) {
  const std::string folder = BriefsFolder(connection);
  ABSL_RETURN_IF_ERROR(MakeDirectories(folder));
  absl::flat_hash_set<std::string> current;
  for (const api::SessionBrief& brief : briefs.briefs()) {
    const std::string path = JoinPath(folder, *current.insert(BriefName(brief.session_id())).first);
    const std::string bytes = brief.SerializeAsString();
    if (ReadFile(path).value_or("") != bytes)
      ABSL_RETURN_IF_ERROR(WriteFileAtomically(path, bytes));
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> names, ListDirectory(folder));
  for (const std::string& name : names) {
    if (!current.contains(name)) ABSL_RETURN_IF_ERROR(RemoveTree(JoinPath(folder, name)));
  }
  return absl::OkStatus();
}

}  // namespace yoke
