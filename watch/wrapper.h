// A wrapper is data: a command, and the patterns that pick out its lines.

#ifndef YOKE_WATCH_WRAPPER_H_
#define YOKE_WATCH_WRAPPER_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace yoke::watch {

// RE2, each sought anywhere in one line, without its colours. The first list that matches decides.
struct Patterns {
  std::vector<std::string> ignore;
  std::vector<std::string> summary;
  std::vector<std::string> urgent;
  std::vector<std::string> progress;
};

struct Wrapper {
  std::string name;
  std::string description;
  std::vector<std::string> command;  // The user's arguments follow.
  Patterns patterns;
  bool silence_is_normal = false;
  bool redraws = false;  // It prints its whole state again and again, so a line is shown only once.
};

// `origin` names the file in a refusal.
absl::StatusOr<Wrapper> ParseWrapper(std::string_view name, std::string_view json,
                                     std::string_view origin);

// Those built in, and .yoke/watch/NAME.json in `directory` or the nearest folder above it in the
// same repository. A project cannot replace a built-in one: a fresh clone would then choose what
// `yoke watch pytest` runs.
class Wrappers {
 public:
  explicit Wrappers(const std::string& directory);

  std::vector<std::string_view> Names() const;
  absl::StatusOr<Wrapper> Load(std::string_view name) const;

 private:
  struct Source {
    std::string path;
    std::string_view built_in;  // Empty for a project's.
  };
  std::map<std::string, Source, std::less<>> sources_;
};

}  // namespace yoke::watch

#endif  // YOKE_WATCH_WRAPPER_H_
