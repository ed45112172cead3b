// A domain is a folder of the engine: its tables and its functions. It adds itself with
//
//   const Registered<Domain> kDomain({.name = "projects", .migrations = kMigrations,
//       .functions = {{"projects.list", {Access::kAccount, Effect::kReads}, &ListProjects}}});

#ifndef YOKE_ENGINE_DOMAIN_H_
#define YOKE_ENGINE_DOMAIN_H_

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/registry.h"  // IWYU pragma: export
#include "google/protobuf/message.h"
#include "yoke/engine/call.h"
#include "yoke/store/migrations.h"

namespace yoke {

// Who may call a function. Past this gate, a handler reaches rows only through the caller's
// account_id, or through a project that ResolveProject() gave it.
enum class Access {
  kAnyone,  // No token. Only for redeeming an invitation.
  kAccount,
  kAdministrator,
};

struct FunctionRules {
  // NOLINTNEXTLINE(google-explicit-constructor): written as a braced list.
  FunctionRules(Access access, Effect effect, int traits = 0)
      : access(access), effect(effect), traits(traits) {}

  // Repeating it does no harm, so its answers are not stored for a repeated request_id.
  static constexpr int kIdempotent = 1;
  // It carries captured bytes in resumable pieces, and has the larger size limit. Also idempotent.
  static constexpr int kBulk = 2 | kIdempotent;
  // It runs often and changes nothing that a person watches, so it does not notify kAnyChange.
  static constexpr int kQuiet = 4;

  bool Has(int trait) const { return (traits & trait) == trait; }

  Access access;
  Effect effect;
  int traits;
};

inline constexpr size_t kMaxRequestBytes = size_t{4} << 20;
inline constexpr size_t kMaxBulkRequestBytes = size_t{64} << 20;

struct Function {
  using Message = google::protobuf::Message;

  template <typename Request, typename Response>
  Function(std::string_view id, FunctionRules rules,
           absl::StatusOr<Response> (*typed)(Call&, const Request&))
      : id(id),
        rules(rules),
        request(&Request::default_instance()),
        response(&Response::default_instance()),
        handler([typed](Call& call, const Message& in, Message& out) {
          absl::StatusOr<Response> result = typed(call, static_cast<const Request&>(in));
          if (result.ok()) static_cast<Response&>(out) = std::move(*result);
          return result.status();
        }) {}

  std::string_view id;  // "items.get"
  FunctionRules rules;
  const Message* request;  // Prototypes.
  const Message* response;
  std::function<absl::Status(Call&, const Message&, Message&)> handler;
};

// Upkeep, such as expiry and retention, run for the whole universe by the relay (on a local
// connection) or by each server. Reads must be right without it: it may be late.
struct Sweep {
  absl::Duration interval;
  Effect effect;
  absl::Status (*run)(Call&);
};

struct Domain {
  std::string_view name;
  std::span<const Migration> migrations;
  std::vector<Function> functions;
  std::vector<Sweep> sweeps;

  // Export copies each table's rows by their account_id column, so every table needs one, except
  // those named here: caches and indexes, which `rebuild` makes again for the caller's account
  // after an import. It is called until it returns true, each time in a new kWritesArchive
  // transaction, with the cursor as it last left it; domains with a lower `rebuild_order` go first.
  std::vector<std::string_view> derived_tables;
  absl::StatusOr<bool> (*rebuild)(Call&, std::string& cursor) = nullptr;
  int rebuild_order = 0;
};

// Refuses with `function_not_registered`.
absl::StatusOr<const Function*> FindFunction(std::string_view id);

// The refusal for a caller without a valid token.
absl::Status NotSignedIn();

// Checks the function's rule against the caller, the messages' types, and the request's `required`
// and `choices` options.
absl::Status Admit(const Function& function, const Caller& caller,
                   const google::protobuf::Message& request,
                   const google::protobuf::Message& response);

}  // namespace yoke

#endif  // YOKE_ENGINE_DOMAIN_H_
