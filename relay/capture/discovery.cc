#include "relay/capture/discovery.h"

#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "relay/capture/content_check.h"
#include "relay/capture/json_line.h"
#include "relay/harness/manifest.h"

namespace yoke {
namespace {

// Deeper than any agent puts a session, and the end of a loop of symlinks.
constexpr int kMaxDepth = 8;

std::optional<SessionFile> Identify(const AgentHome& home, const std::string& path,
                                    const FileInfo& info) {
  if (!S_ISREG(info.mode)) return std::nullopt;
  const std::string relative = ValidUtf8(std::string_view(path).substr(home.path.size() + 1));
  const auto holds = [&](std::string_view folder) { return IsWithin(relative, folder); };
  if (std::ranges::none_of(home.format->folders, holds)) return std::nullopt;
  std::optional<TranscriptName> name = home.format->name(absl::StripSuffix(relative, ".zst"));
  if (!name || name->id.empty()) return std::nullopt;
  SessionFile file = {home.format, *std::move(name), path};
  file.stamp.set_inode(info.inode);
  file.stamp.set_size(info.size);
  file.stamp.set_modified_ns(absl::ToUnixNanos(info.modified));
  file.stamp.set_path_hash(StableHash(path));
  return file;
}

}  // namespace

Environment AgentHomePaths(const Environment& environment) {
  Environment paths;
  for (const Manifest* manifest : AllManifests()) {
    if (FindTranscriptFormat(manifest->id) == nullptr) continue;
    paths[std::string(manifest->id)] = CanonicalPath(manifest->Home(environment));
  }
  return paths;
}

std::vector<AgentHome> AgentHomes(const Environment& paths) {
  std::vector<AgentHome> homes;
  for (const auto& [harness, path] : paths) {
    if (const TranscriptFormat* format = FindTranscriptFormat(harness)) {
      homes.push_back({format, path});
    }
  }
  return homes;
}

bool SameFile(const capture::FileStamp& a, const capture::FileStamp& b) {
  return a.inode() == b.inode() && a.size() == b.size() && a.modified_ns() == b.modified_ns() &&
         a.path_hash() == b.path_hash();
}

bool IsBetterCopy(const SessionFile& a, const SessionFile& b) {
  const auto rank = [](const SessionFile& file) {
    return std::tuple(!file.path.ends_with(".zst"), file.stamp.modified_ns(), file.stamp.size());
  };
  return rank(a) > rank(b);
}

std::optional<SessionFile> IdentifySessionFile(const AgentHome& home, const std::string& path) {
  if (path == home.path || !IsWithin(path, home.path)) return std::nullopt;
  const absl::StatusOr<FileInfo> info = Stat(path);
  return info.ok() ? Identify(home, path, *info) : std::nullopt;
}

void Discovery::Add(SessionFile file) {
  const auto [known, added] = files.try_emplace(file.key(), file);
  if (!added && IsBetterCopy(file, known->second)) known->second = std::move(file);
}

void DiscoverBelow(const AgentHome& home, const std::string& folder, Discovery& found,
                   absl::FunctionRef<void(const std::string&)> entering) {
  if (std::ranges::count(folder.substr(home.path.size()), '/') > kMaxDepth) return;
  entering(folder);
  const absl::StatusOr<std::vector<std::string>> names = ListDirectory(folder);
  if (!names.ok()) {
    if (!absl::IsNotFound(names.status())) found.problems.push_back(names.status());
    return;
  }
  for (const std::string& name : *names) {
    const std::string path = JoinPath(folder, name);
    const absl::StatusOr<FileInfo> info = Stat(path);
    if (!info.ok()) continue;
    if (S_ISDIR(info->mode)) {
      DiscoverBelow(home, path, found, entering);
    } else if (std::optional<SessionFile> file = Identify(home, path, *info)) {
      found.Add(*std::move(file));
    }
  }
}

Discovery DiscoverSessionFiles(const std::vector<AgentHome>& homes) {
  Discovery found;
  for (const AgentHome& home : homes) {
    for (const std::string_view folder : home.format->folders) {
      DiscoverBelow(home, JoinPath(home.path, folder), found, [](const std::string&) {});
    }
  }
  return found;
}

std::vector<SessionTitle> ReadSessionTitles(const AgentHome& home) {
  std::vector<SessionTitle> titles;
  if (home.format->titles_file.empty()) return titles;
  const std::string text = ReadFile(JoinPath(home.path, home.format->titles_file)).value_or("");
  JsonLineParser parser;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    SessionTitle title = home.format->title(parser.Parse(line).object);
    if (!title.title.empty()) titles.push_back(std::move(title));
  }
  return titles;
}

std::vector<RunningSession> ReadRunningSessions(const AgentHome& home) {
  std::vector<RunningSession> sessions;
  if (home.format->processes_folder.empty()) return sessions;
  const std::string folder = JoinPath(home.path, home.format->processes_folder);
  JsonLineParser parser;
  for (const std::string& name : ListDirectory(folder).value_or(std::vector<std::string>())) {
    if (!name.ends_with(".json")) continue;
    const std::string text = ReadFile(JoinPath(folder, name), size_t{1} << 20).value_or("");
    std::optional<RunningSession> session = home.format->process(parser.Parse(text).object);
    if (session && IsRunning(session->process)) sessions.push_back(*std::move(session));
  }
  return sessions;
}

}  // namespace yoke
