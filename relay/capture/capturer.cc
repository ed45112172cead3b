#include "relay/capture/capturer.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "base/git.h"
#include "base/refusal.h"
#include "base/repository.h"
#include "base/text.h"
#include "relay/capture/content_check.h"
#include "relay/capture/file_capture.h"
#include "relay/capture/folder_guard.h"
#include "relay/capture/pause.h"
#include "relay/capture/rules.h"
#include "relay/capture/step.h"
#include "relay/capture/stored_session.h"

namespace yoke {
namespace {

constexpr unsigned kMaxWorkers = 4;
constexpr int kMaxAttempts = 50;
constexpr size_t kMaxFollowed = 64;

absl::Status Conflict() {
  return Refusal("capture_conflict", "Another process keeps changing the captured sessions.",
                 "Run `yield sync` again.", absl::StatusCode::kAborted);
}

bool SameStamp(const capture::FileStamp& a, const capture::FileStamp& b) {
  return SameFile(a, b) && a.title_hash() == b.title_hash() &&
         a.history_marked() == b.history_marked();
}

}  // namespace

struct Capturer::State {
  struct Known {
    std::string path;
    bool stored = false;
    bool excluded = false;
    capture::FileStamp stamp;  // There is nothing to do while the file has this one.
  };

  absl::Status TakeInventory() {
    ABSL_ASSIGN_OR_RETURN(capture::Inventory inventory, uplink.TakeInventory());
    for (auto& [key, file] : known) file = {.path = std::move(file.path)};
    followed.clear();
    stale.clear();
    guard.Reset();
    for (const capture::Progress& file : inventory.files()) {
      if (file.stale()) stale.push_back(file.name());
      if (!file.name().machine_id().empty()) continue;
      Known& entry = known[KeyOf(file.name())];
      entry.stored = true;
      entry.stamp = file.stamp();
    }
    rules.forgotten_periods.assign(inventory.forgotten_periods().begin(),
                                   inventory.forgotten_periods().end());
    rules.forgotten_folders.assign(inventory.forgotten_folders().begin(),
                                   inventory.forgotten_folders().end());
    rules.forgotten_ids = {inventory.forgotten_ids().begin(), inventory.forgotten_ids().end()};
    rules_version = inventory.rules_version();
    reported.clear();
    for (const std::string& id : inventory.running_conversations()) reported[id] = "";
    current = true;
    return absl::OkStatus();
  }

  absl::Status LoadLocalRules() {
    ABSL_ASSIGN_OR_RETURN(Privacy privacy, ReadPrivacy(machine_home));
    const absl::Time now = absl::Now();
    const bool paused = privacy.IsPaused(now);
    if (current && privacy == rules.privacy && paused == rules.paused) return absl::OkStatus();
    current = false;
    if (!privacy.pauses.empty()) {
      ABSL_ASSIGN_OR_RETURN(rules.withheld, SweepPauses(machine_home, homes, now));
    }
    ABSL_ASSIGN_OR_RETURN(const capture::Marks pause, ReadPauseMarks(machine_home));
    ABSL_ASSIGN_OR_RETURN(const capture::Marks history, ReadHistoryMarks(machine_home));
    rules.pause = FileMarks(pause);
    rules.history = FileMarks(history);
    rules.privacy = std::move(privacy);
    rules.paused = paused;
    return absl::OkStatus();
  }

  std::optional<SessionFile> Restamp(const FileKey& key) const {
    const auto file = known.find(key);
    for (const AgentHome& home : homes) {
      if (file == known.end() || home.format->harness != key.first) continue;
      return IdentifySessionFile(home, file->second.path);
    }
    return std::nullopt;
  }

  // Thread-safe. It is Conflict() unless every step was stored.
  absl::Status Send(capture::Batch batch) {
    batch.set_rules_version(rules_version);
    const std::lock_guard lock(uplink_mutex);
    ABSL_ASSIGN_OR_RETURN(const auto receipts, uplink.Store(std::move(batch)));
    for (const capture::Receipt& receipt : receipts) {
      if (receipt.verdict() != capture::Receipt::STORED) return Conflict();
    }
    return absl::OkStatus();
  }

