#include "yoke/engine/snapshots/file_history.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "relay/snapshot/line_diff.h"
#include "yoke/engine/capture/archive.h"
#include "yoke/engine/snapshots/diff.h"
#include "yoke/engine/snapshots/objects.h"
#include "yoke/engine/snapshots/records.h"

namespace yoke {
namespace {

constexpr int kDefaultLimit = 20;
constexpr int kMaxLimit = 1000;
constexpr int kMaxOtherFiles = 20;
constexpr size_t kMaxTextBytes = 8192;
constexpr size_t kMaxBlamedBytes = size_t{256} << 20;

// A file, or all below a folder: ?2 is the path, and ?3 and ?4 bound what is below it.
constexpr char kAtOrBelow[] = "path >= ?2 AND path < ?4 AND (path = ?2 OR path > ?3)";

// The sessions that worked on one repository.
class Scope {
 public:
  absl::Status Load(Call& call, const api::FileHistoryRequest& request) {
    const std::string& account = call.caller().account_id;
    const auto project = [&](int i) {
      return i < request.projects_size() ? request.projects(i) : std::string();
    };
    ABSL_RETURN_IF_ERROR(call.archive().ForEach(
        "SELECT session_key, detail FROM capture_sessions WHERE account_id = ?1 AND "
        "((project <> '' AND project IN (?2, ?3)) OR "
        "(machine_id = ?4 AND (folder = ?5 OR (folder > ?6 AND folder < ?7))))",
        {account, project(0), project(1), call.caller().machine_id, request.root(),
         request.root() + "/", request.root() + "0"},
        [&](const SqlRow& row) {
          CapturedSession found{row.Int(0)};
          if (!found.session.ParseFromString(row.Text(1))) return absl::OkStatus();
          // A repository nested in this one is another repository.
          const std::string& root = found.session.repository_root();
          if (root.empty() || root == request.root() || !IsWithin(root, request.root()) ||
              std::ranges::count(request.projects(), found.session.project()) > 0) {
            Add(std::move(found));
          }
          return absl::OkStatus();
        }));
    absl::flat_hash_set<std::string> followed;
    while (!origins_.empty()) {
      const std::string origin = std::move(origins_.back());
      origins_.pop_back();
      if (!followed.insert(origin).second) continue;
      if (auto found = FindCapturedSession(call, origin); found.ok()) Add(*std::move(found));
    }
    roots_.emplace(request.root());
    return absl::OkStatus();
  }

  const CapturedSession* ByKey(int64_t key) const {
    const auto found = sessions_.find(key);
    return found == sessions_.end() ? nullptr : &found->second;
  }

  const CapturedSession* ById(const std::string& machine_id, const std::string& id) const {
    const auto found = keys_.find(std::pair(machine_id, std::string(SessionFileId(id))));
    return found == keys_.end() ? nullptr : ByKey(found->second);
  }

  const absl::btree_set<std::string>& roots() const { return roots_; }

 private:
  void Add(CapturedSession found) {
    const capture::Session& session = found.session;
    keys_[{session.machine_id(), std::string(SessionFileId(session.id()))}] = found.key;
    if (!session.origin_id().empty()) origins_.push_back(session.origin_id());
    // A folder that was gone when its history was imported has no known root.
    if (!session.repository_root().empty()) roots_.insert(session.repository_root());
    const int64_t key = found.key;
    sessions_[key] = std::move(found);
  }

  std::map<int64_t, CapturedSession> sessions_;
  absl::flat_hash_map<std::pair<std::string, std::string>, int64_t> keys_;
  std::vector<std::string> origins_;
  absl::btree_set<std::string> roots_;
};

struct Touch {
  absl::Time time;
  std::string machine_id;
  std::string session_id;
  int turn = 0;
  TreeChange change;
  bool indirect = false;
  std::string root;
  std::string snapshot_id;  // Empty: only the transcript tells of it.
  bool expired = false;
};

class History {
 public:
  History(Call& call, const api::FileHistoryRequest& request) : call_(call), request_(request) {}

