#include "base/service_unit/service_unit.h"
#include "relay/harness/manifest.h"
#include "yoke/api/accounts/accounts.pb.h"
#include "yoke/api/flag.pb.h"
#include "yoke/cli/command.h"
#include "yoke/cli/relay/unit_environment.h"
#include "yoke/daemon/control.h"

namespace yoke {
namespace {

constexpr char kUnit[] = "yoke-relay";

absl::StatusOr<api::InstalledUnit> Install(Context&, const api::Empty&) {
  ABSL_RETURN_IF_ERROR(SetUpMachine().status());
  const ServiceUnit unit{kUnit, "Yoke relay", {SiblingProgram(kUnit)}, UnitEnvironment()};
  ABSL_RETURN_IF_ERROR(InstallServiceUnit(unit));
  ABSL_RETURN_IF_ERROR(StopRelay());
  api::InstalledUnit result;
  result.set_unit(ServiceUnitPath(kUnit));
  result.set_installed(true);
  result.set_supervised(StartServiceUnit(kUnit));
  if (!result.supervised()) ABSL_RETURN_IF_ERROR(StartRelay().status());
  return result;
}

absl::StatusOr<api::InstalledUnit> Uninstall(Context&, const api::Empty&) {
  ABSL_RETURN_IF_ERROR(UninstallServiceUnit(kUnit));
  api::InstalledUnit result;
  result.set_unit(ServiceUnitPath(kUnit));
  return result;
}

void Render(const api::InstalledUnit& result, Terminal& out) {
  out.Line((result.installed() ? "Wrote " : "Removed ") + result.unit());
  if (result.installed() && !result.supervised()) {
    out.Line("No systemd user manager answered, so the relay was started directly.",
             Style::kWarning);
  }
}

const Registered<Commands> kCommands(Commands{
    CliCommand::Running("yoke relay install", "Start the daemon at login, with a systemd user unit",
                        &Install, &Render),
    CliCommand::Running("yoke relay uninstall", "Remove that unit", &Uninstall, &Render),
});

}  // namespace

Environment UnitEnvironment() {
  Environment environment = {{"PATH", GetEnv("PATH")},
                             {"YOKE_MACHINE_HOME", MachineHome()},
                             {"YOKE_MACHINE_CONFIG_FILE", ConfigPath()}};
  for (const Manifest* manifest : AllManifests()) {
    const std::string name(manifest->home_variable);
    if (const std::string moved = GetEnv(name.c_str()); !moved.empty()) environment[name] = moved;
  }
  return environment;
}

}  // namespace yoke
