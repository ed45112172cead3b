#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/refusal.h"
#include "yoke/api/items/items.pb.h"
#include "yoke/api/json.h"
#include "yoke/cli/command.h"
#include "yoke/cli/items/merges.h"
#include "yoke/cli/items/views.h"
#include "yoke/cli/sessions/display.h"

namespace yoke {
namespace {

// Records the merges that bear on the item, and reads it again if there may be any.
absl::StatusOr<api::Item> WithMerges(Context& context, absl::StatusOr<api::Item> item) {
  if (!item.ok()) return item;
  const bool unmerged = item->status() == "done" && !item->branch().empty() && !item->merged();
  if (!unmerged && std::ranges::none_of(item->dependencies(), [](const api::Dependency& other) {
        return other.status() == "done" && !other.met();
      })) {
    return item;
  }
  ABSL_RETURN_IF_ERROR(RecordMerges(context, item->ref()));
  api::GetItemRequest again;
  again.set_item(item->ref());
  return context.Call<api::Item>("items.get", again);
}

// Text as it is, and anything else as JSON.
absl::StatusOr<std::string> FieldText(const Json& item, std::string_view given) {
  const std::string name = absl::AsciiStrToLower(given);
  const google::protobuf::Descriptor& type = *api::Item::descriptor();
  if (type.FindFieldByName(name) == nullptr) {
    std::vector<std::string_view> names(type.field_count());
    for (int i = 0; i < type.field_count(); ++i) names[i] = type.field(i)->name();
    return UsageError(absl::StrCat("An item has no field \"", given, "\"."),
                      "Use one of: " + absl::StrJoin(names, ", "));
  }
  const Json& value = Member(item, name);
  std::string text = value.is_null()     ? ""
                     : value.is_string() ? value.get<std::string>()
                                         : DumpJson(value);
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

absl::StatusOr<api::Item> GetItem(Context& context, const api::GetItemRequest& request) {
  ABSL_ASSIGN_OR_RETURN(api::Item item,
                        WithMerges(context, context.Call<api::Item>("items.get", request)));
  if (request.fields().empty()) {
    if (!context.json()) RenderItem(item, context.out());
    return item;
  }
  const Json fields = Json::parse(MessageToJson(item), nullptr, /*allow_exceptions=*/false);
  std::string text;
  for (const std::string& name : request.fields()) {
    ABSL_ASSIGN_OR_RETURN(const std::string value, FieldText(fields, name));
    text += value;
  }
  if (!context.json()) context.out().Raw(text);
  return item;
}

absl::StatusOr<api::Item> UpdateItem(Context& context, const api::UpdateItemRequest& request) {
  return WithMerges(context, context.Call<api::Item>("items.update", request));
}

absl::StatusOr<api::Frontier> ListFrontier(Context& context, const api::FrontierRequest& request) {
  auto frontier = context.Call<api::Frontier>("frontier.list", request);
  if (!frontier.ok() || frontier->unmerged().total() == 0) return frontier;
  ABSL_RETURN_IF_ERROR(RecordProjectMerges(context, request.project(), /*needed_only=*/false));
  return context.Call<api::Frontier>("frontier.list", request);
}

void RenderCreated(const api::Item& item, Terminal& out) {
  out.Write("Created ").Write(item.ref(), Style::kBold).Line(": " + item.title());
}

void RenderUpdated(const api::Item& item, Terminal& out) {
  google::protobuf::RepeatedPtrField<api::Item> one;
  *one.Add() = item;
  RenderItemRows(one, out.Write("Updated"));
}

void RenderItems(const api::ItemPage& page, Terminal& out) {
  if (page.items().empty()) out.Line("No items match. To file one: yoke items create TITLE");
  RenderItemRows(page.items(), out);
  ShowNextPage(page.next_cursor(), out);
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Calling<api::CreateItemRequest, api::Item>("yoke items create", "File an item",
                                                           "items.create", &RenderCreated),
    CliCommand::Running(
        "yoke items get", "Show an item, or some of its fields", &GetItem,
        +[](const api::Item&, Terminal&) {}),
    CliCommand::Calling<api::ListItemsRequest, api::ItemPage>("yoke items list",
                                                              "List the open items, newest first",
                                                              "items.list", &RenderItems),
    CliCommand::Calling<api::SearchItemsRequest, api::ItemPage>("yoke items search",
                                                                "Find items by their words",
                                                                "items.search", &RenderItems),
    CliCommand::Running("yoke items update", "Change an item's status, text or dependencies",
                        &UpdateItem, &RenderUpdated),
    CliCommand::Calling<api::AppendProgressRequest, api::Item>("yoke items progress-log append",
                                                               "Add to an item's progress log",
                                                               "items.progress.append",
                                                               &RenderUpdated),
    CliCommand::Running("yoke frontier list", "Show what can start, and what holds up the rest",
                        &ListFrontier, &RenderFrontier),
});

}  // namespace
}  // namespace yoke
