// One pass over some paths of a checkout, deciding for each what `git add -A` would do with it.

#ifndef YOKE_RELAY_SNAPSHOT_SCAN_H_
#define YOKE_RELAY_SNAPSHOT_SCAN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/file.h"
#include "relay/snapshot/budget.h"
#include "relay/snapshot/file_table.h"
#include "relay/snapshot/repository.h"
#include "relay/snapshot/snapshot.h"

namespace yoke {

// How much of the changed files' content is held between scans.
inline constexpr size_t kMaxFreshBytes = size_t{16} << 20;

// What is known of a checkout between scans.
struct ScanState {
  FileTable table;
  absl::btree_map<std::string, Omission> left_out;
  absl::btree_set<std::string> unwatchable;  // Hard links and nested repositories raise no event.
  ObjectContents converted;                  // What filters made of changed files.
  bool scanned = false;
  bool over_budget = false;

  // Of the latest scan: the content of changed files, as far as it fits, and what each path was
  // before. At first, that is what the index says.
  ObjectContents fresh;
  absl::btree_map<std::string, std::optional<ScannedFile>> replaced;
};

// Call Look() or Drop() once for each path, in order, then Finish(). The paths must outlive it.
class Scan {
 public:
  Scan(const Repository& repository, const SnapshotBudget& budget, ScanState& state);

  // `entry` is null for an untracked path, which must not be ignored. Reads no content.
  void Look(const std::string& path, const IndexEntry* entry);
  void Drop(std::string_view path);

  // Whether the checkout, with what was looked at, is within the budget.
  bool Fits() const;

  // Leaves out what does not fit. Only for a scan of every path.
  void Trim();

  // Reads the files that have changed. It gives up when `proceed` returns an error.
  absl::Status Finish(absl::FunctionRef<absl::Status()> proceed);

 private:
  struct Folder {
    bool exists = true;    // And is reached without a symlink.
    bool blocked = false;  // A file or symlink stands in its place, or above it.
    bool converts = false;
    uint64_t rules = 0;  // A hash of the attributes that apply in it.
  };
  struct Candidate {
    std::string_view path;
    const IndexEntry* entry;
    uint64_t basis;
    uint32_t size;
    uint32_t mode;
    bool converts;
    bool trusted;  // Git would not read it.
    bool busy;
  };

  Folder FolderOf(std::string_view path);
  void LookAtFolder(std::string_view path, const IndexEntry* entry);
  void KeepIndexed(const IndexEntry& entry);
  void Set(std::string_view path, const std::optional<ScannedFile>& file);
  void LeaveOut(std::string_view path, Omission reason);
  absl::Status CheckIndexedBlobs();
  absl::Status ApplySparsePatterns();
  absl::Status Convert(const absl::btree_map<std::string, std::pair<ScannedFile, ObjectId>>& files);

  const Repository& repository_;
  const SnapshotBudget& budget_;
  ScanState& state_;
  const Fd root_;
  const int64_t started_seconds_;
  absl::flat_hash_map<std::string_view, Folder> folders_;
  std::vector<Candidate> candidates_;
  std::vector<const IndexEntry*> indexed_;  // To be taken from the index, if git has the blob.
};

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_SCAN_H_
