#include "yoke/cli/items/views.h"

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "yoke/cli/sessions/display.h"

namespace yoke {
namespace {

std::array<std::pair<std::string_view, const api::Lane*>, 7> Lanes(const api::Frontier& frontier) {
  return {{{"Runnable", &frontier.runnable()},
           {"Claimed", &frontier.claimed()},
           {"In review", &frontier.reviewing()},
           {"To merge", &frontier.unmerged()},
           {"Waiting", &frontier.waiting()},
           {"Blocked", &frontier.blocked()},
           {"Frozen", &frontier.frozen()}}};
}

// What there is to know beyond its status.
std::string Remarks(const api::Item& item) {
  std::vector<std::string> remarks;
  if (item.has_claim()) remarks.push_back("held by " + HolderCell(item.claim()).text);
  if (item.frozen()) remarks.emplace_back("frozen");
  if (item.blocked()) remarks.push_back("blocked: " + item.blocked_reason());
  const bool done = item.status() == "done";
  if (done && !item.branch().empty() && !item.merged()) remarks.push_back("merge " + item.branch());
  if (done || item.status() == "cancelled") return absl::StrJoin(remarks, "; ");
  for (const api::Dependency& dependency : item.dependencies()) {
    if (!dependency.met()) remarks.push_back(dependency.missing());
  }
  if (item.dependencies().empty() && item.unmet_dependencies() > 0) {
    remarks.push_back(absl::StrCat("waits for ", item.unmet_dependencies()));
  }
  if (item.unblocks() > 0) remarks.push_back(absl::StrCat("unblocks ", item.unblocks()));
  return absl::StrJoin(remarks, "; ");
}

std::string MarkdownText(std::string_view text) {
  std::string escaped;
  for (const char c : OneLine(text)) {
    if (std::string_view("\\`*_[]<>|&~$").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

void RenderItem(const api::Item& item, Terminal& out) {
  out.Line(absl::StrCat(item.ref(), "  ", item.title()), Style::kBold);
  std::vector<Row> rows;
  const auto add = [&](const char* name, Cell value) {
    if (!value.text.empty()) rows.push_back({{name, Style::kDim}, std::move(value)});
  };
  add("status", absl::StrCat(item.status(), item.frozen() ? ", frozen" : ""));
  add("priority", item.priority());
  add("blocked", {item.blocked_reason(), Style::kWarning});
  add("held by", HolderCell(item.claim()));
  if (!item.branch().empty()) {
    add("branch", item.branch() + (item.merged() ? " (merged)" : " (not merged)"));
  }
  for (const api::Dependency& dependency : item.dependencies()) {
    add("needs", dependency.met() ? Cell(dependency.ref() + " (met)", Style::kGood)
                                  : Cell(dependency.missing(), Style::kWarning));
  }
  add("needed by", Ellipsize(absl::StrJoin(item.dependants(), ", "), 400));
  add("updated", TimeAgo(item.updated_at()));
  out.Table({}, rows);
  if (!item.body().empty()) out.Line().Line(absl::StripTrailingAsciiWhitespace(item.body()));
  if (!item.progress().empty()) out.Line().Line("Progress", Style::kBold);
  for (const api::ProgressEntry& entry : item.progress()) {
    out.Write(absl::StrCat(TimeAgo(entry.at()), ", ", entry.author(), ": "), Style::kDim)
        .Line(entry.text());
  }
}

void RenderItemRows(const google::protobuf::RepeatedPtrField<api::Item>& items, Terminal& out) {
  std::vector<Row> rows;
  for (const api::Item& item : items) {
    rows.push_back({{item.ref(), Style::kBold},
                    item.status(),
                    {item.priority(), item.priority() == "high" ? Style::kWarning : Style::kPlain},
                    Ellipsize(item.title(), 60),
                    {Remarks(item), item.claim().holder_dead() ? Style::kBad : Style::kDim}});
  }
  out.Table({}, rows, "  ");
}

void RenderFrontier(const api::Frontier& frontier, Terminal& out) {
  for (const auto& [name, lane] : Lanes(frontier)) {
    if (lane->total() == 0 && lane != &frontier.runnable()) continue;
    const std::string shown =
        lane->items_size() < lane->total() ? absl::StrCat(lane->items_size(), " of ") : "";
    out.Line(absl::StrCat(name, " (", shown, lane->total(), ")"), Style::kBold);
    RenderItemRows(lane->items(), out);
  }
  out.Line(absl::StrCat(frontier.done(), " done, ", frontier.cancelled(), " cancelled"),
           Style::kDim);
}

std::string BoardMarkdown(const api::Frontier& frontier) {
  std::string text = absl::StrCat("# ", frontier.project(),
                                  " board\n\nMade by `yoke board rebuild`, which overwrites any "
                                  "edit. Change items with `yoke items update`.\n\n");
  for (const auto& [name, lane] : Lanes(frontier)) {
    absl::StrAppend(&text, name, " ", lane->total(), " · ");
  }
  absl::StrAppend(&text, "Done ", frontier.done(), " · Cancelled ", frontier.cancelled(), "\n");
  const auto section = [&](std::string_view name, const api::Lane& lane) {
    if (lane.items().empty()) return;
    absl::StrAppend(&text, "\n## ", name,
                    "\n\n| Item | Status | Priority | Title | Notes |\n|---|---|---|---|---|\n");
    for (const api::Item& item : lane.items()) {
      absl::StrAppend(&text, "| ", item.ref(), " | ", item.status(), " | ", item.priority(), " | ",
                      MarkdownText(item.title()), " | ", MarkdownText(Remarks(item)), " |\n");
    }
    if (lane.total() > lane.items_size()) {
      absl::StrAppend(&text, "\nAnd ", lane.total() - lane.items_size(), " more.\n");
    }
  };
  for (const auto& [name, lane] : Lanes(frontier)) section(name, *lane);
  section("Done", frontier.finished());
  return text;
}

}  // namespace yoke
