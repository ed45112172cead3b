// A command is a request message, whose `(flag)` options are its flags, and what to do with it.
//
//   const Registered<Commands> kCommands(Commands{
//       CliCommand::Calling<api::GetProjectRequest, api::Project>(
//           "yoke projects get", "Show a project", "projects.get"),
//       CliCommand::Running("yoke onboard", "Set up this computer", &Onboard, &RenderOnboarding),
//   });
//
// Every command also takes --json, --env NAME and --session-id ID.

#ifndef YOKE_CLI_COMMAND_H_
#define YOKE_CLI_COMMAND_H_

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/statusor.h"
#include "base/registry.h"  // IWYU pragma: export
#include "base/terminal.h"
#include "google/protobuf/message.h"
#include "yoke/cli/context.h"

namespace yoke {

// Prints any message: plain fields as a list, and each repeated message as a table.
void RenderMessage(const google::protobuf::Message& message, Terminal& out);

struct CliCommand {
  using Message = google::protobuf::Message;
  template <typename Response>
  using Renderer = std::type_identity_t<void (*)(const Response&, Terminal&)>;

  // Sends the request to a function. Without `render`, RenderMessage() shows the answer.
  template <typename Request, typename Response>
  static CliCommand Calling(std::string_view name, std::string_view summary,
                            std::string_view function, Renderer<Response> render = nullptr) {
    return Make<Request, Response>(
        name, summary,
        [function](Context& context, const Request& request) {
          return context.Call<Response>(function, request);
        },
        render);
  }

  // Runs code on this computer, which may call functions through its context.
  template <typename Request, typename Response>
  static CliCommand Running(std::string_view name, std::string_view summary,
                            absl::StatusOr<Response> (*run)(Context&, const Request&),
                            Renderer<Response> render = nullptr) {
    return Make<Request, Response>(name, summary, run, render);
  }

  // Hands the remaining words to a module that has a command line of its own.
  static CliCommand Raw(std::string_view name, std::string_view summary,
                        int (*main)(std::span<const std::string> args)) {
    return {.name = name, .summary = summary, .main = main};
  }

  // Another full name for it.
  CliCommand Alias(std::string_view other) && {
    aliases.push_back(other);
    return std::move(*this);
  }

  std::string_view name;  // With the program: "yoke items get". It may also be a group, or "yield".
  std::string_view summary;
  std::vector<std::string_view> aliases;
  const Message* request = nullptr;  // Prototypes; null for Raw().
  const Message* response = nullptr;
  std::function<absl::Status(Context&, const Message&, Message&)> run;
  std::function<void(const Message&, Terminal&)> render;
  int (*main)(std::span<const std::string>) = nullptr;

 private:
  template <typename Request, typename Response, typename Run>
  static CliCommand Make(std::string_view name, std::string_view summary, Run run,
                         Renderer<Response> render) {
    return {.name = name,
            .summary = summary,
            .request = &Request::default_instance(),
            .response = &Response::default_instance(),
            .run =
                [run](Context& context, const Message& in, Message& out) {
                  absl::StatusOr<Response> result = run(context, static_cast<const Request&>(in));
                  if (result.ok()) static_cast<Response&>(out) = std::move(*result);
                  return result.status();
                },
            .render =
                [render](const Message& message, Terminal& out) {
                  render == nullptr ? RenderMessage(message, out)
                                    : render(static_cast<const Response&>(message), out);
                }};
  }
};

using Commands = std::vector<CliCommand>;

}  // namespace yoke

#endif  // YOKE_CLI_COMMAND_H_
