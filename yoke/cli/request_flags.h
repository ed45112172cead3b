// Between a request message and the command line.

#ifndef YOKE_CLI_REQUEST_FLAGS_H_
#define YOKE_CLI_REQUEST_FLAGS_H_

#include "absl/status/status.h"
#include "base/flags.h"
#include "yoke/cli/command.h"

namespace yoke {

// The command's own flags, and those that every command takes.
CommandSpec DescribeCommand(const CliCommand& command);

absl::Status FillRequest(const ParsedFlags& flags, Context& context,
                         google::protobuf::Message& request);

}  // namespace yoke

#endif  // YOKE_CLI_REQUEST_FLAGS_H_
