// Everything that decides which lines may be captured, gathered for one pass.

#ifndef YOKE_RELAY_CAPTURE_RULES_H_
#define YOKE_RELAY_CAPTURE_RULES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "relay/capture/discovery.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/json_line.h"
#include "relay/capture/privacy.h"
#include "relay/capture/transcript.h"

namespace yoke {

struct FileMarks {
  FileMarks() = default;
  explicit FileMarks(const capture::Marks& marks);

  const capture::Marks::Mark* Find(const FileKey& key) const;

  int64_t time_ms = 0;  // 0 if there are none.
  absl::flat_hash_map<FileKey, capture::Marks::Mark> by_file;
};

struct CaptureRules {
  // From this computer.
  Privacy privacy;
  bool paused = false;
  FileMarks pause;
  FileMarks history;
  capture::Withheld withheld;

  // From the store.
  std::vector<capture::Period> forgotten_periods;
  std::vector<capture::ForgottenFolder> forgotten_folders;
  absl::flat_hash_set<std::string> forgotten_ids;

  bool has_folder_rules() const { return !privacy.excluded.empty() || !forgotten_folders.empty(); }

  // Whether a session that is in `folder` at that time must send nothing more.
  bool ForbidsFolder(const std::string& folder, int64_t time_ms) const;

  // Whether that moment was paused or is forgotten.
  bool ForbidsTime(int64_t time_ms) const;

  // Whether anything from that moment on was.
  bool ForbidsAnyTimeAfter(int64_t time_ms) const;
};

// Judges the lines of one file, in order.
class LineFilter {
 public:
  // History ends at `history_offset`, or for a rewritten file at `history_ms`.
  LineFilter(const CaptureRules& rules, const TranscriptFormat& format,
             const capture::Progress& progress, uint64_t history_offset, int64_t history_ms);

  // Whether it has work to do.
  bool active() const { return active_; }

  // `rest` is what follows the line, which dates the undated lines at the top of a file.
  bool Withholds(std::string_view line, JsonValue parsed, uint64_t offset, std::string_view rest);

 private:
  bool Fingerprinted(uint64_t hash) const;

  const CaptureRules& rules_;
  const TranscriptFormat& format_;
  const capture::Progress& progress_;
  uint64_t history_offset_;
  int64_t history_ms_;
  int64_t time_ms_;
  bool active_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_RULES_H_
