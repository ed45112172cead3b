#include "relay/capture/content_check.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "xxhash.h"

namespace yoke {

uint64_t StableHash(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

ContentChecker::ContentChecker(const capture::ContentCheck& check, std::string tail)
    : offset_(check.offset()),
      blocks_(check.blocks()),
      head_(check.head()),
      tail_(std::move(tail)) {}

void ContentChecker::Add(std::string_view bytes) {
  std::string_view rest = bytes;
  uint64_t index = offset_ / kBlock;
  if (const size_t begun = offset_ % kBlock; begun > 0 && begun + rest.size() >= kBlock) {
    AddBlock(absl::StrCat(tail_.substr(tail_.size() - begun), rest.substr(0, kBlock - begun)),
             index++);
    rest.remove_prefix(kBlock - begun);
  }
  for (; rest.size() >= kBlock; rest.remove_prefix(kBlock)) {
    AddBlock(rest.substr(0, kBlock), index++);
  }
  offset_ += bytes.size();
  tail_.append(bytes.size() > kBlock ? bytes.substr(bytes.size() - kBlock) : bytes);
  if (tail_.size() > kBlock) tail_.erase(0, tail_.size() - kBlock);
}

void ContentChecker::AddBlock(std::string_view block, uint64_t index) {
  const uint64_t hash = StableHash(block);
  if (index == 0) head_ = hash;
  blocks_ += hash * (2 * index + 1);
}

capture::ContentCheck ContentChecker::check() const {
  capture::ContentCheck check;
  check.set_offset(offset_);
  check.set_blocks(blocks_);
  check.set_head(head_);
  check.set_tail(StableHash(tail_));
  return check;
}

}  // namespace yoke
