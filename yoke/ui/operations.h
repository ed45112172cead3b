// What the page may ask for. It is a list of its own, so that a browser can neither invite a
// computer nor act as a relay.

#ifndef YOKE_UI_OPERATIONS_H_
#define YOKE_UI_OPERATIONS_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "yoke/api/ui/ui.pb.h"
#include "yoke/client/client.h"

namespace yoke {

struct Operation {
  using Message = google::protobuf::Message;

  template <typename Request, typename Response, typename Run>
  static Operation Of(Run run) {
    return {&Request::default_instance(), &Response::default_instance(),
            [run](const Message& in, Message& out) {
              absl::StatusOr<Response> result = run(static_cast<const Request&>(in));
              if (result.ok()) static_cast<Response&>(out) = std::move(*result);
              return result.status();
            }};
  }

  const Message* request = nullptr;  // Prototypes.
  const Message* response = nullptr;
  std::function<absl::Status(const Message&, Message&)> run;
};

// A signed-in browser, for the length of one request.
class Visitor : public Client {
 public:
  virtual api::WorkbenchFacts Facts() const = 0;

  // What this kind of workbench does itself for `name`, rather than only call that function.
  virtual std::optional<Operation> Special(std::string_view name) = 0;

  void Interrupt() override {}
};

// Runs an operation on a request in JSON, and returns its result as `--json` would print it.
absl::StatusOr<std::string> RunOperation(Visitor& visitor, std::string_view name,
                                         std::string_view json);

}  // namespace yoke

#endif  // YOKE_UI_OPERATIONS_H_
