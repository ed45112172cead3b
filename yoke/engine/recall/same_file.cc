#include "yoke/engine/recall/same_file.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "yoke/engine/inbox/inbox.h"
#include "yoke/engine/recall/generated_files.h"
#include "yoke/engine/recall/session_reader.h"
#include "yoke/engine/recall/session_text.h"

namespace yoke {
namespace {

constexpr absl::Duration kWindow = absl::Hours(2);
constexpr size_t kFilesNamed = 3;
constexpr size_t kMaxRivals = 5;  // For one write; a file that everybody edits must not flood.

struct Write {
  const capture::Session* session;  // Never a subagent.
  std::string path;
  std::string_view in_checkout() const { return PathInCheckout(*session, path); }
  absl::Time time;
};

bool Collide(const Write& a, const Write& b, absl::Time now) {
  if (a.session->conversation_id() == b.session->conversation_id()) return false;
  if (absl::AbsDuration(a.time - b.time) > kWindow || std::max(a.time, b.time) < now - kWindow) {
    return false;
  }
  if (a.session->machine_id() == b.session->machine_id()) return a.path == b.path;
  return !a.session->project().empty() && a.session->project() == b.session->project() &&
         a.in_checkout() == b.in_checkout() && !a.in_checkout().starts_with('/');
}

// Each session's last write to each file, by the file's name, the latest first.
absl::StatusOr<std::map<std::string, std::vector<Write>>> ReadRecentWrites(Call& call,
                                                                           SessionReader& reader) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SqlRow> rows,
      call.archive().Query("SELECT session_key, path, MAX(time_ms) FROM capture_writes "
                           "WHERE time_ms >= ?2 AND session_key IN (SELECT session_key FROM "
                           "capture_sessions WHERE account_id = ?1 AND active_ms >= ?2) "
                           "GROUP BY session_key, path ORDER BY 3 DESC",
                           {call.caller().account_id, call.now() - 2 * kWindow}));
  std::map<std::string, std::vector<Write>> writes;
  for (const SqlRow& row : rows) {
    ABSL_ASSIGN_OR_RETURN(const CapturedSession* writer, reader.Get(row.Int(0)));
    ABSL_ASSIGN_OR_RETURN(const CapturedSession* root, reader.Root(writer));
    writes[std::string(Basename(row.Text(1)))].push_back(
        {&root->session, row.Text(1), row.Time(2)});
  }
  return writes;
}

// The same whichever of the two wrote last, so that only a further file makes it news again.
InboxPost Warning(const api::RecalledSession& a, const api::RecalledSession& b,
                  const std::set<std::string_view>& files) {
  const auto name = [&](const api::RecalledSession& session) {
    return absl::StrCat(session.agent(), " ", ShortSessionId(session.id()),
                        a.machine_id() == b.machine_id() ? "" : " on " + session.machine());
  };
  const size_t named = std::min(files.size(), kFilesNamed);
  const bool both_live = a.state() != "ended" && b.state() != "ended";
  return {.key = absl::StrCat(kSameFileKind, ":", a.id(), ":", b.id()),
          .kind = std::string(kSameFileKind),
          .level = both_live ? InboxPost::Level::kNeedsYou : InboxPost::Level::kNote,
          .text = absl::StrCat(
              "Two sessions wrote ",
              absl::StrJoin(files.begin(), std::next(files.begin(), named), ", "),
              files.size() > named ? absl::StrCat(" and ", files.size() - named, " more") : "",
              a.repository().empty() ? "" : " in " + a.repository(), ": ", name(a), " and ",
              name(b), "."),
          .session_ids = {a.conversation_id(), b.conversation_id()},
          .lifetime = absl::Hours(24)};
}

}  // namespace

bool WroteLately(const SessionChange& change, absl::Time now) {
  return std::ranges::any_of(change.turns, [&](const capture::Turn& turn) {
    return std::ranges::any_of(turn.files(), [&](const capture::WrittenFile& file) {
      return absl::FromUnixMillis(file.time_ms()) >= now - 2 * kWindow;
    });
  });
}

absl::Status WarnOfSharedFiles(Call& call, std::span<const int64_t> writers) {
  SessionReader reader(call);
  std::set<const capture::Session*> changed;
  for (const int64_t key : writers) {
    ABSL_ASSIGN_OR_RETURN(const CapturedSession* writer, reader.Get(key));
    ABSL_ASSIGN_OR_RETURN(const CapturedSession* root, reader.Root(writer));
    changed.insert(&root->session);
  }
  ABSL_ASSIGN_OR_RETURN(const auto by_name, ReadRecentWrites(call, reader));

  using Pair = std::pair<const capture::Session*, const capture::Session*>;
  std::map<Pair, std::set<std::string_view>> shared;
  for (const auto& [name, writes] : by_name) {
    for (const Write& mine : writes) {
      if (!changed.contains(mine.session)) continue;
      size_t rivals = 0;
      for (const Write& other : writes) {
        if (!Collide(mine, other, call.now())) continue;
        if (++rivals > kMaxRivals || IsLockOrGeneratedFile(mine.in_checkout())) break;
        const bool first = mine.session->id() < other.session->id();
        const Write &a = first ? mine : other, &b = first ? other : mine;
        shared[{a.session, b.session}].insert(a.in_checkout());
      }
    }
  }
  for (const auto& [pair, files] : shared) {
    ABSL_ASSIGN_OR_RETURN(const api::RecalledSession a, reader.Describe(*pair.first));
    ABSL_ASSIGN_OR_RETURN(const api::RecalledSession b, reader.Describe(*pair.second));
    call.AtEnd([post = Warning(a, b, files)](Call& end) { return PostToInbox(end, post); });
  }
  return absl::OkStatus();
}

}  // namespace yoke
