#include "yoke/engine/recall/generated_files.h"

#include <string_view>

#include "re2/re2.h"

namespace yoke {

bool IsLockOrGeneratedFile(std::string_view relative_path) {
  // "build", "out" and "target" count only at the top: lower down they are often source.
  static const LazyRE2 kPattern = {
      R"((?i)^(?:build|out|target|coverage|bazel-(?:bin|out))/|)"
      R"((?:^|/)(?:node_modules|dist|vendor|_*generated_*|__pycache__|__snapshots__|\.next|\.nuxt|)"
      R"(\.venv|\.terraform|\.git)/|)"
      R"((?:^|/)(?:go\.sum|go\.work\.sum|npm-shrinkwrap\.json|package\.resolved)$|)"
      R"([.-]lock\.(?:json|ya?ml|hcl)$|)"
      R"(\.(?:lockb?|lockfile|pyc|snap|tsbuildinfo|(?:js|css)\.map|min\.(?:js|css))$|)"
      R"((?:\.(?:pb|g|gen|freezed|designer)|[._]generated|_pb2(?:_grpc)?)\.[a-z.]+$)",
      RE2::Latin1};
  return RE2::PartialMatch(relative_path, *kPattern);
}

}  // namespace yoke
