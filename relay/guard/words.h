// Reads the one kind of shell command that means the same in every shell: literal words.

#ifndef YOKE_RELAY_GUARD_WORDS_H_
#define YOKE_RELAY_GUARD_WORDS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace yoke {

// The argv that a shell would make of `command`, less a final "2>&1". Anything but plain and quoted
// words is an error that names it: a chain, a redirection, a substitution, a wildcard, a comment.
absl::StatusOr<std::vector<std::string>> LiteralWords(std::string_view command);

}  // namespace yoke

#endif  // YOKE_RELAY_GUARD_WORDS_H_
