#include "relay/snapshot/index.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "openssl/sha.h"
#include "relay/snapshot/tree.h"

namespace yoke {
namespace {

constexpr uint32_t kAssumeUnchanged = 0x8000;
constexpr uint32_t kHasMoreFlags = 0x4000;
constexpr uint32_t kNameLength = 0x0fff;
constexpr uint32_t kSkipWorktree = 0x4000;
constexpr uint32_t kIntentToAdd = 0x2000;
constexpr uint32_t kOurStage = 2;

// Past the end it gives zeros, and stops being ok().
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  size_t left() const { return rest_.size(); }

  std::string_view Bytes(size_t size) {
    if (size > rest_.size()) ok_ = false;
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  uint32_t Number(size_t size = 4) {
    uint32_t number = 0;
    for (const unsigned char byte : Bytes(size)) number = number << 8 | byte;
    return number;
  }

  size_t VariableNumber() {
    size_t number = 0;
    for (int i = 0; i < 4; ++i) {
      const uint32_t byte = Number(1);
      number = number << 7 | (byte & 0x7f);
      if (byte < 0x80) return number;
      ++number;
    }
    ok_ = false;
    return 0;
  }

  std::string_view Terminated() {
    const std::string_view text = Bytes(rest_.find('\0'));
    Bytes(1);
    return text;
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

void AppendNumber(uint32_t number, std::string& bytes, int size = 4) {
  while (size-- > 0) bytes.push_back(static_cast<char>(number >> (8 * size)));
}

absl::Status Damaged() {
  return Refusal("index_damaged", "Git's index cannot be read.",
                 "Run `git status` in the repository to see what git makes of it.");
}

// Very old repositories hold modes such as 100664.
uint32_t CanonicalMode(uint32_t mode) {
  if (S_ISREG(mode)) return (mode & S_IXUSR) != 0 ? kExecutableMode : kFileMode;
  if (S_ISDIR(mode)) return kTreeMode;
  return S_ISLNK(mode) ? kSymlinkMode : kGitlinkMode;
}

std::span<const IndexEntry>::iterator LowerBound(std::span<const IndexEntry> entries,
                                                 std::string_view path) {
  return std::partition_point(entries.begin(), entries.end(),
                              [&](const IndexEntry& entry) { return entry.path < path; });
}

}  // namespace

FileStamp FileStamp::Of(const struct stat& status) {
  const auto cut = [](auto number) { return static_cast<uint32_t>(number); };
  return {cut(status.st_ctim.tv_sec),  cut(status.st_ctim.tv_nsec), cut(status.st_mtim.tv_sec),
          cut(status.st_mtim.tv_nsec), cut(status.st_ino),          cut(status.st_uid),
          cut(status.st_gid),          cut(status.st_size)};
}

absl::StatusOr<std::vector<IndexEntry>> ParseIndex(std::string_view bytes, size_t id_size) {
  Reader in(bytes);
  if (in.Bytes(4) != "DIRC") return Damaged();
  const uint32_t version = in.Number();
  const uint32_t count = in.Number();
  if (version < 2 || version > 4 || count > bytes.size() / 64) return Damaged();
  std::vector<IndexEntry> entries;
  entries.reserve(count);
  std::string path;
  bool sorted = true;
  for (uint32_t i = 0; i < count; ++i) {
    const size_t start = in.left();
    IndexEntry entry;
    FileStamp& stamp = entry.stamp;
    stamp = {in.Number(), in.Number(), in.Number(), in.Number()};
    in.Number();  // The device, which git ignores too.
    stamp.inode = in.Number();
    entry.mode = CanonicalMode(in.Number());
    stamp.user = in.Number();
    stamp.group = in.Number();
    stamp.size = in.Number();
    entry.id = ObjectId::FromBytes(in.Bytes(id_size));
    const uint32_t flags = in.Number(2);
    const uint32_t more_flags = (flags & kHasMoreFlags) != 0 ? in.Number(2) : 0;
    const size_t dropped = version == 4 ? in.VariableNumber() : path.size();
    if (dropped > path.size()) return Damaged();
    path.resize(path.size() - dropped);
    path.append(in.Terminated());
    if (version < 4) in.Bytes((in.left() - start) % 8);
    if (!in.ok() || path.size() > kMaxSnapshotPathBytes) return Damaged();

    const uint32_t stage = flags >> 12 & 3;
    entry.path = path;
    entry.assume_unchanged = (flags & kAssumeUnchanged) != 0;
    entry.skip_worktree = (more_flags & kSkipWorktree) != 0;
    if (stage != 0 || (more_flags & kIntentToAdd) != 0) stamp = {};
    if (entries.empty() || entries.back().path != path) {
      sorted = sorted && !path.empty() && (entries.empty() || entries.back().path < path);
      entries.push_back(std::move(entry));
    } else if (stage == kOurStage) {
      entries.back() = std::move(entry);
    }
  }
  while (in.ok() && in.left() > id_size) {
    // An extension that does not start with a capital changes what the entries mean.
    if (const auto name = in.Bytes(4); !absl::ascii_isupper(name.front()) && name != "sdir") {
      return absl::UnimplementedError("Git's index has a format that Yoke does not know.");
    }
    in.Bytes(in.Number());
  }
  if (!in.ok() || in.left() != id_size || !sorted) return Damaged();
  return entries;
}

std::string FormatIndex(std::span<const IndexEntry> entries, size_t id_size) {
  std::string bytes = "DIRC";
  AppendNumber(3, bytes);
  AppendNumber(entries.size(), bytes);
  for (const IndexEntry& entry : entries) {
    const size_t start = bytes.size();
    const FileStamp& stamp = entry.stamp;
    for (const uint32_t number : {stamp.changed_seconds, stamp.changed_nanoseconds,
                                  stamp.modified_seconds, stamp.modified_nanoseconds, 0U,
                                  stamp.inode, entry.mode, stamp.user, stamp.group, stamp.size}) {
      AppendNumber(number, bytes);
    }
    bytes.append(entry.id.bytes());
    const uint32_t length = std::min<size_t>(entry.path.size(), kNameLength);
    AppendNumber(length | (entry.skip_worktree ? kHasMoreFlags : 0), bytes, 2);
    if (entry.skip_worktree) AppendNumber(kSkipWorktree, bytes, 2);
    bytes.append(entry.path);
    bytes.append(8 - (bytes.size() - start) % 8, '\0');
  }
  unsigned char digest[kSha256Size];
  (id_size == kSha256Size ? SHA256 : SHA1)(reinterpret_cast<const unsigned char*>(bytes.data()),
                                           bytes.size(), digest);
  return bytes.append(reinterpret_cast<const char*>(digest), id_size);
}

const IndexEntry* FindIndexEntry(std::span<const IndexEntry> entries, std::string_view path) {
  const auto entry = LowerBound(entries, path);
  return entry != entries.end() && entry->path == path ? &*entry : nullptr;
}

std::span<const IndexEntry> IndexEntriesBelow(std::span<const IndexEntry> entries,
                                              std::string_view folder) {
  // '0' is the character after '/'.
  return {LowerBound(entries, absl::StrCat(folder, "/")),
          LowerBound(entries, absl::StrCat(folder, "0"))};
}

}  // namespace yoke
