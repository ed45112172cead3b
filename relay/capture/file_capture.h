// Reads what is new in one session file into steps.

#ifndef YOKE_RELAY_CAPTURE_FILE_CAPTURE_H_
#define YOKE_RELAY_CAPTURE_FILE_CAPTURE_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "relay/capture/discovery.h"
#include "relay/capture/folder_guard.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/json_line.h"
#include "relay/capture/line_source.h"
#include "relay/capture/rules.h"

namespace yoke {

struct FileJob {
  const SessionFile& file;
  const SessionFile* parent;  // Null if it has none, or none that is known.
  std::string_view title;     // From outside the file, or empty.
  const CaptureRules& rules;
  FolderGuard& guard;
  JsonLineParser& parser;
  bool following;
  // Is given each step with the runs of lines that it keeps, and whether more will follow.
  absl::FunctionRef<absl::Status(capture::Append step, std::vector<Block> runs, bool more)> emit;
};

enum class FileOutcome {
  kSettled,    // Nothing is left to do until the file changes.
  kUnsettled,  // It is in the middle of a line, or has yet to name its folder.
  kExcluded,
};

// Advances `progress` as if every step were stored.
absl::StatusOr<FileOutcome> CaptureFile(const FileJob& job, capture::Progress& progress);

// A step with the state of `progress`, whose revision then advances.
capture::Append NextStep(capture::Progress& progress);

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_FILE_CAPTURE_H_
