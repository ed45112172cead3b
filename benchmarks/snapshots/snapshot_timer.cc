// For each line on standard input, does what the daemon does at the end of a turn in the current
// folder, and prints the tree, the seconds until it was stored, and its id. The line "request"
// instead calls TakeSnapshot(), as a handoff does.

#include <iostream>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "base/terminal.h"
#include "yoke/client/snapshots/checkout.h"
#include "yoke/client/snapshots/remote_objects.h"

namespace yoke {
namespace {

absl::Status TimeSnapshots() {
  ABSL_ASSIGN_OR_RETURN(const Config config, LoadConfig());
  ABSL_ASSIGN_OR_RETURN(const auto client, Connect(config));
  ABSL_ASSIGN_OR_RETURN(const Checkout checkout, CheckoutToSnapshot(CurrentDirectory()));
  ABSL_ASSIGN_OR_RETURN(
      const auto scanner,
      CheckoutScanner::Create(checkout, {.scratch = SnapshotScratch(), .watch = true}));
  api::Snapshot last;
  for (std::string line; std::getline(std::cin, line);) {
    const absl::Time start = absl::Now();
    if (line == "request") {
      api::TakeSnapshotRequest request;
      request.set_directory(checkout.root);
      request.set_commits(api::TakeSnapshotRequest::UNPUSHED);
      ABSL_ASSIGN_OR_RETURN(last, TakeSnapshot(*client, request));
    } else {
      ABSL_ASSIGN_OR_RETURN(const TakeOptions options, PermittedSnapshot(checkout, checkout.root));
      ABSL_ASSIGN_OR_RETURN(const CheckoutSnapshot taken, scanner->Take(options));
      api::RecordSnapshotRequest request;
      *request.mutable_snapshot() = DescribeSnapshot(taken, checkout, "");
      request.mutable_snapshot()->set_base_tree(last.tree());
      ABSL_ASSIGN_OR_RETURN(const auto stored,
                            StoreSnapshot(*client, request, *taken.objects, *taken.objects));
      last = stored.snapshot();
    }
    std::cout << last.tree() << " " << absl::ToDoubleSeconds(absl::Now() - start) << " "
              << last.id() << "\n"
              << std::flush;
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace yoke

int main() { return yoke::ReportRefusal(yoke::TimeSnapshots()); }
