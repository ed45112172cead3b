// The store, its clock, and what is left behind in it and beside it.

#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/registry.h"
#include "base/text.h"
#include "doctor/check.h"
#include "doctor/host.h"
#include "relay/hooks/project_install.h"
#include "relay/launcher/worktree.h"
#include "relay/launcher/worktree_list.h"

namespace yoke::doctor {
namespace {

constexpr absl::Duration kNoticeableSkew = absl::Seconds(10);
// Past this, a live machine or a fresh meter can look stale.
constexpr absl::Duration kHarmfulSkew = absl::Minutes(2);

absl::Status CheckAccess(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  ABSL_RETURN_IF_ERROR(subject.host->ReachStore().status());
  findings.Pass(absl::StrCat("\"", setup->connection, "\" can be read and written."));
  return absl::OkStatus();
}

absl::Status CheckIntegrity(const Subject& subject, Findings& findings) {
  const absl::StatusOr<std::string> verified = subject.host->VerifyStore();
  if (verified.ok()) {
    findings.Pass(*verified);
  } else if (absl::IsPermissionDenied(verified.status())) {
    findings.NotApplicable("Only the server's administrator can check it.");
  } else {
    return verified.status();
  }
  return absl::OkStatus();
}

absl::Status CheckClock(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const StoreContact contact, subject.host->ReachStore());
  if (!contact.clock_ahead) {
    findings.NotApplicable("The store uses this computer's clock.");
    return absl::OkStatus();
  }
  const absl::Duration skew = absl::AbsDuration(*contact.clock_ahead);
  const absl::Status refusal =
      Refusal("clock_skew",
              absl::StrCat("This computer's clock is ", FormatSpan(skew),
                           *contact.clock_ahead > absl::ZeroDuration() ? " behind" : " ahead of",
                           " the server's."),
              "On whichever is wrong, turn on network time: `timedatectl set-ntp true`.");
  if (skew >= kHarmfulSkew) {
    findings.Fail(refusal);
  } else if (skew >= kNoticeableSkew) {
    findings.Warn(refusal);
  } else {
    findings.Pass("It agrees with the server's.");
  }
  return absl::OkStatus();
}

absl::Status CheckMapping(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  if (!setup->project_id.empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::string prefix, subject.host->ProjectPrefix());
    findings.Pass(absl::StrCat("This is ", prefix, "."));
  } else if (subject.checkout && Exists(JoinPath(subject.checkout->root, kInstallRecord))) {
    findings.Fail(Refusal("checkout_unregistered",
                          "This clone is tied to no project, so its hooks stay silent.",
                          "Run `yoke onboard --yes`."));
  } else {
    findings.NotApplicable("This folder is in no project. `yoke onboard` adds a repository.");
  }
  return absl::OkStatus();
}

absl::Status CheckClaims(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  if (setup->project_id.empty()) {
    findings.NotApplicable("This folder is in no project.");
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<DeadClaim> claims, subject.host->DeadClaims());
  constexpr size_t kMaxNamed = 10;
  for (size_t i = 0; i < claims.size() && i < kMaxNamed; ++i) {
    const DeadClaim& claim = claims[i];
    const bool seat = claim.item.empty();
    const std::string group = seat ? "yoke claims steering" : "yoke claims work";
    const std::string item = seat ? "" : " --item " + claim.item;
    findings.Warn(
        Refusal("claim_stale",
                absl::StrCat("The holder of ", seat ? "the steering seat" : claim.item, " is ",
                             claim.liveness, ", last heard ",
                             FormatRelative(claim.heard_at, subject.now), "."),
                absl::StrCat("If it will not be back, run `", group, " acquire", item,
                             " --take-over --reason stale && ", group, " release", item, "`.")));
  }
  if (claims.size() > kMaxNamed) {
    findings.Warn(Refusal("claim_stale",
                          absl::StrCat(claims.size() - kMaxNamed, " more are alike."),
                          "See `yoke claims work list`."));
  }
  findings.Pass("No claim is held by a session that has gone.");
  return absl::OkStatus();
}

absl::Status CheckWorktrees(const Subject& subject, Findings& findings) {
  ABSL_ASSIGN_OR_RETURN(const Setup* setup, subject.host->setup());
  const Runs runs(setup->home);
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> directories, WorktreeDirectories(runs));
  int merged = 0;
  for (const std::string& directory : directories) {
    ABSL_ASSIGN_OR_RETURN(const bool busy, HasWorker(runs, directory));
    if (busy) continue;
    const absl::StatusOr<WorktreeSurvey> survey = SurveyWorktree(directory);
    if (survey.ok()) {
      merged += survey->state == WorktreeSurvey::State::kMerged ? 1 : 0;
      continue;
    }
    findings.Warn(Refusal(
        "worktree_orphaned",
        absl::StrCat("Git no longer knows the worktree ", directory, ": ",
                     survey.status().message()),
        absl::StrCat("If its repository moved, run git worktree repair there, with this path. "
                     "Otherwise copy out what you need, then run `rm -r ",
                     ShellQuote(directory), "`.")));
  }
  if (merged > 0) {
    findings.Warn(
        Refusal("worktree_finished",
                absl::StrCat("Worktrees with no worker and nothing left to merge: ", merged, "."),
                "Run `yoke worktrees prune`."));
  }
  findings.Pass(directories.empty() ? "There are none."
                                    : "Each has a worker, or files or commits to keep.");
  return absl::OkStatus();
}

constexpr int kTraits = kQuick | kNeedsHost;

const Registered<Checks> kChecks(Checks{
    {20, "store-access", "The store can be read and written", kTraits, &CheckAccess},
    {21, "store-integrity", "The store is undamaged", kNeedsHost, &CheckIntegrity},
    {22, "clock", "This computer's clock agrees with the server's", kTraits, &CheckClock},
    {50, "project-checkout-mapping", "This clone is tied to its project", kTraits, &CheckMapping},
    {70, "stale-claims", "No claim has outlived its session", kTraits, &CheckClaims},
    {71, "worktree-health", "No worker's worktree is orphaned", kNeedsHost, &CheckWorktrees},
});

}  // namespace
}  // namespace yoke::doctor
