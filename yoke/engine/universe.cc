#include "yoke/engine/universe.h"

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/backoff.h"
#include "base/refusal.h"
#include "yoke/engine/requests.h"

namespace yoke {
namespace {

constexpr int kMaxAttempts = 60;

std::vector<Schema> Schemas() {
  std::vector<Schema> schemas;
  for (const Domain& domain : Registered<Domain>::All()) {
    schemas.push_back({domain.name, domain.migrations});
  }
  return schemas;
}

}  // namespace

Universe::Universe(std::unique_ptr<SqlDriver> driver, Options options)
    : options_(std::move(options)),
      store_(std::move(driver), Schemas(), options_.max_connections) {}

absl::Status Universe::Transact(const Caller& caller, Effect effect,
                                absl::FunctionRef<absl::Status(Call&)> body) {
  Backoff backoff(absl::Milliseconds(1), absl::Milliseconds(150));
  for (int attempt = 1;; ++attempt) {
    absl::Status status;
    {
      Call call(store_, caller, effect, options_.clock());
      status = body(call);
      if (status.ok()) status = call.Commit();
      // Only a conflict in the database is tried again, whatever the handler made of it.
      if (!absl::IsAborted(call.db().status())) return status;
      status = call.db().status();
    }
    if (attempt == kMaxAttempts) {
      return Refusal("store_busy", absl::StrCat("Too many conflicts. ", status.message()),
                     "Try again.", absl::StatusCode::kUnavailable);
    }
    absl::SleepFor(backoff.Next());
  }
}

absl::Status Universe::Dispatch(const Caller& caller, std::string_view id,
                                const google::protobuf::Message& request,
                                google::protobuf::Message& response, std::string_view request_id,
                                const std::function<bool()>& still_wanted) {
  ABSL_ASSIGN_OR_RETURN(const Function* function, FindFunction(id));
  ABSL_RETURN_IF_ERROR(Admit(*function, caller, request, response));
  const FunctionRules& rules = function->rules;
  const bool writes = rules.effect != Effect::kReads;
  const bool remembered = writes && !request_id.empty() && !rules.Has(FunctionRules::kIdempotent);

  const absl::Time arrived = absl::Now();
  while (true) {
    const uint64_t position = store_.signals().Position();
    std::string topic;
    absl::Time deadline;
    ABSL_RETURN_IF_ERROR(Transact(caller, rules.effect, [&](Call& call) -> absl::Status {
      topic.clear();
      if (remembered) {
        ABSL_ASSIGN_OR_RETURN(const bool repeated,
                              RecallAnswer(call, id, request_id, request, response));
        if (repeated) return absl::OkStatus();
      }
      ABSL_RETURN_IF_ERROR(function->handler(call, request, response));
      topic = call.awaited_topic_;
      deadline = arrived + call.patience_;
      if (!topic.empty()) return absl::OkStatus();
      if (writes && !rules.Has(FunctionRules::kQuiet)) call.Notify(std::string(kAnyChange));
      if (remembered) {
        call.AtEnd(
            [&](Call& end) { return RememberAnswer(end, id, request_id, request, response); });
      }
      return absl::OkStatus();
    }));
    const auto wanted = [&] { return !still_wanted || still_wanted(); };
    if (topic.empty() || absl::Now() >= deadline || !wanted() ||
        !store_.signals().Wait(topic, position, deadline) || !wanted()) {
      return absl::OkStatus();
    }
  }
}

absl::Status Universe::RunSweeps() {
  absl::Status first_failure;
  const Caller nobody;
  for (const Domain& domain : Registered<Domain>::All()) {
    for (const Sweep& sweep : domain.sweeps) {
      const absl::Time now = options_.clock();
      const auto [last, first] = last_swept_.try_emplace(&sweep, now);
      if (!first && absl::AbsDuration(now - last->second) < sweep.interval) continue;
      last->second = now;
      first_failure.Update(Transact(nobody, sweep.effect, sweep.run));
    }
  }
  return first_failure;
}

}  // namespace yoke
