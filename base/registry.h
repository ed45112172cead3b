// Lets each linked module add itself to a list, so that no central file has to name them all.

#ifndef YOKE_BASE_REGISTRY_H_
#define YOKE_BASE_REGISTRY_H_

#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"

namespace yoke {

// Define one at namespace scope, in a library with `alwayslink = True`. The order of All() is the
// order of linking, so nothing may depend on it.
template <typename T>
class Registered {
 public:
  explicit Registered(T entry) { Entries().push_back(std::move(entry)); }

  static const std::vector<T>& All() { return Entries(); }

 private:
  static std::vector<T>& Entries() {
    static absl::NoDestructor<std::vector<T>> entries;
    return *entries;
  }
};

}  // namespace yoke

#endif  // YOKE_BASE_REGISTRY_H_
