#include "relay/launcher/failure.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "relay/harness/manifest.h"
#include "relay/launcher/ids.h"

namespace yoke {
namespace {

launcher::Failure MakeFailure(std::string_view code, std::string_view message,
                              std::string_view hint) {
  launcher::Failure failure;
  failure.set_code(code);
  failure.set_message(message);
  failure.set_recovery_hint(hint);
  return failure;
}

std::string Ask(const fleet::Selection& asked) {
  std::string text(asked.model().empty() ? "its default model" : asked.model());
  if (!asked.reasoning_effort().empty()) {
    absl::StrAppend(&text, " at effort ", asked.reasoning_effort());
  }
  if (asked.has_context_window()) {
    absl::StrAppend(&text, " with a window of ", asked.context_window(), " tokens");
  }
  return text;
}

launcher::Failure Explain(WorkerFault fault, const fleet::Selection& asked,
                          std::string_view launch_id) {
  const Manifest unknown{.name = "The agent"};
  const Manifest* found = FindManifest(asked.surface());
  const Manifest& agent = found != nullptr ? *found : unknown;
  const std::string retry = absl::StrCat("`yoke launch retry ", ShortLaunchId(launch_id), "`");
  const std::string logs = absl::StrCat("`yoke launch logs ", ShortLaunchId(launch_id), "`");
  const std::string choose = absl::StrCat(
      "Launch again with a model and effort from `yoke launch --list-models --surface ",
      asked.surface(), "`.");
  switch (fault) {
    case WorkerFault::kModelRefused:
      return MakeFailure("model_combo_unsupported",
                         absl::StrCat(agent.name, " was refused ", Ask(asked), "."), choose);
    case WorkerFault::kModelReplaced:
      return MakeFailure("model_combo_unsupported",
                         absl::StrCat(agent.name, " did not keep to ", Ask(asked), "."), choose);
    case WorkerFault::kBypassUnaccepted:
      return MakeFailure(
          "permission_bypass_unaccepted",
          absl::StrCat(agent.name, " will not run unattended until its disclaimer is accepted."),
          absl::StrCat("On that machine run `", agent.executable,
                       " --dangerously-skip-permissions`, accept the prompt, then ", retry, "."));
    case WorkerFault::kRunningAsRoot:
      return MakeFailure(
          "running_as_root", absl::StrCat(agent.name, " will not run unattended as root."),
          "Run `yoke onboard` on that machine as an ordinary user, and launch from there.");
    case WorkerFault::kSignedOut:
      return MakeFailure(
          "signed_out", absl::StrCat(agent.name, " is signed out, or its key was rejected."),
          absl::StrCat("On that machine run `", agent.login_command,
                       "` (or set a working key and restart the relay), then ", retry, "."));
    case WorkerFault::kQuotaExhausted:
      return MakeFailure(kQuotaExhaustedCode,
                         absl::StrCat(agent.name, " has no quota left for ", Ask(asked), "."),
                         absl::StrCat("See where the work goes on: `yoke launch get ",
                                      ShortLaunchId(launch_id), "`."));
    case WorkerFault::kRateLimited:
      return MakeFailure("rate_limited",
                         absl::StrCat(agent.name, " gave up on a provider that was too busy."),
                         absl::StrCat("Wait a minute, then ", retry, "."));
    case WorkerFault::kUnregistered:
      return MakeFailure("native_exited_unregistered",
                         absl::StrCat(agent.name, " ended before it began a conversation."),
                         absl::StrCat("Read ", logs, ", remove the cause, then ", retry, "."));
    case WorkerFault::kOther:
      break;
  }
  return MakeFailure("worker_failed", absl::StrCat(agent.name, " ended before its turn did."),
                     absl::StrCat("Read ", logs, ", remove the cause, then ", retry, "."));
}

}  // namespace

launcher::Failure DescribeFault(WorkerFault fault, std::string_view vendor_message,
                                const fleet::Selection& asked, std::string_view launch_id) {
  launcher::Failure failure = Explain(fault, asked, launch_id);
  failure.set_vendor_message(
      Ellipsize(OneLine(MaskSecrets(vendor_message)), kMaxVendorMessageCharacters));
  return failure;
}

launcher::Failure Cancellation(std::string_view reason) {
  return MakeFailure(kCancelledCode,
                     reason.empty() ? "The launch was cancelled."
                                    : absl::StrCat("The worker was stopped: ", OneLine(reason)),
                     "Whatever it wrote is kept. To go on, create another launch.");
}

launcher::Failure GuardFailure(std::string_view objection, std::string_view handoff_id) {
  return MakeFailure("stopped_by_guard", MaskSecrets(objection),
                     absl::StrCat("See how to resume it: yield show ", ShortLaunchId(handoff_id)));
}

launcher::Failure FailureOf(const absl::Status& refusal) {
  return MakeFailure(RefusalCode(refusal), ValidUtf8(refusal.message()),
                     ValidUtf8(RecoveryHint(refusal)));
}

absl::Status RefusalOf(const launcher::Failure& failure) {
  std::string message(failure.message());
  if (!failure.vendor_message().empty()) {
    absl::StrAppend(&message, " Reason: ", failure.vendor_message());
  }
  return Refusal(failure.code(), message, failure.recovery_hint());
}

}  // namespace yoke
