// What only the holder of the server's folder can do.

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/environment.h"
#include "base/refusal.h"
#include "base/text.h"
#include "yoke/backup/backup.h"
#include "yoke/client/invitation.h"
#include "yoke/config/connections.h"
#include "yoke/engine/accounts/accounts.h"
#include "yoke/engine/accounts/devices.h"
#include "yoke/server/commands.h"
#include "yoke/server/settings.h"

namespace yoke {
namespace {

absl::StatusOr<std::unique_ptr<Universe>> Open(const ServerSettings& settings) {
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<SqlDriver> driver, settings.NewDriver());
  return std::make_unique<Universe>(std::move(driver));
}

absl::StatusOr<ServerSettings> Load(const ParsedFlags& flags) {
  return ServerSettings::Load(CanonicalPath(flags.Get("data")));
}

absl::Status PrintInvitation(const ServerSettings& settings, const std::string& person,
                             Terminal& out) {
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Universe> universe, Open(settings));
  api::Invitation invitation;
  ABSL_RETURN_IF_ERROR(universe->Transact({}, Effect::kWrites, [&](Call& call) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const std::string owner, OwnerAccount(call));
    ABSL_ASSIGN_OR_RETURN(const std::string name, AccountName(call, owner));
    ABSL_ASSIGN_OR_RETURN(invitation, InviteAsOperator(call, !person.empty() ? person
                                                             : name.empty()  ? UserName()
                                                                             : name));
    return absl::OkStatus();
  }));
  out.Line(absl::StrCat("To join as ", invitation.account(), ", run this once, within 24 hours:"));
  out.Line("  yield login " +
           InvitationUrl{settings.origin, invitation.secret(), settings.fingerprint}.ToString());
  return absl::OkStatus();
}

absl::Status Init(const ParsedFlags& flags, Terminal& out) {
  if (flags.Has("certificate") != flags.Has("key")) {
    return UsageError("--certificate and --key go together.",
                      "Give both, or neither to have them made.");
  }
  ServerSettings::New wanted{.url = flags.Get("url")};
  if (flags.Has("certificate")) {
    // Not resolved: a renewal may repoint a link.
    wanted.certificate_path = JoinPath(CurrentDirectory(), flags.Get("certificate"));
    wanted.key_path = JoinPath(CurrentDirectory(), flags.Get("key"));
  }
  if (flags.Has("dsn-file")) {
    ABSL_ASSIGN_OR_RETURN(wanted.dsn, ReadDsnFile(flags.Get("dsn-file")));
  }
  const std::string directory = CanonicalPath(flags.Get("data"));
  ABSL_ASSIGN_OR_RETURN(const ServerSettings settings, ServerSettings::Prepare(directory, wanted));
  ABSL_RETURN_IF_ERROR(PrintInvitation(settings, flags.Get("person"), out));
  ABSL_RETURN_IF_ERROR(settings.Save());
  out.Line("Start the server first:");
  out.Line(absl::StrCat("  yoke-server serve --data ", ShellQuote(directory),
                        IsLoopback(settings.origin.host) ? "" : " --listen 0.0.0.0"));
  return absl::OkStatus();
}

absl::Status Invite(const ParsedFlags& flags, Terminal& out) {
  ABSL_ASSIGN_OR_RETURN(const ServerSettings settings, Load(flags));
  return PrintInvitation(settings, flags.Get("person"), out);
}

absl::Status Export(const ParsedFlags& flags, Terminal& out) {
  ABSL_ASSIGN_OR_RETURN(const ServerSettings settings, Load(flags));
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Universe> universe, Open(settings));
  const std::string path = CanonicalPath(flags.Get("file"));
  ABSL_RETURN_IF_ERROR(CheckExportPath(path));
  ABSL_RETURN_IF_ERROR(ExportUniverse(*universe, path));
  return out.Line("Exported to " + path).status();
}

absl::Status Import(const ParsedFlags& flags, Terminal& out) {
  ABSL_ASSIGN_OR_RETURN(const ServerSettings settings, Load(flags));
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Universe> universe, Open(settings));
  ABSL_RETURN_IF_ERROR(
      ImportUniverse(*universe, CanonicalPath(flags.Get("file")), flags.Has("replace")));
  return out.Line("Imported. Restart the server if it is running.").status();
}

FlagSpec PersonFlag() { return {"person", "The account (default: the first)", "NAME"}; }
FlagSpec FileFlag() {
  return {.name = "file", .help = "The export", .positional = true, .required = true};
}

const Registered<ServerCommand> kInit(
    {"init",
     "Set up a server and print its first invitation",
     {DataFlag(),
      {"url", "The address that computers will use", "URL", false, true},
      PersonFlag(),
      {"dsn-file", "A file with a PostgreSQL DSN, or - for standard input (default: SQLite)",
       "FILE"},
      {"certificate", "A PEM certificate from an authority (default: one is made)", "FILE"},
      {"key", "Its PEM key", "FILE"}},
     &Init});
const Registered<ServerCommand> kInvite(
    {"invite", "Print an invitation for any account", {DataFlag(), PersonFlag()}, &Invite});
const Registered<ServerCommand> kExport(
    {"export", "Back up every account to a file", {DataFlag(), FileFlag()}, &Export});
const Registered<ServerCommand> kImport(
    {"import",
     "Restore from a file",
     {DataFlag(), FileFlag(), {"replace", "Delete what the server holds now"}},
     &Import});

}  // namespace
}  // namespace yoke
