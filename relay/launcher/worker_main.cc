// yoke-worker: the relay starts one for each run.

#include <unistd.h>

#include <string>
#include <vector>

#include "base/file.h"
#include "base/refusal.h"
#include "base/terminal.h"
#include "relay/launcher/runs.h"
#include "relay/launcher/supervisor.h"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == "supervise") {
    return yoke::ReportRefusal(yoke::Supervise(yoke::Runs(words[1]), words[2]));
  }
  if (words.size() == 3 && words[0] == "agent") {
    return yoke::ReportRefusal(yoke::BecomeAgent(yoke::Runs(words[1]), words[2]));
  }
  if (words.size() == 3 && words[0] == "guard") {
    const absl::Status verdict = yoke::GuardToolCall(yoke::Runs(words[1]), words[2]);
    yoke::WriteAll(STDERR_FILENO, "stderr", verdict.message()).IgnoreError();
    return yoke::ExitCode(verdict);
  }
  return yoke::ReportRefusal(yoke::UsageError("Only the relay runs yoke-worker.",
                                              "Start a worker with `yoke launch create`."));
}
