#include "base/resources/resources.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>

#include "absl/strings/numbers.h"
#include "base/file.h"

namespace yoke {

SystemResources MeasureSystem() {
  SystemResources system;
  system.cores = std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
  getloadavg(&system.load_average, 1);

  system.total_memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (int64_t limit = 0;
      absl::SimpleAtoi(ReadFile("/sys/fs/cgroup/memory.max").value_or(""), &limit)) {
    system.total_memory_bytes = std::min(system.total_memory_bytes, limit);
  }

  constexpr std::string_view kAvailable = "MemAvailable:";
  const std::string table = ReadFile("/proc/meminfo").value_or("");
  if (const size_t row = table.find(kAvailable); row != std::string::npos) {
    const int64_t kibibytes = std::strtoll(&table[row + kAvailable.size()], nullptr, 10);
    system.available_memory_bytes = std::min(kibibytes << 10, system.total_memory_bytes);
  }
  return system;
}

}  // namespace yoke
