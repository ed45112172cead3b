// The questions that a scan asks git about a user's checkout. None writes to the checkout or its
// git folder, takes a lock there, runs a hook or reaches a remote.

#ifndef YOKE_RELAY_SNAPSHOT_REPOSITORY_H_
#define YOKE_RELAY_SNAPSHOT_REPOSITORY_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/git.h"
#include "relay/snapshot/git_objects.h"
#include "relay/snapshot/index.h"
#include "relay/snapshot/scratch.h"
#include "relay/snapshot/settings.h"

namespace yoke {

// Paths are relative to the checkout's root. Not thread-safe.
class Repository {
 public:
  Repository(Checkout checkout, std::shared_ptr<const ScratchFolder> scratch)
      : checkout_(std::move(checkout)), scratch_(std::move(scratch)) {}

  // Reads the settings again, and the index if it has changed. Returns the paths whose entries
  // differ from those it held, if it held any. All until the next call must end by `deadline`.
  absl::StatusOr<std::vector<std::string>> Refresh(absl::Time deadline);

  const Checkout& checkout() const { return checkout_; }
  const GitSettings& settings() const { return settings_; }
  std::span<const IndexEntry> index() const { return index_; }
  GitObjects objects() const { return {scratch_, JoinPath(checkout_.common_dir, "objects")}; }

  // Whether git would take a file with this stamp to hold what `entry` says, without reading it.
  bool Trusts(const IndexEntry& entry, const FileStamp& stamp) const {
    return entry.stamp == stamp && stamp.modified_seconds < index_stamp_.modified_seconds;
  }

  // The files and nested repositories that are neither tracked nor ignored, at or below `paths`;
  // given none or very many, all of them.
  absl::StatusOr<std::vector<std::string>> Untracked(std::span<const std::string> paths) const;

  // Those of `paths` that an ignore rule matches.
  absl::StatusOr<absl::flat_hash_set<std::string>> Ignored(
      std::span<const std::string> paths) const;

  // Those of `paths`, which exist, that the sparse checkout's patterns let git add.
  absl::StatusOr<absl::flat_hash_set<std::string>> InsideSparseCheckout(
      std::span<const std::string> paths) const;

  // The blob that `git add` would make of each of the sorted `paths`, through its filters. One that
  // git fails on is absent.
  using Blobs = absl::flat_hash_map<std::string, ObjectId>;
  absl::StatusOr<Blobs> Convert(std::span<const std::string> paths) const;

  // Converts each again, for the blob's content, which is only possible by storing it.
  absl::Status ReadConverted(std::span<const std::string> paths,
                             ObjectSource::Receiver receive) const;

 private:
  Command PrivateGit(const std::vector<std::string>& args, const std::string& index) const;
  RunOptions Input(std::string_view input) const;
  absl::StatusOr<std::vector<IndexEntry>> ReadSplitIndex(std::string_view bytes);
  absl::Status ExpandSparseFolders(std::vector<IndexEntry>& entries);
  absl::Status WriteOwnIndex(std::span<const std::string> paths) const;
  absl::StatusOr<std::vector<IndexEntry>> ReadOwnIndex() const;

  Checkout checkout_;
  std::shared_ptr<const ScratchFolder> scratch_;
  absl::Time deadline_;
  GitSettings settings_;
  std::vector<IndexEntry> index_;
  std::string index_path_;  // The user's, or our plain copy of it.
  FileStamp index_stamp_;
  std::string index_checksum_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_REPOSITORY_H_
