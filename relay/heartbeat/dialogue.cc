#include "relay/heartbeat/dialogue.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/poll.h"
#include "base/secrets/secrets.h"
#include "base/text.h"

namespace yoke {
namespace {

// Time for a CLI to finish writing its own files, such as a token that it has just renewed.
constexpr absl::Duration kGrace = absl::Seconds(2);

void ReadSome(Fd& pipe, std::string& text) {
  char buffer[1 << 16];
  const ssize_t size = read(pipe.get(), buffer, sizeof buffer);
  if (size > 0) {
    text.append(buffer, static_cast<size_t>(size));
  } else if (size == 0 || (errno != EINTR && errno != EAGAIN)) {
    pipe.Close();
  }
}

}  // namespace

absl::StatusOr<Dialogue> Dialogue::Start(const Command& command, Patience patience) {
  ABSL_ASSIGN_OR_RETURN(
      Subprocess child,
      Subprocess::Start(command, {Streams::kPipe, Streams::kPipe, Streams::kPipe}));
  return Dialogue(std::move(child), std::string(Basename(command.argv.front())), patience);
}

Dialogue::~Dialogue() {
  if (ended_ || child_.exit_fd() < 0) return;
  child_.in().Close();
  child_.SignalGroup(SIGTERM);
  AwaitReadable({child_.exit_fd()}, absl::Now() + kGrace);
}

void Dialogue::Send(const Json& message) {
  WriteAll(child_.in().get(), name_, DumpJson(message) + "\n").IgnoreError();
}

absl::Status Dialogue::Pump() {
  pollfd watched[] = {{child_.out().get(), POLLIN},
                      {child_.err().get(), POLLIN},
                      {child_.exit_fd(), POLLIN},
                      {patience_.cancel_fd, POLLIN}};
  if (!Poll(watched, patience_.deadline) || absl::Now() > patience_.deadline) {
    return absl::DeadlineExceededError(name_ + " did not answer in time");
  }
  if (watched[3].revents != 0) return absl::CancelledError("the relay stopped");
  if (watched[0].revents != 0) ReadSome(child_.out(), result_.out);
  if (watched[1].revents != 0) ReadSome(child_.err(), result_.err);
  if (result_.out.size() + result_.err.size() > kMaxOutputBytes) {
    return absl::ResourceExhaustedError(name_ + " printed more than 8 MiB");
  }
  // The exit, not the end of the pipes, which a helper that it left behind may hold open.
  if (watched[0].revents == 0 && watched[1].revents == 0) {
    result_.exit_code = child_.Wait().value_or(0);
    ended_ = true;
  }
  return absl::OkStatus();
}

absl::StatusOr<Json> Dialogue::Await(absl::FunctionRef<bool(const Json&)> wanted) {
  size_t searched = consumed_;
  while (true) {
    const size_t end = result_.out.find('\n', searched);
    if (end == std::string::npos) {
      if (ended_)
        return absl::UnavailableError(DescribeExit(name_, {result_.exit_code, "", result_.err}));
      searched = result_.out.size();
      ABSL_RETURN_IF_ERROR(Pump());
      continue;
    }
    absl::StatusOr<Json> line =
        ParseJson(std::string_view(result_.out).substr(consumed_, end - consumed_), name_);
    searched = consumed_ = end + 1;
    if (line.ok() && line->is_object() && wanted(*line)) return line;
  }
}

absl::StatusOr<RunResult> Dialogue::Finish() {
  child_.in().Close();
  while (!ended_) ABSL_RETURN_IF_ERROR(Pump());
  return std::move(result_);
}

absl::StatusOr<RunResult> RunBriefly(const Command& command, Patience patience) {
  ABSL_ASSIGN_OR_RETURN(Dialogue dialogue, Dialogue::Start(command, patience));
  return dialogue.Finish();
}

std::string DescribeExit(std::string_view name, const RunResult& result) {
  std::string_view words = absl::StripAsciiWhitespace(result.err);
  if (words.empty()) words = absl::StripAsciiWhitespace(result.out);
  words.remove_prefix(words.rfind('\n') + 1);
  return absl::StrCat(name, " exited with ", result.exit_code, words.empty() ? "" : ": ",
                      Ellipsize(OneLine(MaskSecrets(words)), 160));
}

}  // namespace yoke
