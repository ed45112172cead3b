// What a command works with.

#ifndef YOKE_CLI_CONTEXT_H_
#define YOKE_CLI_CONTEXT_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/terminal.h"
#include "yoke/client/client.h"
#include "yoke/config/config.h"

namespace yoke {

class Context {
 public:
  Context(bool json, std::string session_id);

  // With --json, stdout is the one result object, so out() goes to stderr.
  bool json() const { return json_; }
  Terminal& out() { return json_ ? err_ : out_; }
  Terminal& err() { return err_; }

  // --session-id, else the agent session that runs this command. Empty for a person.
  const std::string& session_id() const { return session_id_; }

  // Both are loaded on first use.
  absl::StatusOr<const Config*> config();
  absl::StatusOr<Client*> client();

  // Forgets both, after the config has been changed.
  void Reload();

  // Makes client() use this connection rather than the active one.
  void UseConnection(std::string name);

  template <typename Response>
  absl::StatusOr<Response> Call(std::string_view function,
                                const google::protobuf::Message& request) {
    ABSL_ASSIGN_OR_RETURN(Client* const connected, client());
    return connected->Call<Response>(function, request, {.session_id = session_id_});
  }

  // For a command that has a result to show and still must not exit 0.
  int exit_code = 0;

 private:
  bool json_;
  std::string session_id_;
  Terminal out_, err_;
  std::string connection_;
  std::optional<Config> config_;
  std::unique_ptr<Client> client_;
};

}  // namespace yoke

#endif  // YOKE_CLI_CONTEXT_H_
