#include "relay/capture/resume_point.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "relay/capture/discovery.h"

namespace yoke {

absl::StatusOr<ResumePoint> FindResumePoint(const capture::Progress& progress,
                                            const capture::FileStamp& now, LineSource& source) {
  using enum ResumePoint::Verdict;
  constexpr size_t kBlock = ContentChecker::kBlock;
  const capture::ContentCheck& stored = progress.cursor().content();
  const capture::FileStamp& before = progress.stamp();
  if (now.size() == 0) return ResumePoint{kLesserCopy};

  const bool grew = now.inode() == before.inode() && now.size() > before.size();
  if (stored.offset() > kAlwaysComparedBytes && !source.compressed() &&
      (grew || SameFile(now, before))) {
    ABSL_ASSIGN_OR_RETURN(const std::string head, source.ReadAt(0, kBlock));
    ABSL_ASSIGN_OR_RETURN(std::string tail, source.ReadAt(stored.offset() - kBlock, kBlock));
    if (StableHash(head) == stored.head() && StableHash(tail) == stored.tail()) {
      return ResumePoint{kContinues, ContentChecker(stored, std::move(tail))};
    }
    return ResumePoint{kRewritten};
  }

  ContentChecker checker;
  while (checker.offset() < stored.offset()) {
    const uint64_t wanted = std::min<uint64_t>(stored.offset() - checker.offset(), 64 * kBlock);
    ABSL_ASSIGN_OR_RETURN(const std::string bytes, source.ReadAt(checker.offset(), wanted));
    if (bytes.empty()) break;
    checker.Add(bytes);
  }
  const capture::ContentCheck found = checker.check();
  if (stored.offset() == 0 ||
      (found.offset() == stored.offset() && found.blocks() == stored.blocks() &&
       found.tail() == stored.tail())) {
    return ResumePoint{kContinues, std::move(checker)};
  }
  const bool lesser = now.path_hash() != before.path_hash() && found.offset() < stored.offset() &&
                      (found.head() == stored.head() || found.offset() < kBlock ||
                       now.modified_ns() < before.modified_ns());
  return ResumePoint{lesser ? kLesserCopy : kRewritten};
}

}  // namespace yoke
