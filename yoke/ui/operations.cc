#include "yoke/ui/operations.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/version.h"
#include "relay/capture/stored_session.h"
#include "relay/fleet/adapter.h"
#include "routing/meter.h"
#include "yoke/api/capture/capture.pb.h"
#include "yoke/api/json.h"
#include "yoke/api/machines/machines.pb.h"
#include "yoke/client/capture/uplink.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

constexpr std::string_view kFunctions[] = {"capture.usage",
                                           "events.query",
                                           "frontier.list",
                                           "handoffs.cancel",
                                           "handoffs.conversation",
                                           "handoffs.get",
                                           "handoffs.list",
                                           "inbox.ack",
                                           "inbox.list",
                                           "items.create",
                                           "items.get",
                                           "items.search",
                                           "items.update",
                                           "launches.cancel",
                                           "launches.create",
                                           "launches.get",
                                           "launches.list",
                                           "launches.preview",
                                           "launches.retry",
                                           "machines.meter_history",
                                           "messages.send",
                                           "projects.list",
                                           "recall.ps",
                                           "recall.search",
                                           "snapshots.diff",
                                           "snapshots.file_history",
                                           "steering.report.get",
                                           "ui.await_change",
                                           "ui.latest_sessions"};

constexpr int kMachinesInPage = 24;
constexpr int kEntriesInPage = 80;
constexpr uint64_t kTranscriptStride = 256 << 10;
constexpr size_t kMaxEntryBytes = 32 << 10;

absl::StatusOr<api::FleetPage> ReadFleetPage(Client& client, const api::FleetPageRequest& request) {
  api::ListMachinesRequest query;
  query.set_machine(request.machine());
  query.set_models(!request.machine().empty());
  ABSL_ASSIGN_OR_RETURN(auto list, client.Call<api::MachineList>("machines.list", query));
  api::FleetPage page;
  std::vector<api::FleetPage::Entry> entries;
  for (fleet::Machine& machine : *list.mutable_machines()) {
    if (!absl::StrContainsIgnoreCase(machine.heartbeat().name(),
                                     absl::StripAsciiWhitespace(request.name_contains()))) {
      continue;
    }
    api::FleetPage::Entry& entry = entries.emplace_back();
    entry.set_live(FromMessage(machine).live_until() >= FromTimestamp(list.listed_at()));
    entry.set_here(machine.heartbeat().machine_id() == list.this_machine_id());
    *entry.mutable_machine() = std::move(machine);
    page.set_live(page.live() + (entry.live() ? 1 : 0));
  }
  std::ranges::stable_sort(
      entries, {}, [](const auto& entry) { return std::pair(!entry.here(), !entry.live()); });
  page.set_total(static_cast<int32_t>(entries.size()));
  const int begin = std::clamp(request.offset(), 0, page.total());
  const int end = std::min(begin + kMachinesInPage, page.total());
  page.set_next_offset(end < page.total() ? end : 0);
  for (int i = begin; i < end; ++i) {
    for (auto& surface : *entries[i].mutable_machine()->mutable_heartbeat()->mutable_surfaces()) {
      const fleet::Meter merged =
          ToMessage(routing::AddToMeter(routing::AddToMeter({}, FromMessage(surface.meter())),
                                        FromMessage(surface.worker_meter())));
      *surface.mutable_meter()->mutable_windows() = merged.windows();
      *surface.mutable_meter()->mutable_refusals() = merged.refusals();
      surface.clear_worker_meter();
    }
    *page.add_entries() = std::move(entries[i]);
  }
  return page;
}

void Shorten(std::string& text) {
  if (text.size() <= kMaxEntryBytes) return;
  text = absl::StrCat(Utf8Prefix(text, kMaxEntryBytes),
                      "\n[Cut here. `yield session read --full` prints all of it.]");
}

// Reads only the bytes that the page needs, so a session's size does not matter.
absl::StatusOr<api::TranscriptPage> ReadTranscriptPage(Client& client,
                                                       const api::TranscriptPageRequest& request) {
  api::GetCapturedSessionRequest lookup;
  lookup.set_id(request.id());
  ABSL_ASSIGN_OR_RETURN(const auto outline,
                        client.Call<api::CapturedOutline>("capture.session.get", lookup));
  const std::vector<capture::Turn> turns(outline.turns().begin(), outline.turns().end());
  api::TranscriptPage page;
  *page.mutable_session() = outline.session();
  uint64_t offset = std::max<int64_t>(request.offset(), 0);
  if (request.turn() > 1) {
    const int turn = std::min(request.turn(), outline.session().turn_count());
    offset = std::max(offset, RangeOfTurn(turns, turn).begin);
  }
  const uint64_t size = outline.session().bytes();
  ClientUplink store(client);
  for (; offset < size && page.entries_size() < kEntriesInPage; offset += kTranscriptStride) {
    const auto add = [&](capture::Entry& entry) {
      // A page ends between two lines.
      if (page.entries_size() >= kEntriesInPage &&
          entry.offset() != page.entries().rbegin()->offset()) {
        page.set_next_offset(entry.offset());
        return absl::CancelledError();
      }
      Shorten(*entry.mutable_text());
      Shorten(*entry.mutable_input());
      *page.add_entries() = std::move(entry);
      return absl::OkStatus();
    };
    const absl::Status read = ReadStoredEntries(store, outline.session(), turns,
                                                {offset, offset + kTranscriptStride}, add);
    if (page.next_offset() > 0) return page;
    ABSL_RETURN_IF_ERROR(read);
  }
  if (offset < size) page.set_next_offset(static_cast<int64_t>(offset));
  return page;
}

absl::StatusOr<Operation> FindOperation(Visitor& visitor, std::string_view name) {
  if (std::optional<Operation> special = visitor.Special(name)) return *std::move(special);
  if (name == "ui.facts") {
    return Operation::Of<api::Empty, api::WorkbenchFacts>([&](const api::Empty&) {
      api::WorkbenchFacts facts = visitor.Facts();
      facts.set_version(kVersion);
      return facts;
    });
  }
  if (name == "ui.fleet") {
    return Operation::Of<api::FleetPageRequest, api::FleetPage>(
        [&](const api::FleetPageRequest& request) { return ReadFleetPage(visitor, request); });
  }
  if (name == "ui.transcript") {
    return Operation::Of<api::TranscriptPageRequest, api::TranscriptPage>(
        [&](const api::TranscriptPageRequest& request) {
          return ReadTranscriptPage(visitor, request);
        });
  }
  if (std::ranges::count(kFunctions, name) == 0) {
    return Refusal("not_in_workbench", "This workbench cannot do that.", "Use the command line.",
                   absl::StatusCode::kPermissionDenied);
  }
  ABSL_ASSIGN_OR_RETURN(const Function* function, FindFunction(name));
  return Operation{function->request, function->response,
                   [&visitor, function](const Operation::Message& in, Operation::Message& out) {
                     return visitor.Send(function->id, in, out, {});
                   }};
}

}  // namespace

absl::StatusOr<std::string> RunOperation(Visitor& visitor, std::string_view name,
                                         std::string_view json) {
  ABSL_ASSIGN_OR_RETURN(const Operation operation, FindOperation(visitor, name));
  const std::unique_ptr<Operation::Message> request(operation.request->New());
  const std::unique_ptr<Operation::Message> response(operation.response->New());
  ABSL_RETURN_IF_ERROR(JsonToMessage(json, *request));
  ABSL_RETURN_IF_ERROR(operation.run(*request, *response));
  return SuccessJson(*response);
}

}  // namespace yoke
