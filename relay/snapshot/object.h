// Git's blobs and trees, which are what a snapshot is made of. Nothing here does I/O.

#ifndef YOKE_RELAY_SNAPSHOT_OBJECT_H_
#define YOKE_RELAY_SNAPSHOT_OBJECT_H_

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace yoke {

inline constexpr size_t kSha1Size = 20;
inline constexpr size_t kSha256Size = 32;

// No object is larger: a larger file is left out of a snapshot.
inline constexpr size_t kMaxObjectBytes = size_t{100} << 20;

inline constexpr uint32_t kTreeMode = 0040000;
inline constexpr uint32_t kFileMode = 0100644;
inline constexpr uint32_t kExecutableMode = 0100755;
inline constexpr uint32_t kSymlinkMode = 0120000;
inline constexpr uint32_t kGitlinkMode = 0160000;  // The commit of a nested repository.

inline bool IsFileMode(uint32_t mode) { return mode == kFileMode || mode == kExecutableMode; }

// The SHA-1 or SHA-256 that names an object, or nothing.
class ObjectId {
 public:
  // Both give an empty id for anything but a whole digest.
  static ObjectId FromBytes(std::string_view bytes);
  static ObjectId FromHex(std::string_view hex);

  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  std::string_view bytes() const { return {bytes_.data(), size_}; }
  std::string Hex() const;

  bool operator==(const ObjectId&) const = default;
  auto operator<=>(const ObjectId& other) const { return bytes() <=> other.bytes(); }

  template <typename H>
  friend H AbslHashValue(H state, const ObjectId& id) {
    return H::combine(std::move(state), id.bytes());
  }

 private:
  std::array<char, kSha256Size> bytes_ = {};
  uint8_t size_ = 0;
};

// The id that git gives this content. `id_size` picks the hash.
ObjectId HashObject(bool is_tree, std::string_view content, size_t id_size);

struct TreeEntry {
  uint32_t mode = 0;
  std::string_view name;
  ObjectId id;
};

// The entries point into `content`. Only a tree as git writes it today is accepted: the five modes,
// in git's order, with names that are not empty and hold no slash. Else `snapshot_damaged`.
absl::StatusOr<std::vector<TreeEntry>> ParseTree(std::string_view content, size_t id_size);
void AppendTreeEntry(const TreeEntry& entry, std::string& content);

// False for a name that leads out of its folder, or that some file system takes for ".git".
bool IsSafeName(std::string_view name);

// An object's content as it is stored and sent: one zstd frame.
std::string CompressObject(std::string_view content);

// The reverse, checked against `id`. Else `snapshot_damaged`.
absl::StatusOr<std::string> DecompressObject(const ObjectId& id, bool is_tree,
                                             std::string_view compressed);

absl::Status DamagedSnapshot(std::string_view what);

}  // namespace yoke

#endif  // YOKE_RELAY_SNAPSHOT_OBJECT_H_