  absl::StatusOr<api::FileHistory> Get() {
    ABSL_RETURN_IF_ERROR(scope_.Load(call_, request_));
    ABSL_RETURN_IF_ERROR(AddChanges());
    for (const std::string& root : scope_.roots()) ABSL_RETURN_IF_ERROR(AddWrites(root));
    std::ranges::sort(touches_, std::greater(), [](const Touch& touch) {
      return std::tie(touch.time, touch.turn, touch.session_id);
    });
    api::FileHistory history;
    history.set_path(request_.path());
    history.set_line(request_.line());
    if (request_.line() > 0) {
      ABSL_ASSIGN_OR_RETURN(const Touch* const author, FindAuthorOfLine());
      history.set_line_found(author != nullptr);
      if (author != nullptr) touches_ = {*author};
      std::erase_if(touches_, [&](const Touch& touch) { return !author && HasContent(touch); });
    }
    const int limit = request_.limit() > 0 ? std::min(request_.limit(), kMaxLimit) : kDefaultLimit;
    for (const Touch& touch : touches_) {
      if (history.turns_size() == limit) break;
      ABSL_ASSIGN_OR_RETURN(*history.add_turns(), Describe(touch));
    }
    history.set_older_turns(static_cast<int64_t>(touches_.size()) - history.turns_size());
    return history;
  }

 private:
  static bool HasContent(const Touch& touch) {
    return !touch.snapshot_id.empty() && !touch.expired;
  }

  // Each turn is told once, with a path that it wrote itself if there is one.
  void Add(Touch touch) {
    const auto [at, added] = seen_.try_emplace(
        std::tuple(touch.machine_id, std::string(SessionFileId(touch.session_id)), touch.turn),
        touches_.size());
    if (added) {
      touches_.push_back(std::move(touch));
    } else if (Touch& known = touches_[at->second]; known.indirect && !touch.indirect) {
      if (known.change.path != touch.change.path) known = std::move(touch);
      known.indirect = false;
    }
  }

  absl::Status AddChanges() {
    const std::string& path = request_.path();
    return call_.archive().ForEach(
        absl::StrCat("SELECT ", kChangeColumns,
                     ", s.id, s.machine_id, s.session_id, s.turn, s.taken_at, s.project, s.root, "
                     "s.expired FROM snapshot_changes c JOIN snapshots s ON s.id = c.snapshot_id "
                     "WHERE c.account_id = ?1 AND ",
                     kAtOrBelow),
        {call_.caller().account_id, Blob{path}, Blob{path.empty() ? "" : path + "/"},
         Blob{path.empty() ? "\xff\xff" : path + "0"}},
        [&](const SqlRow& row) {
          const std::string &machine = row.Text(7), &project = row.Text(11), &root = row.Text(12);
          const CapturedSession* session = scope_.ById(machine, row.Text(8));
          if ((machine == call_.caller().machine_id && root == request_.root()) ||
              (!project.empty() && std::ranges::count(request_.projects(), project) > 0) ||
              (session != nullptr && session->session.repository_root() == root)) {
            Add({row.Time(10), machine, session != nullptr ? session->session.id() : row.Text(8),
                 static_cast<int>(row.Int(9)), ChangeInRow(row), row.Bool(5), root, row.Text(6),
                 row.Bool(13)});
          }
          return absl::OkStatus();
        });
  }

  absl::Status AddWrites(const std::string& root) {
    const std::string path = request_.path().empty() ? root : JoinPath(root, request_.path());
    return call_.archive().ForEach(
        absl::StrCat("SELECT w.session_key, turn, path, time_ms, s.machine_id, s.id FROM "
                     "capture_writes w JOIN capture_sessions s ON s.session_key = w.session_key "
                     "WHERE w.account_id = ?1 AND ",
                     kAtOrBelow),
        {call_.caller().account_id, path, path + "/", path + "0"}, [&](const SqlRow& row) {
          const bool here = root == request_.root() && row.Text(4) == call_.caller().machine_id;
          if (here || scope_.ByKey(row.Int(0)) != nullptr) {
            Add({.time = row.Time(3),
                 .machine_id = row.Text(4),
                 .session_id = row.Text(5),
                 .turn = static_cast<int>(row.Int(1)),
                 .change = {row.Text(2).substr(std::min(row.Text(2).size(), root.size() + 1))},
                 .root = root});
          }
          return absl::OkStatus();
        });
  }