  absl::Status RebuildStale() {
    StepQueue queue([this](capture::Batch batch) { return Send(std::move(batch)); },
                    /*overlap=*/false);
    absl::Status unreadable;
    for (const capture::FileName& name : stale) {
      ABSL_ASSIGN_OR_RETURN(const capture::Progress progress, uplink.Load(name));
      if (!progress.stale()) continue;
      const absl::Status status = RebuildSession(
          uplink, progress, rules, [&](capture::Append step, std::vector<Block> runs) {
            return queue.Push(std::move(step), std::move(runs), /*in_background=*/false);
          });
      if (!absl::IsDataLoss(status) && !absl::IsFailedPrecondition(status)) {
        ABSL_RETURN_IF_ERROR(status);
      }
      unreadable.Update(status);
    }
    ABSL_RETURN_IF_ERROR(queue.Flush());
    stale.clear();
    return unreadable;
  }

  const std::string machine_home;
  const std::vector<AgentHome> homes;
  CaptureUplink& uplink;
  std::mutex uplink_mutex;

  bool current = false;  // What follows agrees with the store, as far as we know.
  CaptureRules rules;
  int64_t rules_version = 0;
  absl::flat_hash_map<FileKey, Known> known;
  absl::flat_hash_map<FileKey, capture::Progress> followed;
  std::vector<capture::FileName> stale;
  std::map<std::string, std::string> reported;  // The last report on each running conversation.

  FolderGuard guard;
  absl::flat_hash_map<FileKey, std::string> titles;
  // Each checkout's project, and when git was asked for it.
  absl::flat_hash_map<std::string, std::pair<std::string, absl::Time>> projects;
};

// One attempt at a set of files. `known` is changed as if every step were stored, so after a
// failure the inventory has to be taken again.
class Capturer::Pass {
 public:
  Pass(State& state, const PassOptions& options, PassReport& report)
      : state_(state), options_(options), report_(report) {}

  absl::Status Run(Discovery& found) {
    for (auto& [key, file] : found.files) Consider(key, file);
    std::ranges::sort(jobs_, std::greater(), [](SessionFile* file) { return file->stamp.size(); });
    const size_t workers = std::min<size_t>({total_bytes_ / kBlockBytes + 1, jobs_.size(),
                                             std::thread::hardware_concurrency(), kMaxWorkers});
    {
      std::vector<std::jthread> helpers;
      for (size_t i = 1; i < workers; ++i) helpers.emplace_back([this] { Work(); });
      Work();
    }
    return failure_;
  }

 private:
  void Consider(const FileKey& key, SessionFile& file) {
    const CaptureRules& rules = state_.rules;
    State::Known& known = state_.known[key];
    known.path = file.path;
    const auto title = state_.titles.find(key);
    file.stamp.set_title_hash(title == state_.titles.end() ? 0 : StableHash(title->second));
    const capture::Marks::Mark* history = rules.history.Find(key);
    file.stamp.set_history_marked(history != nullptr);
    if (known.excluded) ++report_.excluded;
    if (known.excluded || SameStamp(known.stamp, file.stamp) ||
        (history != nullptr && SameFile(history->stamp(), file.stamp)) ||
        rules.forgotten_ids.contains(file.name.id) ||
        rules.forgotten_ids.contains(file.name.conversation_id)) {
      return;
    }
    jobs_.push_back(&file);
    total_bytes_ += Unread(known, file);
  }

  static uint64_t Unread(const State::Known& known, const SessionFile& file) {
    return file.stamp.size() - (known.stamp.size() <= file.stamp.size() ? known.stamp.size() : 0);
  }

  void Work() {
    JsonLineParser parser;
    absl::Status sent;
    StepQueue queue([this](capture::Batch batch) { return state_.Send(std::move(batch)); },
                    /*overlap=*/true);
    for (size_t i = next_job_++; i < jobs_.size() && sent.ok() && !failed_; i = next_job_++) {
      sent.Update(CaptureOne(*jobs_[i], parser, queue));
    }
    if (sent.ok()) sent = queue.Flush();
    const std::lock_guard lock(mutex_);
    failure_.Update(sent);
    if (!sent.ok()) failed_ = true;
  }

  absl::StatusOr<capture::Progress> ProgressOf(const SessionFile& file) {
    capture::Progress fresh = NewProgress(*file.format, file.name);
    {
      const std::lock_guard lock(mutex_);
      if (auto cached = state_.followed.extract(file.key())) return std::move(cached.mapped());
      if (!state_.known.at(file.key()).stored) return fresh;
    }
    const std::lock_guard lock(state_.uplink_mutex);
    ABSL_ASSIGN_OR_RETURN(capture::Progress stored, state_.uplink.Load(fresh.name()));
    return stored.revision() > 0 ? std::move(stored) : std::move(fresh);
  }

