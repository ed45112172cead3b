#ifndef YOKE_SERVER_METRICS_H_
#define YOKE_SERVER_METRICS_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

namespace yoke {

// Counts calls for Prometheus. Thread-safe.
class Metrics {
 public:
  // `function` must outlive this object, and never be a caller's text.
  void Record(std::string_view function, const absl::Status& status, absl::Duration elapsed) {
    const bool failed = absl::IsInternal(status) || absl::IsUnavailable(status);
    const std::lock_guard lock(mutex_);
    Series& series = series_[{function, status.ok() ? "ok" : failed ? "failed" : "refused"}];
    ++series.count;
    series.elapsed += elapsed;
  }

  std::string Render(int connections) {
    std::string text = absl::StrFormat(
        "# HELP yoke_connections Open connections.\n# TYPE yoke_connections "
        "gauge\nyoke_connections %d\n"
        "# HELP yoke_call_seconds Function calls, with the waits of long polls.\n"
        "# TYPE yoke_call_seconds summary\n",
        connections);
    const std::lock_guard lock(mutex_);
    for (const auto& [key, series] : series_) {
      const std::string labels =
          absl::StrFormat(R"({function="%s",outcome="%s"})", key.first, key.second);
      absl::StrAppendFormat(&text, "yoke_call_seconds_count%s %d\nyoke_call_seconds_sum%s %f\n",
                            labels, series.count, labels, absl::ToDoubleSeconds(series.elapsed));
    }
    return text;
  }

 private:
  struct Series {
    int64_t count = 0;
    absl::Duration elapsed;
  };

  std::mutex mutex_;
  std::map<std::pair<std::string_view, std::string_view>, Series> series_;
};

}  // namespace yoke

#endif  // YOKE_SERVER_METRICS_H_
