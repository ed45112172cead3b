#include "relay/hooks/outbox.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/id.h"

namespace yoke {
namespace {

constexpr std::string_view kOpen = "outbox";
constexpr std::string_view kSealed = "outbox-";

bool IsExpendable(const hooks::Report& report) {
  return !report.tool().empty() && report.kind() != hooks::Report::PERMISSION_ASKED &&
         report.delivered_messages().empty();
}

}  // namespace

absl::Status Outbox::Append(const hooks::Report& report) const {
  // The wrapper states the report's length, so that a part of a line never parses.
  hooks::Reports one;
  *one.add_reports() = report;
  const std::string line = absl::StrCat("\n", absl::Base64Escape(one.SerializeAsString()));
  const std::string path = JoinPath(folder_, kOpen);
  while (true) {
    absl::StatusOr<Fd> file = OpenFile(path, O_WRONLY | O_APPEND | O_CREAT);
    if (absl::IsNotFound(file.status()) && !IsDirectory(folder_)) {
      ABSL_RETURN_IF_ERROR(MakeDirectories(folder_));
      continue;
    }
    ABSL_RETURN_IF_ERROR(file.status());
    struct stat opened{};
    if (flock(file->get(), LOCK_SH) != 0 || fstat(file->get(), &opened) != 0) {
      if (errno == EINTR) continue;
      return SystemError(errno, "lock", path);
    }
    // Drain() renames the file and then locks it, so one that still has its name is safe to add to.
    const absl::StatusOr<FileInfo> named = Stat(path);
    if (!named.ok() || named->inode != opened.st_ino) continue;
    if (named->size > kMaxBytes && IsExpendable(report)) return absl::OkStatus();
    return WriteAll(file->get(), path, line);
  }
}

absl::Status Outbox::DrainSealed(Sender send) const {
  for (const std::string& name : ListDirectory(folder_).value_or(std::vector<std::string>())) {
    if (!name.starts_with(kSealed)) continue;
    const std::string path = JoinPath(folder_, name);
    ABSL_ASSIGN_OR_RETURN(Fd file, LockFile(path, /*wait=*/true));
    ABSL_ASSIGN_OR_RETURN(const std::string text, ReadAll(file.get(), path, 16 * kMaxBytes));
    file.Close();
    std::vector<hooks::Report> reports = ReadOutbox(text);
    for (size_t first = 0; first < reports.size(); first += kMaxBatch) {
      hooks::Reports batch;
      for (size_t i = first; i < std::min(reports.size(), first + kMaxBatch); ++i) {
        *batch.add_reports() = std::move(reports[i]);
      }
      ABSL_RETURN_IF_ERROR(send(absl::StrCat(name, "-", first), batch));
    }
    ABSL_RETURN_IF_ERROR(RemoveTree(path));
  }
  return absl::OkStatus();
}

absl::Status Outbox::Drain(Sender send) const {
  // At most one file is sealed at a time, which keeps the order.
  ABSL_RETURN_IF_ERROR(DrainSealed(send));
  const std::string path = JoinPath(folder_, kOpen);
  const std::string sealed = JoinPath(folder_, absl::StrCat(kSealed, RandomHex(12)));
  if (std::rename(path.c_str(), sealed.c_str()) == 0) return DrainSealed(send);
  return errno == ENOENT ? absl::OkStatus() : SystemError(errno, "rename", path);
}

uint64_t Outbox::Backlog() const {
  uint64_t bytes = 0;
  for (const std::string& name : ListDirectory(folder_).value_or(std::vector<std::string>())) {
    if (name.starts_with(kOpen)) bytes += Stat(JoinPath(folder_, name)).value_or(FileInfo()).size;
  }
  return bytes;
}

std::vector<hooks::Report> ReadOutbox(std::string_view text) {
  std::vector<hooks::Report> reports;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    std::string bytes;
    hooks::Reports one;
    if (absl::Base64Unescape(line, &bytes) && one.ParseFromString(bytes) &&
        one.reports_size() == 1) {
      reports.push_back(std::move(*one.mutable_reports(0)));
    }
  }
  return reports;
}

}  // namespace yoke
