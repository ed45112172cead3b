// What this computer has to work with.

#ifndef YOKE_BASE_RESOURCES_RESOURCES_H_
#define YOKE_BASE_RESOURCES_RESOURCES_H_

#include <cstdint>

namespace yoke {

struct SystemResources {
  int cores = 1;
  int64_t total_memory_bytes = 0;  // A container's limit, if that is less.
  int64_t available_memory_bytes = 0;
  double load_average = 0;  // Over a minute.
};

SystemResources MeasureSystem();

}  // namespace yoke

#endif  // YOKE_BASE_RESOURCES_RESOURCES_H_
