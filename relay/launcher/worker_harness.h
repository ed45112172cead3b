// How one agent is run as a worker. Each agent's folder adds a Registered<WorkerHarness>; link
// //relay/harness:all_worker to have them.

#ifndef YOKE_RELAY_LAUNCHER_WORKER_HARNESS_H_
#define YOKE_RELAY_LAUNCHER_WORKER_HARNESS_H_

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "base/json.h"
#include "relay/fleet/fleet.pb.h"
#include "relay/launcher/failure.h"
#include "relay/launcher/job.pb.h"

namespace yoke {

struct WorkerInvocation {
  std::string directory;
  std::string session_id;  // To resume, or to give a new conversation if the agent takes one.
  bool resume = false;
  std::vector<std::string> options;  // The model, the effort and the hooks.
  bool bypass = false;               // Of permissions. If not, `options` say what it may do.
};

// What a worker's output has shown so far. An agent's readers add to it.
struct WorkerReading {
  struct Fault {
    WorkerFault kind;
    std::string vendor_message;
  };

  // The worker must stop now. The first such fault is the one that is kept.
  void Stop(WorkerFault kind, std::string_view vendor_message);
  // An error that the agent may yet get over, by completing a turn.
  void Stumble(WorkerFault kind, std::string_view vendor_message);
  void CompleteTurn();

  // Adds "label: text" to the log that people read.
  void Log(std::string_view label, std::string_view text);
  void LogTool(std::string_view name, const Json& input);  // With its command or its path.
  void Say(std::string_view text);                         // The agent's own words.

  // Replaces the windows of the pools that it covers. A refusal in it counts only if the worker
  // then stops for quota: paid overage, for one, lets it go on.
  void AddQuota(const fleet::Meter& seen);

  // Whether two ids name the same model on this surface.
  bool SameModel(std::string_view a, std::string_view b) const;

  fleet::Selection asked;
  absl::Time now;  // When the line being read was seen.

  std::string session_id;
  std::string announced_model;  // What the agent resolved the ask to, before any request.
  std::string announced_effort;
  launcher::Served served;
  fleet::Meter meter;
  fleet::LimitRefusal limit;  // The scope and the reset of a usage limit, should one be hit.
  std::optional<Fault> fault;
  bool must_stop = false;
  bool turn_completed = false;
  std::string answer;
  std::string log;
};

struct WorkerHarness {
  std::string_view surface;  // "claude-cli"
  bool takes_session_id = false;

  // The words after the program's name. The task comes on stdin.
  std::vector<std::string> (*arguments)(const WorkerInvocation&) = nullptr;

  // One line of stdout.
  void (*read_output)(const Json& line, WorkerReading&) = nullptr;

  // The fault that a worker's stderr names, when it ended without a word on stdout.
  std::optional<WorkerFault> (*read_errors)(std::string_view errors) = nullptr;

  // Optional: the conversation's file below the agent's home, empty until it exists; and a reader
  // for those of its lines that hold one of `transcript_markers`.
  std::string (*find_transcript)(const std::string& home, const std::string& session_id) = nullptr;
  std::vector<std::string_view> transcript_markers;
  void (*read_transcript)(const Json& line, WorkerReading&) = nullptr;
};

// Null if work cannot be launched on that surface.
const WorkerHarness* FindWorkerHarness(std::string_view surface);

// Whether `text` holds any of the phrases, in any letter case.
bool MentionsAny(std::string_view text, std::initializer_list<std::string_view> phrases);

// Whether a provider's error says that the model, its effort or its window is not to be had.
bool NamesModelRefusal(std::string_view text);

// A member that is a whole number from 0 to 2^31 - 1.
std::optional<int> CountMember(const Json& object, std::string_view key);

}  // namespace yoke

#endif  // YOKE_RELAY_LAUNCHER_WORKER_HARNESS_H_
