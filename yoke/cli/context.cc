#include "yoke/cli/context.h"

#include <unistd.h>

namespace yoke {

Context::Context(bool json, std::string session_id)
    : json_(json), session_id_(std::move(session_id)), out_(STDOUT_FILENO), err_(STDERR_FILENO) {}

absl::StatusOr<const Config*> Context::config() {
  if (!config_) {
    ABSL_ASSIGN_OR_RETURN(config_, LoadConfig());
  }
  return &*config_;
}

absl::StatusOr<Client*> Context::client() {
  if (client_ == nullptr) {
    ABSL_ASSIGN_OR_RETURN(const Config* loaded, config());
    ABSL_ASSIGN_OR_RETURN(client_, Connect(*loaded, connection_));
  }
  return client_.get();
}

void Context::Reload() {
  config_.reset();
  client_.reset();
}

void Context::UseConnection(std::string name) {
  if (name != connection_) client_.reset();
  connection_ = std::move(name);
}

}  // namespace yoke
