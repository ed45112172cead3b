#include "yoke/api/accounts/accounts.pb.h"
#include "yoke/backup/backup.h"
#include "yoke/cli/command.h"
#include "yoke/daemon/control.h"

namespace yoke {
namespace {

absl::StatusOr<api::UniverseFile> Describe(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const FileInfo info, Stat(path));
  api::UniverseFile file;
  file.set_file(path);
  file.set_bytes(static_cast<int64_t>(info.size));
  return file;
}

absl::StatusOr<api::UniverseFile> Export(Context& context, const api::ExportRequest& request) {
  ABSL_RETURN_IF_ERROR(CheckExportPath(request.file()));
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  ABSL_RETURN_IF_ERROR(client->Export(request.file()));
  return Describe(request.file());
}

absl::StatusOr<api::UniverseFile> Import(Context& context, const api::ImportRequest& request) {
  ABSL_RETURN_IF_ERROR(SetUpMachine().status());
  ABSL_ASSIGN_OR_RETURN(Client* const client, context.client());
  // The relay remembers its account, and how far it has sent each file.
  const bool was_running = GetRelayStatus().running();
  ABSL_RETURN_IF_ERROR(StopRelay());
  absl::Status imported = client->Import(request.file(), request.replace());
  if (was_running) imported.Update(StartRelay().status());
  ABSL_RETURN_IF_ERROR(imported);
  return Describe(request.file());
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke universe export", "Write everything to one file, as a backup",
                        &Export,
                        [](const api::UniverseFile& file, Terminal& out) {
                          out.Line("Exported " + FormatBytes(file.bytes()) + " to " + file.file());
                        }),
    CliCommand::Running("yoke universe import", "Restore everything from an export", &Import,
                        [](const api::UniverseFile& file, Terminal& out) {
                          out.Line("Imported " + file.file());
                        }),
});

}  // namespace
}  // namespace yoke
