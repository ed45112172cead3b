#include "relay/snapshot/scanner.h"

#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/refusal.h"
#include "relay/snapshot/checkout_objects.h"
#include "relay/snapshot/checkout_watch.h"
#include "relay/snapshot/repository.h"
#include "relay/snapshot/scan.h"

namespace yoke {
namespace {

// A write through a mapping, or through a new hard link elsewhere, raises no event.
constexpr absl::Duration kFullScanInterval = absl::Minutes(10);

// How far TakeOptions::as_of can reach behind the previous snapshot.
constexpr absl::Duration kHistoryAge = absl::Minutes(2);
constexpr size_t kHistorySize = 10'000;

// A file's time can lag the clock by this much.
constexpr absl::Duration kFileClockTick = absl::Milliseconds(10);

struct FormerFile {
  std::string path;
  std::optional<ScannedFile> file;
  absl::Time until;
};

void SortUnique(std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

template <typename Map>
void AppendKeysBelow(const Map& map, const std::string& folder, std::vector<std::string>& paths) {
  const std::string prefix = folder + "/";
  for (auto at = map.lower_bound(prefix); at != map.end() && at->first.starts_with(prefix); ++at) {
    paths.push_back(at->first);
  }
}

// Of something that is gone, the folder that held it knows.
absl::Time LastChange(std::string path) {
  struct stat status = {};
  while (lstat(path.c_str(), &status) != 0 && path != "/") path = std::string(Dirname(path));
  return absl::TimeFromTimespec(status.st_ctim);
}

class Scanner : public CheckoutScanner {
 public:
  Scanner(Repository repository, ScannerOptions options)
      : repository_(std::move(repository)), options_(std::move(options)) {}

  absl::StatusOr<CheckoutSnapshot> Take(const TakeOptions& options) override {
    deadline_ = absl::Now() + options_.time_limit;
    ObjectContents contents = std::exchange(state_.fresh, {});
    state_.replaced.clear();
    const absl::StatusOr<bool> full_scan = Update(options.excluded);
    if (!full_scan.ok()) {
      watch_.Stop();
      ABSL_RETURN_IF_ERROR(Proceed());
      return full_scan.status();
    }
    state_.scanned = true;
    contents.insert(state_.fresh.begin(), state_.fresh.end());
    size_t held = 0;
    absl::erase_if(state_.fresh, [&](const auto& blob) {
      return (held += blob.second->size()) > kMaxFreshBytes;
    });
    contents.insert(state_.converted.begin(), state_.converted.end());

    std::vector<FormerFile> later = Rewind(options);
    const std::vector<std::string> paused = WrittenWhilePaused(options, later);
    for (const std::string& path : paused) {
      std::optional<ScannedFile> indexed;
      if (const IndexEntry* entry = FindIndexEntry(repository_.index(), path)) {
        indexed = {.mode = entry->mode, .id = entry->id, .own_id = entry->id};
      }
      later.push_back({path, state_.table.Set(path, indexed)});
    }
    CheckoutSnapshot snapshot = Describe(std::move(contents));
    for (const std::string& path : paused) snapshot.left_out.push_back({path, Omission::kPaused});
    std::ranges::stable_sort(snapshot.left_out, {}, &LeftOutPath::path);
    for (; !later.empty(); later.pop_back()) state_.table.Set(later.back().path, later.back().file);
    snapshot.full_scan = *full_scan;
    return snapshot;
  }

 private:
  const std::string& root() const { return repository_.checkout().root; }

  bool IsExcluded(std::string_view path) const {
    return std::ranges::any_of(excluded_, [&](const std::string& folder) {
      return folder.empty() || IsWithin(path, folder);
    });
  }

  // Returns what undoes it, to be applied from the back.
  std::vector<FormerFile> Rewind(const TakeOptions& options) {
    const size_t earlier = history_.size();
    for (const auto& [path, file] : std::exchange(state_.replaced, {})) {
      history_.push_back({path, file, LastChange(JoinPath(root(), path))});
    }
    const absl::flat_hash_set<std::string> written(options.written.begin(), options.written.end());
    std::vector<FormerFile> undo;
    for (size_t i = history_.size(); i-- > 0;) {
      const auto& [path, file, until] = history_[i];
      if ((until > options.as_of ||
           ((i >= earlier || until + kFileClockTick > options.as_of) && written.contains(path))) &&
          !IsExcluded(path) && !state_.left_out.contains(path)) {
        undo.push_back({path, state_.table.Set(path, file)});
      }
    }
    const absl::Time oldest = absl::Now() - kHistoryAge;
    std::erase_if(history_, [&](const FormerFile& former) { return former.until < oldest; });
    if (history_.size() > kHistorySize) history_ = {};
    return undo;
  }

  // Those whose content is not the index's.
  std::vector<std::string> WrittenWhilePaused(const TakeOptions& options,
                                              const std::vector<FormerFile>& rewound) {
    std::vector<std::string> paths;
    if (options.pauses.empty()) return paths;
    const auto paused_at = [&](timespec stamp) {
      const absl::Time time = absl::TimeFromTimespec(stamp);
      return std::ranges::any_of(options.pauses, [&](const auto& pause) {
        return pause.first - kFileClockTick <= time && time < pause.second;
      });
    };
    absl::flat_hash_set<std::string_view> former;  // The file on disk is a later version.
    for (const FormerFile& file : rewound) former.insert(file.path);
    const auto& index = repository_.index();
    auto entry = index.begin();
    for (const auto& [path, file] : state_.table.files()) {
      while (entry != index.end() && entry->path < path) ++entry;
      if (file.mode == kGitlinkMode ||
          (entry != index.end() && entry->path == path && entry->id == file.id)) {
        continue;
      }
      if (former.contains(path) && paused_versions_.contains(file.id)) {
        paths.push_back(path);
        continue;
      }
      // A copy may keep an older time of writing, and a file that is moved keeps only that.
      if (struct stat status = {}; lstat(JoinPath(root(), path).c_str(), &status) == 0 &&
                                   (paused_at(status.st_mtim) || paused_at(status.st_ctim))) {
        paths.push_back(path);
        paused_versions_.insert(file.id);
      }
    }
    return paths;
  }

  absl::Status Proceed() const {
    if (options_.cancelled && options_.cancelled()) return absl::CancelledError("Stopping.");
    if (absl::Now() < deadline_) return absl::OkStatus();
    return Refusal("snapshot_timed_out",
                   absl::StrCat("Reading the files of ", root(), " took more than ",
                                FormatSpan(options_.time_limit), "."),
                   "List its large folders in .gitignore, or run `yield exclude` on them.",
                   absl::StatusCode::kDeadlineExceeded);
  }

  // Returns whether it took a full scan.
  absl::StatusOr<bool> Update(std::vector<std::string> excluded) {
    excluded.push_back(CanonicalPath(options_.scratch));
    std::vector<std::string> inside;
    for (const std::string& folder : excluded) {
      if (IsWithin(root(), folder)) inside.emplace_back();
      if (folder != root() && IsWithin(folder, root())) {
        inside.push_back(folder.substr(JoinPath(root(), "").size()));
      }
    }
    const size_t old_settings = repository_.settings().fingerprint;
    ABSL_ASSIGN_OR_RETURN(std::vector<std::string> restaged, repository_.Refresh(deadline_));
    const bool same_rules = std::exchange(excluded_, inside) == inside &&
                            repository_.settings().fingerprint == old_settings;
    const auto is_excluded = [this](std::string_view path) { return IsExcluded(path); };
    const auto changes =
        same_rules ? watch_.Changes(repository_, std::move(restaged), is_excluded) : std::nullopt;
    if (changes && absl::Now() - last_full_scan_ < kFullScanInterval) {
      ABSL_ASSIGN_OR_RETURN(const bool done, ScanChanges(*changes));
      if (done) return false;
    }
    if (!changes && options_.watch && !state_.over_budget) watch_.Start(repository_, is_excluded);
    last_full_scan_ = absl::Now();
    ABSL_RETURN_IF_ERROR(ScanEverything());
    if (state_.over_budget) watch_.Stop();
    return true;
  }

  absl::Status ScanEverything() {
    ABSL_ASSIGN_OR_RETURN(std::vector<std::string> untracked, repository_.Untracked({}));
    SortUnique(untracked);
    std::vector<std::string> gone;
    for (const auto& [path, file] : state_.table.files()) {
      if (IsExcluded(path) || (FindIndexEntry(repository_.index(), path) == nullptr &&
                               !std::ranges::binary_search(untracked, path))) {
        gone.push_back(path);
      }
    }
    state_.left_out.clear();
    state_.unwatchable.clear();
    Scan scan(repository_, options_.budget, state_);
    for (const std::string& path : gone) scan.Drop(path);
    for (const IndexEntry& entry : repository_.index()) {
      if (!IsExcluded(entry.path)) scan.Look(entry.path, &entry);
    }
    for (const std::string& path : untracked) {
      if (IsExcluded(path) || FindIndexEntry(repository_.index(), path) != nullptr) continue;
      scan.Look(path, nullptr);
    }
    scan.Trim();
    return scan.Finish([this] { return Proceed(); });
  }

  // False if the budget calls for a look at everything.
  absl::StatusOr<bool> ScanChanges(std::vector<std::string> changes) {
    SortUnique(changes);
    std::vector<std::string> paths(state_.unwatchable.begin(), state_.unwatchable.end());
    absl::flat_hash_set<std::string> untracked(paths.begin(), paths.end());
    std::vector<std::string> unknown;
    for (const std::string& path : changes) {
      if (IsExcluded(path)) continue;
      paths.push_back(path);
      AppendKeysBelow(state_.table.files(), path, paths);
      AppendKeysBelow(state_.left_out, path, paths);
      for (const IndexEntry& entry : IndexEntriesBelow(repository_.index(), path)) {
        paths.push_back(entry.path);
      }
      untracked.erase(path);
      struct stat status = {};
      if (lstat(JoinPath(root(), path).c_str(), &status) != 0) continue;
      const ScannedFile* known = state_.table.Find(path);
      const bool folder = S_ISDIR(status.st_mode);
      if (!folder && known != nullptr && known->untracked && known->mode != kGitlinkMode) {
        untracked.insert(path);
      } else if (folder || FindIndexEntry(repository_.index(), path) == nullptr) {
        unknown.push_back(path);
      }
    }
    if (!unknown.empty()) {
      ABSL_ASSIGN_OR_RETURN(const auto found, repository_.Untracked(unknown));
      untracked.insert(found.begin(), found.end());
      paths.insert(paths.end(), found.begin(), found.end());
    }
    SortUnique(paths);
    Scan scan(repository_, options_.budget, state_);
    for (const std::string& path : paths) {
      if (IsExcluded(path)) continue;
      const IndexEntry* entry = FindIndexEntry(repository_.index(), path);
      entry != nullptr || untracked.contains(path) ? scan.Look(path, entry) : scan.Drop(path);
    }
    if (!scan.Fits()) return false;
    ABSL_RETURN_IF_ERROR(scan.Finish([this] { return Proceed(); }));
    return true;
  }

  CheckoutSnapshot Describe(ObjectContents contents) {
    const auto [tree, files_tree] = state_.table.Build(repository_.settings().id_size, contents);
    GitHead head = ReadHead(repository_.checkout());
    CheckoutSnapshot snapshot{tree, files_tree, head.commit, std::move(head.branch)};
    snapshot.files = state_.table.files().size();
    for (const auto& [path, file] : state_.table.files()) snapshot.bytes += file.size;
    for (const auto& [path, reason] : state_.left_out) snapshot.left_out.push_back({path, reason});
    snapshot.objects =
        std::make_shared<CheckoutObjects>(std::move(contents), root(), repository_.objects());
    return snapshot;
  }

  Repository repository_;
  const ScannerOptions options_;
  ScanState state_;
  CheckoutWatch watch_;
  std::vector<FormerFile> history_;
  absl::flat_hash_set<ObjectId> paused_versions_;
  std::vector<std::string> excluded_;  // Relative to the root.
  absl::Time deadline_;
  absl::Time last_full_scan_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<CheckoutScanner>> CheckoutScanner::Create(Checkout checkout,
                                                                         ScannerOptions options) {
  ABSL_ASSIGN_OR_RETURN(auto scratch, ScratchFolder::Create(options.scratch));
  return std::make_unique<Scanner>(Repository(std::move(checkout), std::move(scratch)),
                                   std::move(options));
}

}  // namespace yoke