  // Follows the line back through each version that has it, to the turn that brought it in.
  absl::StatusOr<const Touch*> FindAuthorOfLine() {
    std::string text = request_.content();
    size_t line = request_.line() - 1, bytes = 0;
    if (line >= SplitLines(text).size()) {
      return Refusal("line_not_found",
                     absl::StrCat(request_.path(), " has ", SplitLines(text).size(), " lines."),
                     "Name a line that it has.", absl::StatusCode::kNotFound);
    }
    const auto origin = [](std::string_view older, std::string_view newer, size_t line) {
      auto old_lines = SplitLines(older), new_lines = SplitLines(newer);
      for (auto* lines : {&old_lines, &new_lines}) {
        for (auto& one : *lines) one = absl::StripSuffix(absl::StripSuffix(one, "\n"), "\r");
      }
      return MatchLines(old_lines, new_lines)[line];
    };
    StoredObjects objects(call_, call_.caller().account_id);
    const Touch* witness = nullptr;  // It saw the line appear; another session may have written it.
    for (const Touch& touch : touches_) {
      if (!HasContent(touch) || bytes > kMaxBlamedBytes) continue;
      ABSL_ASSIGN_OR_RETURN(const std::string after, ReadVersion(objects, touch.change.after));
      bytes += after.size() + text.size();
      const size_t line_after = origin(after, text, line);
      if (line_after == kNewLine) continue;
      ABSL_ASSIGN_OR_RETURN(std::string before, ReadVersion(objects, touch.change.before));
      const size_t line_before = origin(before, after, line_after);
      if (line_before != kNewLine) {
        text = std::move(before);
        line = line_before;
      } else if (!touch.indirect) {
        return &touch;
      } else {
        witness = &touch;
      }
    }
    return witness;
  }

  absl::StatusOr<api::FileTurn> Describe(const Touch& touch) {
    api::FileTurn turn;
    turn.set_session_id(touch.session_id);
    turn.set_turn(touch.turn);
    *turn.mutable_time() = ToTimestamp(touch.time);
    turn.set_machine_id(touch.machine_id);
    turn.set_path(touch.change.path);
    turn.set_change(touch.snapshot_id.empty() ? "written" : ChangeName(touch.change));
    turn.set_indirect(touch.indirect);
    if (HasContent(touch)) turn.set_snapshot_id(touch.snapshot_id);
    const CapturedSession* session = scope_.ById(touch.machine_id, touch.session_id);
    absl::StatusOr<CapturedSession> elsewhere;
    if (session == nullptr) elsewhere = FindCapturedSession(call_, touch.session_id);
    if (elsewhere.ok()) session = &*elsewhere;
    if (session != nullptr) {
      turn.set_agent(session->session.harness());
      turn.set_title(session->session.title());
    }
    if (!request_.explain()) return turn;

    absl::btree_set<std::string> others;
    if (session != nullptr) {
      ABSL_ASSIGN_OR_RETURN(const auto told,
                            LoadTurns(call_, session->key, touch.turn, touch.turn));
      for (const capture::Turn& one : told) {
        turn.set_prompt(Utf8Prefix(one.prompt(), kMaxTextBytes));
        turn.set_summary(Utf8Prefix(one.final_message(), kMaxTextBytes));
        for (const capture::WrittenFile& file : one.files()) {
          if (!IsWithin(file.path(), touch.root)) continue;
          others.emplace(absl::StripPrefix(file.path(), touch.root + "/"));
        }
      }
    }
    ABSL_RETURN_IF_ERROR(
        call_.archive().ForEach("SELECT path FROM snapshot_changes WHERE snapshot_id = ?",
                                {touch.snapshot_id}, [&](const SqlRow& row) {
                                  others.insert(row.Text(0));
                                  return absl::OkStatus();
                                }));
    others.erase(touch.change.path);
    turn.set_other_file_count(static_cast<int64_t>(others.size()));
    for (const std::string& other : others) {
      if (turn.other_files_size() < kMaxOtherFiles) turn.add_other_files(other);
    }
    return turn;
  }

  Call& call_;
  const api::FileHistoryRequest& request_;
  Scope scope_;
  std::vector<Touch> touches_;
  absl::flat_hash_map<std::tuple<std::string, std::string, int>, size_t> seen_;
};

}  // namespace

absl::StatusOr<api::FileHistory> GetFileHistory(Call& call,
                                                const api::FileHistoryRequest& request) {
  return History(call, request).Get();
}

}  // namespace yoke
