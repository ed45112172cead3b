#include "relay/snapshot/object.h"

#include <zstd.h>

#include <algorithm>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/refusal.h"
#include "openssl/sha.h"

namespace yoke {
namespace {

constexpr std::pair<uint32_t, std::string_view> kModeNames[] = {{kFileMode, "100644 "},
                                                                {kTreeMode, "40000 "},
                                                                {kExecutableMode, "100755 "},
                                                                {kSymlinkMode, "120000 "},
                                                                {kGitlinkMode, "160000 "}};

// Git sorts a folder as if its name ended in a slash.
bool ComesBefore(const TreeEntry& a, const TreeEntry& b) {
  const size_t shared = std::min(a.name.size(), b.name.size());
  if (const int order = a.name.substr(0, shared).compare(b.name.substr(0, shared)); order != 0) {
    return order < 0;
  }
  const auto next = [shared](const TreeEntry& entry) -> unsigned char {
    if (shared < entry.name.size()) return entry.name[shared];
    return entry.mode == kTreeMode ? '/' : '\0';
  };
  return a.name != b.name && next(a) < next(b);
}

// HFS+ skips U+200C-200F, U+202A-202E, U+206A-206F and U+FEFF when it compares names.
std::string WithoutInvisibleCharacters(std::string_view name) {
  std::string visible;
  while (!name.empty()) {
    const std::string_view next = name.substr(0, 3);
    const bool invisible = next.size() == 3 &&
                           ((next >= "\u200c" && next <= "\u200f") ||
                            (next >= "\xe2\x80\xaa" && next <= "\xe2\x80\xae") ||
                            (next >= "\xe2\x81\xaa" && next <= "\xe2\x81\xaf") || next == "\ufeff");
    if (!invisible) visible.push_back(name.front());
    name.remove_prefix(invisible ? 3 : 1);
  }
  return visible;
}

}  // namespace

ObjectId ObjectId::FromBytes(std::string_view bytes) {
  ObjectId id;
  if (bytes.size() != kSha1Size && bytes.size() != kSha256Size) return id;
  id.size_ = bytes.copy(id.bytes_.data(), bytes.size());
  return id;
}

ObjectId ObjectId::FromHex(std::string_view hex) {
  std::string bytes;
  return absl::HexStringToBytes(hex, &bytes) ? FromBytes(bytes) : ObjectId();
}

std::string ObjectId::Hex() const { return absl::BytesToHexString(bytes()); }

ObjectId HashObject(bool is_tree, std::string_view content, size_t id_size) {
  const std::string header = absl::StrCat(is_tree ? "tree " : "blob ", content.size());
  unsigned char digest[kSha256Size];
  if (id_size == kSha256Size) {
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, header.c_str(), header.size() + 1);
    SHA256_Update(&state, content.data(), content.size());
    SHA256_Final(digest, &state);
  } else {
    SHA_CTX state;
    SHA1_Init(&state);
    SHA1_Update(&state, header.c_str(), header.size() + 1);
    SHA1_Update(&state, content.data(), content.size());
    SHA1_Final(digest, &state);
  }
  return ObjectId::FromBytes({reinterpret_cast<const char*>(digest), id_size});
}

absl::StatusOr<std::vector<TreeEntry>> ParseTree(std::string_view content, size_t id_size) {
  std::vector<TreeEntry> entries;
  while (!content.empty()) {
    const auto* mode = std::ranges::find_if(
        kModeNames, [&](const auto& known) { return content.starts_with(known.second); });
    if (mode == std::end(kModeNames)) return DamagedSnapshot("a file has an unknown mode");
    content.remove_prefix(mode->second.size());
    const size_t end = content.find('\0');
    if (end == std::string_view::npos || content.size() - end <= id_size) {
      return DamagedSnapshot("a folder's listing is cut short");
    }
    const TreeEntry entry{mode->first, content.substr(0, end),
                          ObjectId::FromBytes(content.substr(end + 1, id_size))};
    if (entry.name.empty() || absl::StrContains(entry.name, '/') || entry.id.empty()) {
      return DamagedSnapshot("a file has an impossible name");
    }
    if (!entries.empty() && !ComesBefore(entries.back(), entry)) {
      return DamagedSnapshot("a folder's listing is out of order");
    }
    entries.push_back(entry);
    content.remove_prefix(end + 1 + id_size);
  }
  return entries;
}

void AppendTreeEntry(const TreeEntry& entry, std::string& content) {
  for (const auto& [mode, name] : kModeNames) {
    if (mode == entry.mode) content.append(name);
  }
  content.append(entry.name).append(1, '\0').append(entry.id.bytes());
}

bool IsSafeName(std::string_view name) {
  if (name.empty() || name == "." || name == ".." || absl::StrContains(name, '/')) return false;
  if (name.find_first_of("gG") == std::string_view::npos) return true;
  // NTFS splits at a backslash, and drops a stream's name and final dots and spaces.
  const std::string visible = WithoutInvisibleCharacters(name);
  for (std::string_view part : absl::StrSplit(visible, '\\')) {
    part = part.substr(0, part.find(':'));
    part = part.substr(0, part.find_last_not_of(". ") + 1);
    if (absl::EqualsIgnoreCase(part, ".git") || absl::EqualsIgnoreCase(part, "git~1")) return false;
  }
  return true;
}

std::string CompressObject(std::string_view content) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string compressed(ZSTD_compressBound(content.size()), '\0');
  compressed.resize(ZSTD_compressCCtx(context.get(), compressed.data(), compressed.size(),
                                      content.data(), content.size(), ZSTD_CLEVEL_DEFAULT));
  return compressed;
}

absl::StatusOr<std::string> DecompressObject(const ObjectId& id, bool is_tree,
                                             std::string_view compressed) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  // An unknown size and an error are both reported as huge numbers.
  const uint64_t size = ZSTD_getFrameContentSize(compressed.data(), compressed.size());
  if (size <= kMaxObjectBytes && !id.empty()) {
    std::string content(size, '\0');
    if (ZSTD_decompressDCtx(context.get(), content.data(), size, compressed.data(),
                            compressed.size()) == size &&
        HashObject(is_tree, content, id.size()) == id) {
      return content;
    }
  }
  return DamagedSnapshot(absl::StrCat("the object ", id.Hex(), " does not match its id"));
}

absl::Status DamagedSnapshot(std::string_view what) {
  return Refusal("snapshot_damaged", absl::StrCat("The snapshot cannot be used: ", what, "."),
                 "Choose another turn with --turn.", absl::StatusCode::kDataLoss);
}

}  // namespace yoke
