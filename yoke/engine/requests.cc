#include "yoke/engine/requests.h"

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/sha256.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "yoke/engine/domain.h"

namespace yoke {
namespace {

constexpr Migration kMigrations[] = {{.sql = R"(
  CREATE TABLE answered_requests (
    account_id TEXT NOT NULL,
    request_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    response BLOB NOT NULL,
    answered_at INTEGER NOT NULL,
    PRIMARY KEY (account_id, request_id));
  CREATE INDEX answered_requests_by_time ON answered_requests (answered_at))"}};

std::string Digest(std::string_view function, const google::protobuf::Message& request) {
  std::string bytes = absl::StrCat(function, " ");
  {
    google::protobuf::io::StringOutputStream appender(&bytes);
    google::protobuf::io::CodedOutputStream stream(&appender);
    stream.SetSerializationDeterministic(true);
    static_cast<void>(request.SerializeToCodedStream(&stream));
  }
  return Sha256Hex(bytes);
}

absl::Status ForgetOldAnswers(Call& call) {
  return call.db().Exec("DELETE FROM answered_requests WHERE answered_at < ?",
                        {call.now() - absl::Hours(24)});
}

const Registered<Domain> kDomain({
    .name = "requests",
    .migrations = kMigrations,
    .sweeps = {{absl::Hours(1), Effect::kWrites, &ForgetOldAnswers}},
    .derived_tables = {"answered_requests"},
});

}  // namespace

absl::StatusOr<bool> RecallAnswer(Call& call, std::string_view function,
                                  std::string_view request_id,
                                  const google::protobuf::Message& request,
                                  google::protobuf::Message& response) {
  ABSL_ASSIGN_OR_RETURN(
      const std::optional<SqlRow> row,
      call.db().QueryRow(
          "SELECT digest, response FROM answered_requests WHERE account_id = ? AND request_id = ?",
          {call.caller().account_id, request_id}));
  if (!row) return false;
  if (row->Text(0) != Digest(function, request)) {
    return Refusal(
        "idempotency_key_collision",
        absl::StrCat("The request_id \"", request_id, "\" was used for another request."),
        "Give each request an id of its own.", absl::StatusCode::kAlreadyExists);
  }
  return response.ParseFromString(row->Text(1));
}

absl::Status RememberAnswer(Call& call, std::string_view function, std::string_view request_id,
                            const google::protobuf::Message& request,
                            const google::protobuf::Message& response) {
  return call.db().Exec("INSERT INTO answered_requests VALUES (?, ?, ?, ?, ?)",
                        {call.caller().account_id, request_id, Digest(function, request),
                         Blob{response.SerializeAsString()}, call.now()});
}

}  // namespace yoke
