// A file compiled into a program by the yoke_embed rule.

#ifndef YOKE_BASE_EMBEDDED_H_
#define YOKE_BASE_EMBEDDED_H_

#include <span>  // IWYU pragma: export
#include <string_view>

namespace yoke {

struct EmbeddedFile {
  std::string_view path;  // From the top of the repository.
  std::string_view content;
};

}  // namespace yoke

#endif  // YOKE_BASE_EMBEDDED_H_
