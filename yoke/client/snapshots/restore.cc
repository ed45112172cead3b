#include "yoke/client/snapshots/restore.h"

#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/environment.h"
#include "base/file.h"
#include "relay/snapshot/restore.h"
#include "yoke/client/snapshots/remote_objects.h"

namespace yoke {
namespace {

// The names come from another computer, perhaps from another person.
std::string PlainName(std::string_view text, size_t max_size) {
  std::string name(text.substr(0, max_size));
  std::erase_if(name, [](char c) { return !absl::ascii_isalnum(c) && c != '-' && c != '_'; });
  return name.empty() ? "snapshot" : name;
}

std::string UnusedFolder(const api::Snapshot& snapshot) {
  const std::string stem =
      absl::StrCat(HomeDirectory(), "/yield/", PlainName(Basename(snapshot.root()), 64), "-",
                   PlainName(snapshot.id(), 8));
  std::string path = stem;
  for (int n = 2; Exists(path); ++n) path = absl::StrCat(stem, "-", n);
  return path;
}

}  // namespace

absl::StatusOr<api::RestoredSnapshot> RestoreSnapshot(Client& client,
                                                      const api::RestoreSnapshotRequest& request) {
  api::GetSnapshotRequest which;
  which.set_id(request.id());
  which.set_turn(request.turn());
  api::RestoredSnapshot restored;
  api::Snapshot& snapshot = *restored.mutable_snapshot();
  ABSL_ASSIGN_OR_RETURN(snapshot, client.Call<api::Snapshot>("snapshots.get", which));
  restored.set_directory(
      CanonicalPath(request.into().empty() ? UnusedFolder(snapshot) : request.into()));
  SnapshotDownload objects(client, snapshot.id());
  ABSL_RETURN_IF_ERROR(
      RestoreTree(objects, ObjectId::FromHex(snapshot.files_tree()), restored.directory())
          .status());
  return restored;
}

}  // namespace yoke