  // Fails only if the store does. What is wrong with the file goes into the report.
  absl::Status CaptureOne(const SessionFile& file, JsonLineParser& parser, StepQueue& queue) {
    const FileKey key = file.key();
    ABSL_ASSIGN_OR_RETURN(capture::Progress progress, ProgressOf(file));
    const bool continues = progress.revision() > 0;
    const std::optional<SessionFile> parent =
        file.name.parent_id.empty() || !state_.rules.has_folder_rules()
            ? std::nullopt
            : state_.Restamp({key.first, file.name.parent_id});
    const auto title = state_.titles.find(key);
    uint64_t unread = Unread(state_.known.at(key), file);
    uint64_t read = 0;
    bool restarted = false;
    absl::Status sent;
    const auto emit = [&](capture::Append step, std::vector<Block> runs, bool more) {
      uint64_t bytes = 0;
      for (const Block& run : runs) bytes += run.bytes.size();
      restarted |= step.restart();
      {
        const std::lock_guard lock(mutex_);
        Locate(*progress.mutable_session());
        Locate(*step.mutable_progress()->mutable_session());
        if (options_.on_step) options_.on_step(step, continues && !restarted);
        Advance(std::min(bytes, unread));
        if (options_.cancelled && options_.cancelled()) return sent = absl::CancelledError();
      }
      unread -= std::min(bytes, unread);
      const bool large = more || read > 0;
      read += bytes;
      return sent = queue.Push(std::move(step), std::move(runs),
                               large && file.stamp.size() > 4 * kBlockBytes);
    };
    const absl::StatusOr<FileOutcome> outcome =
        CaptureFile({file, parent ? &*parent : nullptr,
                     title == state_.titles.end() ? std::string_view() : title->second,
                     state_.rules, state_.guard, parser, options_.following, emit},
                    progress);
    ABSL_RETURN_IF_ERROR(sent);

    const std::lock_guard lock(mutex_);
    Advance(unread);
    report_.bytes += static_cast<int64_t>(read);
    report_.sessions += read > 0 ? 1 : 0;
    State::Known& known = state_.known.at(key);
    known.stored = progress.revision() > 0;
    if (!outcome.ok()) {
      if (!absl::IsNotFound(outcome.status())) report_.problems.push_back(outcome.status());
    } else if (*outcome == FileOutcome::kExcluded) {
      known.excluded = true;
      ++report_.excluded;
    } else if (*outcome == FileOutcome::kUnsettled) {
      report_.unsettled.push_back(file);
    } else {
      known.stamp = file.stamp;
    }
    // A new session's id is for the store to choose.
    if (outcome.ok() && continues && options_.following) {
      if (state_.followed.size() == kMaxFollowed) state_.followed.clear();
      state_.followed[key] = std::move(progress);
    }
    return absl::OkStatus();
  }

  // A repository that has been deleted since is still the session's.
  void Locate(capture::Session& session) {
    if (!session.folder().starts_with('/')) return;
    const auto [checkout, added] = checkouts_.try_emplace(session.folder());
    if (added && IsDirectory(session.folder())) checkout->second = FindCheckout(session.folder());
    if (!checkout->second) {
      if (IsDirectory(session.folder()) || !IsWithin(session.folder(), session.repository_root())) {
        session.clear_repository_root();
        session.clear_project();
      }
      return;
    }
    auto& [project, asked] = state_.projects[checkout->second->main_root];
    if (absl::Now() - asked > (project.empty() ? absl::Seconds(10) : absl::Minutes(10))) {
      project = IdentifyRepository(checkout->second->root).key();
      asked = absl::Now();
    }
    session.set_repository_root(ValidUtf8(checkout->second->root));
    session.set_project(ValidUtf8(project));
  }

  void Advance(uint64_t bytes) {
    done_bytes_ += bytes;
    if (options_.on_progress) options_.on_progress(done_bytes_, total_bytes_);
  }

  State& state_;
  const PassOptions& options_;
  std::vector<SessionFile*> jobs_;
  uint64_t total_bytes_ = 0;
  std::atomic<size_t> next_job_ = 0;
  std::atomic<bool> failed_ = false;

