// Finding the agents' session files on this computer.

#ifndef YOKE_RELAY_CAPTURE_DISCOVERY_H_
#define YOKE_RELAY_CAPTURE_DISCOVERY_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "base/environment.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/transcript.h"

namespace yoke {

struct AgentHome {
  const TranscriptFormat* format;
  std::string path;
};

// Each agent's own folder by harness id, as `environment` has them.
Environment AgentHomePaths(const Environment& environment);

// Those of `paths` whose sessions can be read.
std::vector<AgentHome> AgentHomes(const Environment& paths);

// The harness and the id.
using FileKey = std::pair<std::string, std::string>;

inline FileKey KeyOf(const capture::FileName& name) { return {name.harness(), name.id()}; }

struct SessionFile {
  const TranscriptFormat* format;
  TranscriptName name;
  std::string path;
  capture::FileStamp stamp;

  FileKey key() const { return {std::string(format->harness), name.id}; }
  absl::Time modified() const { return absl::FromUnixNanos(stamp.modified_ns()); }
};

// Whether two stamps are of the same content in the same place.
bool SameFile(const capture::FileStamp& a, const capture::FileStamp& b);

// Of two copies of one session, whether `a` is the one to read.
bool IsBetterCopy(const SessionFile& a, const SessionFile& b);

// Nothing if `path` is not, or is no longer, a session file of `home`.
std::optional<SessionFile> IdentifySessionFile(const AgentHome& home, const std::string& path);

struct Discovery {
  void Add(SessionFile file);

  absl::flat_hash_map<FileKey, SessionFile> files;  // The best copy of each.
  std::vector<absl::Status> problems;               // Folders that cannot be listed.
};

// Adds the files below `folder`. `entering` is told of each folder before it is listed.
void DiscoverBelow(const AgentHome& home, const std::string& folder, Discovery& found,
                   absl::FunctionRef<void(const std::string&)> entering);

Discovery DiscoverSessionFiles(const std::vector<AgentHome>& homes);

// The titles that the agent keeps outside its session files, oldest first.
std::vector<SessionTitle> ReadSessionTitles(const AgentHome& home);

// The sessions that the agent lists as running and whose processes are alive.
std::vector<RunningSession> ReadRunningSessions(const AgentHome& home);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_DISCOVERY_H_
