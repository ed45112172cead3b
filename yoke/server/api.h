// The routes of yoke-server that programs call, and the way to the workbench.

#ifndef YOKE_SERVER_API_H_
#define YOKE_SERVER_API_H_

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "base/http/server.h"
#include "yoke/engine/universe.h"
#include "yoke/server/metrics.h"
#include "yoke/server/rate_limiter.h"
#include "yoke/ui/site.h"

namespace yoke {

// Thread-safe.
class Api {
 public:
  static constexpr int kDefaultCallsPerSecond = 500;

  struct Options {
    std::string host;               // Of its address. The workbench answers to no other.
    std::string scratch_directory;  // For exports and imports in transit.
    int calls_per_second = kDefaultCallsPerSecond;  // For each device.
    std::function<int()> connections;
  };

  Api(Universe& universe, Options options);

  HttpResponse Handle(const HttpRequest& request);

 private:
  absl::StatusOr<HttpResponse> Route(const HttpRequest& request);
  absl::Status CheckRate(const HttpRequest& request, const Caller& caller);
  absl::StatusOr<Caller> Identify(const HttpRequest& request);
  absl::StatusOr<HttpResponse> CallFunction(const HttpRequest& request, Caller caller);
  absl::StatusOr<HttpResponse> Transfer(const HttpRequest& request, const Caller& caller);

  Universe& universe_;
  const Options options_;
  RateLimiter devices_, strangers_;
  Metrics metrics_;
  std::mutex transfer_mutex_;
  const std::unique_ptr<Site> workbench_;
};

}  // namespace yoke

#endif  // YOKE_SERVER_API_H_
