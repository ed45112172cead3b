#include <atomic>

#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/poll.h"
#include "base/refusal.h"
#include "yoke/server/api.h"
#include "yoke/server/commands.h"
#include "yoke/server/settings.h"

namespace yoke {
namespace {

constexpr int kDefaultMaxConnections = 10'000;

absl::StatusOr<int> Number(const ParsedFlags& flags, std::string_view name, int otherwise,
                           int most) {
  int value = otherwise;
  if (!flags.Has(name) || (absl::SimpleAtoi(flags.Get(name), &value) && value > 0 && value <= most))
    return value;
  return UsageError(absl::StrCat("--", name, " takes a whole number from 1 to ", most, "."),
                    "Correct it.");
}

absl::Status Serve(const ParsedFlags& flags, Terminal& out) {
  const Event& stop = ShutdownRequested();
  ABSL_ASSIGN_OR_RETURN(const ServerSettings settings,
                        ServerSettings::Load(CanonicalPath(flags.Get("data"))));
  HttpServer::Options listen{.host = flags.Get("listen", IsLoopback(settings.origin.host) &&
                                                                 settings.origin.host != "localhost"
                                                             ? settings.origin.host
                                                             : "127.0.0.1"),
                             .certificate_path = JoinPath(settings.directory, settings.certificate),
                             .key_path = JoinPath(settings.directory, settings.key)};
  ABSL_ASSIGN_OR_RETURN(listen.port, Number(flags, "port", settings.origin.port, 65535));
  ABSL_ASSIGN_OR_RETURN(listen.max_connections,
                        Number(flags, "max-connections", kDefaultMaxConnections, 1'000'000));
  ABSL_ASSIGN_OR_RETURN(const int pool, Number(flags, "pool", Store::kDefaultConnections, 1000));
  ABSL_ASSIGN_OR_RETURN(const int rate,
                        Number(flags, "rate-limit", Api::kDefaultCallsPerSecond, 100'000'000));

  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<SqlDriver> driver, settings.NewDriver());
  Universe universe(std::move(driver), {.max_connections = pool});
  // Migrates now, so that a store that cannot be used stops the start.
  ABSL_RETURN_IF_ERROR(universe.Transact({}, Effect::kReads, [](Call& call) -> absl::Status {
    ABSL_RETURN_IF_ERROR(call.db().Exec("SELECT 1"));
    return call.archive().Exec("SELECT 1");
  }));

  std::atomic<const HttpServer*> running = nullptr;
  Api api(universe,
          {.host = settings.origin.host,
           .scratch_directory = JoinPath(settings.directory, "tmp"),
           .calls_per_second = rate,
           .connections = [&] { return running == nullptr ? 0 : running.load()->connections(); }});
  ABSL_ASSIGN_OR_RETURN(
      const std::unique_ptr<HttpServer> server,
      HttpServer::Start(listen, [&](const HttpRequest& request) { return api.Handle(request); }));
  running = server.get();
  out.Line(absl::StrCat("Serving ", settings.origin.ToUrl(), " on ", listen.host, " port ",
                        server->port()))
      .Flush();

  absl::Status last_sweep;
  while (!stop.Wait(absl::Seconds(5))) {
    const absl::Status swept = universe.RunSweeps();
    if (!swept.ok() && swept != last_sweep) ReportRefusal(swept);
    last_sweep = swept;
  }
  running = nullptr;
  universe.Interrupt();
  return absl::OkStatus();
}

const Registered<ServerCommand> kServe(
    {"serve",
     "Run the server until INT or TERM",
     {DataFlag(),
      {"listen", "The address to bind (default: loopback)", "HOST"},
      {"port", "The port to bind (default: the URL's)", "N"},
      {"pool", "Connections to PostgreSQL (default 16)", "N"},
      {"max-connections", "Connections from clients (default 10000)", "N"},
      {"rate-limit", "Calls a second from each device (default 500)", "N"}},
     &Serve});

}  // namespace
}  // namespace yoke
