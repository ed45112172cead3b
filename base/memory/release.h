#ifndef YOKE_BASE_MEMORY_RELEASE_H_
#define YOKE_BASE_MEMORY_RELEASE_H_

#include <malloc.h>

namespace yoke {

// Hands freed memory back to the system. A long-lived process calls it after a burst of work.
inline void ReleaseFreeMemory() { malloc_trim(0); }

}  // namespace yoke

#endif  // YOKE_BASE_MEMORY_RELEASE_H_
