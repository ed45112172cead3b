// Reads its input as an index, a tree, a stored object and two texts.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "relay/snapshot/index.h"
#include "relay/snapshot/line_diff.h"
#include "relay/snapshot/object.h"

namespace yoke {
namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

void CheckIndex(std::string_view bytes, size_t id_size) {
  const auto index = ParseIndex(bytes, id_size);
  if (!index.ok()) return;
  for (const IndexEntry& entry : *index) Require(FindIndexEntry(*index, entry.path) == &entry);
  const auto again = ParseIndex(FormatIndex(*index, id_size), id_size);
  Require(again.ok() && again->size() == index->size());
}

void CheckTree(std::string_view bytes, size_t id_size) {
  const auto tree = ParseTree(bytes, id_size);
  if (!tree.ok()) return;
  std::string again;
  for (const TreeEntry& entry : *tree) {
    AppendTreeEntry(entry, again);
    Require(!IsSafeName(entry.name) || (entry.name != ".git" && entry.name != ".."));
  }
  Require(again == bytes);
}

void CheckDiff(std::string_view before, std::string_view after) {
  const FilePatch patch = FormatPatch({"f", {kFileMode}, {kFileMode}}, before, after);
  Require(patch.binary || SplitLines(before).size() - patch.removed_lines ==
                              SplitLines(after).size() - patch.added_lines);
}

}  // namespace
}  // namespace yoke

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  for (const size_t id_size : {yoke::kSha1Size, yoke::kSha256Size}) {
    yoke::CheckIndex(bytes, id_size);
    yoke::CheckTree(bytes, id_size);
  }
  yoke::DecompressObject(yoke::HashObject(false, "", yoke::kSha1Size), false, bytes).IgnoreError();
  yoke::CheckDiff(bytes.substr(0, size / 2), bytes.substr(size / 2));
  return 0;
}
