// What an agent's folder supplies so that its sessions are captured: where its files are, and what
// each line means. Link //relay/harness:all_transcript to have any.

#ifndef YOKE_RELAY_CAPTURE_TRANSCRIPT_H_
#define YOKE_RELAY_CAPTURE_TRANSCRIPT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"
#include "base/registry.h"
#include "relay/capture/ingest.pb.h"
#include "relay/capture/json_line.h"

namespace yoke {

class SessionBuilder;

struct TranscriptName {
  std::string id;  // Stays the same when the file is moved or compressed.
  std::string conversation_id;
  std::string parent_id;
  std::string origin_id;
};

// What has to be known of a line to decide whether it may be captured. Hashes are 0 when absent.
struct LineFacts {
  std::string_view folder;
  uint64_t record_hash = 0;   // Shared by this record and its copies only.
  uint64_t content_hash = 0;  // Shared by its copies, but also by a record that says the same.
  bool repeats_history = false;
  bool repeats_origin = false;  // Also history that is only in the file that it was forked from.
};

struct SessionTitle {
  std::string id;
  std::string title;
  int64_t time_ms = 0;
};

struct RunningSession {
  ProcessIdentity process;
  std::string folder;
  capture::StateReport report;
};

// Paths are relative to the agent's own folder. Add one with a Registered<TranscriptFormat>.
struct TranscriptFormat {
  std::string_view harness;

  // Session files are somewhere below these.
  std::vector<std::string_view> folders;
  // Nothing if `path`, from which any ".zst" was removed, is not a session file.
  std::optional<TranscriptName> (*name)(std::string_view path);

  // Tells `session` what the line means. Returns false for a type of line that it does not know.
  bool (*read)(JsonValue line, SessionBuilder& session);
  LineFacts (*facts)(JsonValue line);

  // Optional: a file of JSON lines that names sessions, later lines winning.
  std::string_view titles_file;
  SessionTitle (*title)(JsonValue line) = nullptr;

  // Optional: a folder with one JSON file for each running process.
  std::string_view processes_folder;
  std::optional<RunningSession> (*process)(JsonValue file) = nullptr;
};

// When the line was written, or 0.
inline int64_t LineTimeMs(JsonValue line) { return ParseTimestampMs(line["timestamp"].text()); }

// Null if that agent's sessions cannot be read.
inline const TranscriptFormat* FindTranscriptFormat(std::string_view harness) {
  for (const TranscriptFormat& format : Registered<TranscriptFormat>::All()) {
    if (format.harness == harness) return &format;
  }
  return nullptr;
}

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_TRANSCRIPT_H_
