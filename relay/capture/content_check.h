// A checksum of a file's beginning that is extended without reading that beginning again.

#ifndef YOKE_RELAY_CAPTURE_CONTENT_CHECK_H_
#define YOKE_RELAY_CAPTURE_CONTENT_CHECK_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "relay/capture/ingest.pb.h"

namespace yoke {

// The same on every computer and in every version.
uint64_t StableHash(std::string_view bytes, uint64_t seed = 0);

// `blocks` sums the hashes of all whole blocks, `head` is the hash of the first, and `tail` that
// of the last kBlock bytes. The last two are a check that costs the same for any size of file.
class ContentChecker {
 public:
  static constexpr size_t kBlock = 4096;

  ContentChecker() = default;

  // Goes on from `check`, given the kBlock bytes before its offset, or all if there are fewer.
  ContentChecker(const capture::ContentCheck& check, std::string tail);

  void Add(std::string_view bytes);
  capture::ContentCheck check() const;
  uint64_t offset() const { return offset_; }

 private:
  void AddBlock(std::string_view block, uint64_t index);

  uint64_t offset_ = 0;
  uint64_t blocks_ = 0;
  uint64_t head_ = 0;
  std::string tail_;
};

}  // namespace yoke

#endif  // YOKE_RELAY_CAPTURE_CONTENT_CHECK_H_
