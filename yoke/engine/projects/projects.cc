#include "yoke/engine/projects/projects.h"

#include <algorithm>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "yoke/api/flag.pb.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

constexpr size_t kMaxPrefix = 10;

constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    name TEXT NOT NULL,
    prefix TEXT NOT NULL UNIQUE,
    remote TEXT NOT NULL,
    root_commit TEXT NOT NULL,
    created_at INTEGER NOT NULL);
  CREATE UNIQUE INDEX projects_by_remote ON projects (remote) WHERE remote <> '';
  CREATE TABLE project_members (
    account_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    PRIMARY KEY (account_id, project_id)))"}};

constexpr std::string_view kMine =
    "id IN (SELECT project_id FROM project_members WHERE account_id = ?)";

absl::StatusOr<std::vector<api::Project>> Select(Call& call, std::string_view where, SqlArgs args) {
  std::vector<api::Project> projects;
  ABSL_RETURN_IF_ERROR(call.db().ForEach(
      absl::StrCat("SELECT id, name, prefix, remote, root_commit, created_at FROM projects WHERE ",
                   where, " ORDER BY prefix"),
      args, [&](const SqlRow& row) {
        api::Project& project = projects.emplace_back();
        project.set_id(row.Text(0));
        project.set_name(row.Text(1));
        project.set_prefix(row.Text(2));
        project.set_remote(row.Text(3));
        project.set_root_commit(row.Text(4));
        *project.mutable_created_at() = ToTimestamp(row.Time(5));
        return absl::OkStatus();
      }));
  return projects;
}

// A root commit decides only where one side has no remote: forks and copies of a template share it.
absl::StatusOr<std::vector<api::Project>> Match(Call& call,
                                                const api::RegisterProjectRequest& clone) {
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Project> found,
                        Select(call, "remote <> '' AND remote = ?", {clone.remote()}));
  if (!found.empty()) return found;
  ABSL_ASSIGN_OR_RETURN(found, Select(call, absl::StrCat("id = ? AND ", kMine),
                                      {clone.known_id(), call.caller().account_id}));
  if (!found.empty() || clone.root_commit().empty()) return found;
  return Select(call, "root_commit = ? AND (remote = '' OR ? = '')",
                {clone.root_commit(), clone.remote()});
}

absl::StatusOr<std::string> NewPrefix(Call& call, const api::RegisterProjectRequest& request) {
  std::string stem = absl::AsciiStrToUpper(absl::StripAsciiWhitespace(request.prefix()));
  const bool chosen = !stem.empty();
  if (!chosen) {
    stem = absl::AsciiStrToUpper(request.name());
    std::erase_if(stem, [](char c) { return !absl::ascii_isalpha(c); });
    stem = stem.empty() ? "WORK" : stem.substr(0, 4);
  }
  if (stem.size() > kMaxPrefix || !absl::ascii_isalpha(stem[0]) ||
      !std::ranges::all_of(stem, absl::ascii_isalnum)) {
    return Refusal("prefix_invalid", absl::StrCat("\"", request.prefix(), "\" cannot be a prefix."),
                   "Use up to ten letters and digits, starting with a letter: --prefix SHOP",
                   absl::StatusCode::kInvalidArgument);
  }
  for (int n = 1;; ++n) {
    std::string prefix = n == 1 ? stem : absl::StrCat(stem, n);
    ABSL_ASSIGN_OR_RETURN(const auto holders, Select(call, "prefix = ?", {prefix}));
    if (holders.empty()) return prefix;
    if (chosen) {
      return Refusal("prefix_taken", absl::StrCat("Another project has the prefix ", prefix, "."),
                     "Choose another with --prefix.", absl::StatusCode::kAlreadyExists);
    }
  }
}

absl::StatusOr<api::Project> RegisterProject(Call& call,
                                             const api::RegisterProjectRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Project> matches, Match(call, request));
  const std::string id = matches.empty() ? NewUuid() : matches[0].id();
  const std::string_view asked = absl::StripAsciiWhitespace(request.prefix());
  if (matches.empty()) {
    ABSL_ASSIGN_OR_RETURN(const std::string prefix, NewPrefix(call, request));
    ABSL_RETURN_IF_ERROR(
        call.db().Exec("INSERT INTO projects VALUES (?, ?, ?, ?, ?, ?, ?)",
                       {id, call.caller().account_id, Ellipsize(OneLine(request.name()), 100),
                        prefix, request.remote(), request.root_commit(), call.now()}));
  } else if (!asked.empty() && !absl::EqualsIgnoreCase(asked, matches[0].prefix())) {
    return Refusal(
        "prefix_conflict",
        absl::StrCat("This repository is already the project ", matches[0].prefix(), "."),
        "Leave out --prefix.", absl::StatusCode::kAlreadyExists);
  } else {
    // A project learns the remote or the first commit that it did not have yet.
    ABSL_RETURN_IF_ERROR(
        call.db().Exec("UPDATE projects SET remote = COALESCE(NULLIF(remote, ''), ?), "
                       "root_commit = COALESCE(NULLIF(root_commit, ''), ?) WHERE id = ?",
                       {request.remote(), request.root_commit(), id}));
  }
  ABSL_RETURN_IF_ERROR(
      call.db().Exec("INSERT INTO project_members VALUES (?, ?) ON CONFLICT DO NOTHING",
                     {call.caller().account_id, id}));
  return ResolveProject(call, id);
}

absl::StatusOr<api::Project> GetProject(Call& call, const api::GetProjectRequest& request) {
  return ResolveProject(call, request.project());
}

absl::StatusOr<api::ProjectList> ListProjects(Call& call, const api::Empty&) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<api::Project> projects, CallerProjects(call));
  api::ProjectList list;
  list.mutable_projects()->Assign(projects.begin(), projects.end());
  return list;
}

const Registered<Domain> kDomain({
    .name = "projects",
    .migrations = kMigrations,
    .functions =
        {
            {"projects.register", {Access::kAccount, Effect::kWrites}, &RegisterProject},
            {"projects.get", {Access::kAccount, Effect::kReads}, &GetProject},
            {"projects.list", {Access::kAccount, Effect::kReads}, &ListProjects},
        },
});

}  // namespace

absl::StatusOr<std::vector<api::Project>> CallerProjects(Call& call) {
  return Select(call, kMine, {call.caller().account_id});
}

absl::StatusOr<api::Project> ResolveProject(Call& call, std::string_view reference) {
  reference = absl::StripAsciiWhitespace(reference);
  if (reference.empty()) {
    return Refusal("project_required", "This folder is not in a project.",
                   "Run yoke onboard in a git repository, or pass --project PREFIX.");
  }
  const std::string& account = call.caller().account_id;
  ABSL_ASSIGN_OR_RETURN(std::vector<api::Project> found,
                        Select(call, absl::StrCat("(id = ? OR prefix = ?) AND ", kMine),
                               {reference, absl::AsciiStrToUpper(reference), account}));
  if (found.empty()) {
    ABSL_ASSIGN_OR_RETURN(found, Select(call, absl::StrCat("LOWER(name) = ? AND ", kMine),
                                        {absl::AsciiStrToLower(reference), account}));
  }
  if (found.size() == 1) return std::move(found[0]);
  return Refusal(found.empty() ? "project_not_found" : "project_ambiguous",
                 absl::StrCat("You have ", found.empty() ? "no" : "more than one", " project \"",
                              reference, "\"."),
                 "Use a prefix from: yoke projects list. To join one, run yoke onboard in a clone.",
                 absl::StatusCode::kNotFound);
}

}  // namespace yoke
