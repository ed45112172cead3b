#include "relay/capture/follower.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "base/file.h"

namespace yoke {

absl::StatusOr<Follower> Follower::Create(std::string settings_folder,
                                          std::vector<AgentHome> homes) {
  ABSL_RETURN_IF_ERROR(MakeDirectories(settings_folder));
  ABSL_ASSIGN_OR_RETURN(FileWatcher watcher, FileWatcher::Create());
  ABSL_RETURN_IF_ERROR(watcher.Watch(settings_folder));
  return Follower(std::move(watcher), std::move(settings_folder), std::move(homes));
}

void Follower::Watch(const std::string& folder) {
  const absl::Status status = watcher_.Watch(folder);
  if (!absl::IsNotFound(status)) unwatched_.Update(status);
}

Discovery Follower::Scan() {
  unwatched_ = absl::OkStatus();
  Discovery found;
  for (const AgentHome& home : homes_) {
    // An agent that has never run has no folder yet.
    std::string existing = home.path;
    while (!IsDirectory(existing) && existing.size() > 1) existing = Dirname(existing);
    Watch(existing);
    Watch(home.path);
    if (!home.format->processes_folder.empty()) {
      Watch(JoinPath(home.path, home.format->processes_folder));
    }
    for (const std::string_view folder : home.format->folders) {
      DiscoverBelow(home, JoinPath(home.path, folder), found,
                    [this](const std::string& entered) { Watch(entered); });
    }
  }
  return found;
}

FollowedChanges Follower::Drain() {
  const FileChanges events = watcher_.Drain();
  FollowedChanges changes = {.lost = events.incomplete};
  absl::flat_hash_set<std::string_view> seen;
  for (const FileChange& change : events.changes) {
    if (!seen.insert(change.path).second) continue;
    if (Dirname(change.path) == settings_folder_)
      changes.settings |= change.path.ends_with(".json");
    for (const AgentHome& home : homes_) Sort(home, change, changes);
  }
  return changes;
}

void Follower::Sort(const AgentHome& home, const FileChange& change, FollowedChanges& changes) {
  const TranscriptFormat& format = *home.format;
  const auto is_in = [&](std::string_view name) {
    return !name.empty() && IsWithin(change.path, JoinPath(home.path, name));
  };
  changes.lost |= IsWithin(home.path, change.path);
  changes.titles |= is_in(format.titles_file);
  if (is_in(format.processes_folder)) {
    changes.processes = true;
    if (change.is_directory) Watch(change.path);
  }
  if (std::ranges::none_of(format.folders, is_in)) return;
  if (IsDirectory(change.path)) {
    DiscoverBelow(home, change.path, changes.found,
                  [this](const std::string& entered) { Watch(entered); });
  } else if (std::optional<SessionFile> file = IdentifySessionFile(home, change.path)) {
    changes.found.Add(*std::move(file));
  }
}

}  // namespace yoke
