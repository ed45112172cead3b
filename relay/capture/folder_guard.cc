#include "relay/capture/folder_guard.h"

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "relay/capture/json_line.h"
#include "relay/capture/line_source.h"

namespace yoke {

absl::StatusOr<FolderGuard::Verdict> FolderGuard::Judge(const CaptureRules& rules,
                                                        const SessionFile& file, uint64_t offset,
                                                        bool afresh) {
  Seen seen = {file.stamp.inode(), offset};
  if (!afresh) {
    const absl::MutexLock lock(mutex_);
    const auto known = seen_.find(file.key());
    if (known != seen_.end() && known->second.inode == seen.inode) seen = known->second;
  }
  ABSL_ASSIGN_OR_RETURN(LineSource source, LineSource::Open(file.path, file.stamp.size()));
  ABSL_RETURN_IF_ERROR(source.Seek(seen.offset));
  JsonLineParser parser;
  std::string folder;
  while (seen.verdict != Verdict::kForbidden) {
    ABSL_ASSIGN_OR_RETURN(Block block, source.Next());
    if (block.bytes.empty()) break;
    if (block.bytes.ends_with('\n')) seen.offset = block.offset + block.bytes.size();
    while (!block.bytes.empty() && seen.verdict != Verdict::kForbidden) {
      const JsonValue line = parser.ParsePadded(TakeLine(block.bytes)).object;
      const std::string_view named = file.format->facts(line).folder;
      if (named.empty() || named == folder) continue;
      folder = named;
      seen.verdict =
          rules.ForbidsFolder(folder, LineTimeMs(line)) ? Verdict::kForbidden : Verdict::kClear;
    }
  }
  const absl::MutexLock lock(mutex_);
  seen_[file.key()] = seen;
  return seen.verdict;
}

void FolderGuard::Reset() {
  const absl::MutexLock lock(mutex_);
  seen_.clear();
}

}  // namespace yoke
