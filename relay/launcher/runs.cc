#include "relay/launcher/runs.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/id.h"
#include "base/refusal.h"
#include "relay/launcher/ids.h"

namespace yoke {
namespace {

template <typename Message>
absl::StatusOr<Message> ReadMessage(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  Message message;
  if (!message.ParseFromString(bytes)) {
    return Refusal("run_file_damaged", absl::StrCat(path, " is damaged."),
                   "Delete it, then settle the launch with `yoke launch reconcile`.",
                   absl::StatusCode::kDataLoss);
  }
  return message;
}

}  // namespace

ProcessIdentity IdentityOf(const launcher::Process& process) {
  return {process.pid(), static_cast<uint64_t>(process.start_ticks())};
}

std::string Runs::ActiveDirectory() const { return JoinPath(home_, "launcher/active"); }

std::string Runs::WorktreesDirectory() const { return JoinPath(home_, "worktrees"); }

std::string Runs::Directory(std::string_view id) const {
  return JoinPath(JoinPath(home_, "launcher/runs"), id);
}

std::string Runs::File(std::string_view id, std::string_view name) const {
  return JoinPath(Directory(id), name);
}

absl::StatusOr<std::string> Runs::Identity() const {
  ABSL_ASSIGN_OR_RETURN(const Fd lock, LockAdmission());
  const std::string path = JoinPath(home_, "launcher/id");
  if (!Exists(path)) ABSL_RETURN_IF_ERROR(WriteFileAtomically(path, NewUuid()));
  return ReadFile(path);
}

absl::StatusOr<Fd> Runs::LockAdmission() const {
  ABSL_RETURN_IF_ERROR(MakeDirectories(ActiveDirectory()));
  return LockFile(JoinPath(home_, "launcher/lock"), /*wait=*/true);
}

bool Runs::Has(std::string_view id) const {
  return Exists(JoinPath(ActiveDirectory(), id)) || Exists(File(id, "progress"));
}

absl::Status Runs::Add(const launcher::Order& order, const launcher::Progress& progress) const {
  const std::string_view id = order.job().id();
  ABSL_RETURN_IF_ERROR(MakeDirectories(Directory(id)));
  ABSL_RETURN_IF_ERROR(WriteFileAtomically(File(id, "order"), order.SerializeAsString()));
  return WriteProgress(id, progress);
}

absl::StatusOr<launcher::Order> Runs::ReadOrder(std::string_view id) const {
  return ReadMessage<launcher::Order>(File(id, "order"));
}

absl::StatusOr<std::vector<std::string>> Runs::Active() const {
  if (!Exists(ActiveDirectory())) return std::vector<std::string>();
  ABSL_ASSIGN_OR_RETURN(std::vector<std::string> names, ListDirectory(ActiveDirectory()));
  std::erase_if(names, [](const std::string& name) { return !IsPlainId(name); });
  return names;
}

absl::StatusOr<launcher::Progress> Runs::ReadProgress(std::string_view id) const {
  auto active = ReadMessage<launcher::Progress>(JoinPath(ActiveDirectory(), id));
  if (!absl::IsNotFound(active.status())) return active;
  return ReadMessage<launcher::Progress>(File(id, "progress"));
}

absl::Status Runs::WriteProgress(std::string_view id, const launcher::Progress& progress) const {
  return WriteFileAtomically(JoinPath(ActiveDirectory(), id), progress.SerializeAsString());
}

absl::StatusOr<std::vector<std::pair<std::string, launcher::Progress>>> Runs::Unfinished() const {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> ids, Active());
  std::vector<std::pair<std::string, launcher::Progress>> runs;
  for (const std::string& id : ids) {
    ABSL_ASSIGN_OR_RETURN(launcher::Progress progress, ReadProgress(id));
    if (!progress.finished()) runs.emplace_back(id, std::move(progress));
  }
  return runs;
}

absl::Status Runs::Retire(std::string_view id) const {
  const std::string active = JoinPath(ActiveDirectory(), id);
  ABSL_RETURN_IF_ERROR(MakeDirectories(Directory(id)));
  if (std::rename(active.c_str(), File(id, "progress").c_str()) != 0) {
    return SystemError(errno, "move", active);
  }
  return absl::OkStatus();
}

absl::Status Runs::WriteProcess(std::string_view id, const ProcessIdentity& process) const {
  launcher::Process message;
  message.set_pid(process.pid);
  message.set_start_ticks(static_cast<int64_t>(process.start_ticks));
  return WriteFileAtomically(File(id, "process"), message.SerializeAsString());
}

absl::StatusOr<launcher::Process> Runs::ReadProcess(std::string_view id) const {
  return ReadMessage<launcher::Process>(File(id, "process"));
}

absl::Status Runs::RequestStop(std::string_view id, std::string_view reason) const {
  return WriteFileAtomically(File(id, "stop"), reason);
}

std::optional<std::string> Runs::StopReason(std::string_view id) const {
  absl::StatusOr<std::string> reason = ReadFile(File(id, "stop"));
  return reason.ok() ? std::optional(*std::move(reason)) : std::nullopt;
}

absl::StatusOr<launcher::LogChunk> Runs::ReadLog(const launcher::ReadLog& query) const {
  if (!IsPlainId(query.run_id()) || !Has(query.run_id())) {
    return Refusal("log_not_found", "The machine that ran this has no log of it.",
                   "Logs are kept for 30 days. `yoke launch get` still shows how it ended.",
                   absl::StatusCode::kNotFound);
  }
  launcher::LogChunk chunk;
  const std::string path = File(query.run_id(), query.raw() ? "stdout" : "log");
  if (!Exists(path)) return chunk;
  ABSL_ASSIGN_OR_RETURN(const Fd file, OpenFile(path, O_RDONLY));
  ABSL_ASSIGN_OR_RETURN(
      *chunk.mutable_data(),
      ReadAt(file.get(), path, std::max<int64_t>(query.offset(), 0), kLogChunkBytes));
  ABSL_ASSIGN_OR_RETURN(const FileInfo info, Stat(path));
  chunk.set_size(static_cast<int64_t>(info.size));
  return chunk;
}

absl::Status Runs::ForgetBefore(absl::Time time) const {
  if (!Exists(Directory(""))) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> ids, ListDirectory(Directory("")));
  for (const std::string& id : ids) {
    const absl::StatusOr<FileInfo> retired = Stat(File(id, "progress"));
    if (retired.ok() && retired->modified < time) ABSL_RETURN_IF_ERROR(RemoveTree(Directory(id)));
  }
  return absl::OkStatus();
}

}  // namespace yoke