  std::mutex mutex_;  // Guards what follows, and changes to `state_`.
  PassReport& report_;
  absl::Status failure_;
  uint64_t done_bytes_ = 0;
  absl::flat_hash_map<std::string, std::optional<Checkout>> checkouts_;
};

Capturer::Capturer(std::string machine_home, std::vector<AgentHome> homes, CaptureUplink& uplink)
    : state_(new State{std::move(machine_home), std::move(homes), uplink}) {}

Capturer::~Capturer() = default;

absl::StatusOr<PassReport> Capturer::CatchUp(const PassOptions& options) {
  return Capture(DiscoverSessionFiles(state_->homes), options);
}

absl::StatusOr<PassReport> Capturer::Capture(Discovery found, const PassOptions& options) {
  PassReport report;
  const auto attempt = [&]() -> absl::Status {
    report = {.sessions = report.sessions, .bytes = report.bytes, .problems = found.problems};
    ABSL_RETURN_IF_ERROR(state_->LoadLocalRules());
    report.paused = state_->rules.paused;
    if (!state_->current) {
      ABSL_RETURN_IF_ERROR(state_->TakeInventory());
      ReloadTitles();
    }
    if (const absl::Status rebuilt = state_->RebuildStale(); !state_->stale.empty()) {
      return rebuilt;
    } else if (!rebuilt.ok()) {
      report.problems.push_back(rebuilt);
    }
    return Pass(*state_, options, report).Run(found);
  };
  for (int attempts = 1;; ++attempts) {
    absl::Status status = attempt();
    if (status.ok()) return report;
    Invalidate();
    if (!absl::IsAborted(status) || attempts == kMaxAttempts) return status;
  }
}

absl::Status Capturer::RebuildStale() {
  absl::Status status = Conflict();
  for (int attempts = 0; absl::IsAborted(status) && attempts < kMaxAttempts; ++attempts) {
    status = state_->TakeInventory();
    if (status.ok()) status = state_->RebuildStale();
  }
  Invalidate();
  return status;
}

void Capturer::Invalidate() { state_->current = false; }

std::optional<SessionFile> Capturer::Restamp(const FileKey& key) const {
  return state_->Restamp(key);
}

std::vector<FileKey> Capturer::ReloadTitles() {
  absl::flat_hash_map<FileKey, std::string> titles;
  for (const AgentHome& home : state_->homes) {
    for (SessionTitle& title : ReadSessionTitles(home)) {
      FileKey key(home.format->harness, std::move(title.id));
      // A title is made from the conversation, so it is kept out with it.
      const bool skipped = state_->rules.history.Find(key) != nullptr &&
                           title.time_ms < state_->rules.history.time_ms;
      if (!skipped && !state_->rules.ForbidsTime(title.time_ms))
        titles[key] = std::move(title.title);
    }
  }
  std::vector<FileKey> changed;
  for (const auto& [key, title] : titles) {
    if (state_->titles[key] != title) changed.push_back(key);
  }
  state_->titles = std::move(titles);
  return changed;
}

absl::StatusOr<bool> Capturer::ReportProcesses() {
  if (!state_->current || state_->rules.paused) return false;
  std::map<std::string, std::string> running;
  std::vector<capture::StateReport> reports;
  for (const AgentHome& home : state_->homes) {
    for (RunningSession& session : ReadRunningSessions(home)) {
      const std::string id(session.report.conversation_id());
      const auto known = state_->known.find(FileKey(home.format->harness, id));
      if (known == state_->known.end() || !known->second.stored || known->second.excluded ||
          state_->rules.privacy.IsExcluded(session.folder)) {
        continue;
      }
      session.report.set_process_seen(true);
      running[id] = session.report.SerializeAsString();
      const auto before = state_->reported.find(id);
      if (before == state_->reported.end() || before->second != running[id]) {
        reports.push_back(std::move(session.report));
      }
    }
  }
  for (const auto& [id, last] : state_->reported) {
    if (running.contains(id)) continue;
    capture::StateReport& report = reports.emplace_back();
    report.set_conversation_id(id);
    report.set_state(capture::Session::ENDED);
    report.set_time_ms(absl::ToUnixMillis(absl::Now()));
    report.set_process_seen(false);
  }
  if (!reports.empty()) ABSL_RETURN_IF_ERROR(state_->uplink.Report(reports));
  state_->reported = std::move(running);
  return !state_->reported.empty();
}

}  // namespace yoke
