#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "yoke/api/claims/claims.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/items/merges.h"
#include "yoke/cli/sessions/display.h"

namespace yoke {
namespace {

std::string Target(const api::Claim& claim) {
  return claim.target() == "steering" ? "the steering seat" : claim.target();
}

absl::StatusOr<api::Claim> AcquireWork(Context& context, const api::AcquireWorkRequest& request) {
  auto claim = context.Call<api::Claim>("claims.work.acquire", request);
  if (RefusalCode(claim.status()) != "item_waiting") return claim;
  ABSL_RETURN_IF_ERROR(RecordMerges(context, request.item()));
  return context.Call<api::Claim>("claims.work.acquire", request);
}

void RenderAcquired(const api::Claim& claim, Terminal& out) {
  out.Line(absl::StrCat("Claimed ", Target(claim), " as ", HolderCell(claim).text, "."));
}

void RenderReleased(const api::ClaimPage& page, Terminal& out) {
  if (page.claims().empty()) out.Line("There was no claim to release.");
  for (const api::Claim& claim : page.claims()) out.Line("Released " + Target(claim) + ".");
}

void RenderClaims(const api::ClaimPage& page, Terminal& out) {
  std::vector<Row> rows;
  for (const api::Claim& claim : page.claims()) {
    rows.push_back({{claim.target(), Style::kBold},
                    HolderCell(claim),
                    TimeAgo(claim.acquired_at()),
                    claim.has_released_at() ? claim.release_reason() : "held",
                    claim.reason()});
  }
  rows.empty() ? out.Line("No claims.")
               : out.Table({"CLAIM", "HOLDER", "ACQUIRED", "STATE", "REASON"}, rows);
  ShowNextPage(page.next_cursor(), out);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke claims work acquire", "Claim an item, so that nobody else starts it",
                        &AcquireWork, &RenderAcquired),
    CliCommand::Calling<api::ReleaseWorkRequest, api::ClaimPage>(
        "yoke claims work release", "Give an item back", "claims.work.release", &RenderReleased),
    CliCommand::Calling<api::ListClaimsRequest, api::ClaimPage>("yoke claims work list",
                                                                "Show who holds which item",
                                                                "claims.work.list", &RenderClaims),
    CliCommand::Calling<api::AcquireSeatRequest, api::Claim>("yoke claims steering acquire",
                                                             "Take the project's steering seat",
                                                             "claims.steering.acquire",
                                                             &RenderAcquired),
    CliCommand::Calling<api::ReleaseSeatRequest, api::ClaimPage>("yoke claims steering release",
                                                                 "Leave the seat",
                                                                 "claims.steering.release",
                                                                 &RenderReleased),
    CliCommand::Calling<api::ListClaimsRequest, api::ClaimPage>(
        "yoke claims steering list", "Show who steers", "claims.steering.list", &RenderClaims),
});

}  // namespace
}  // namespace yoke
