// Prints the calls a second that yoke-server answers, and then those of an empty cpp-httplib
// handler with the same certificate, under the same client.
//
// usage: throughput DATA-FOLDER ITEM, with the token on standard input.

#include <atomic>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/http/client.h"
#include "base/http/httplib.h"
#include "yoke/api/envelope.pb.h"
#include "yoke/api/items/items.pb.h"
#include "yoke/api/wire.h"
#include "yoke/server/settings.h"

namespace yoke {
namespace {

constexpr int kClients = 4;
constexpr int kRounds = 4;
constexpr absl::Duration kRound = absl::Milliseconds(750);

int CountCalls(const HttpsOrigin& origin, const std::string& fingerprint, const HttpPost& post) {
  std::atomic<int> calls = 0;
  const absl::Time end = absl::Now() + kRound;
  std::vector<std::jthread> clients;
  clients.reserve(kClients);
  for (int i = 0; i < kClients; ++i) {
    clients.emplace_back([&] {
      const auto connection = HttpsConnection::Create(origin, fingerprint);
      for (; absl::Now() < end; ++calls) {
        if (connection->Post(post).value().content_type != kBinaryType) std::abort();
      }
    });
  }
  clients.clear();
  return calls;
}

void Compare(const std::string& data, const std::string& item, const std::string& token) {
  const ServerSettings settings = ServerSettings::Load(data).value();
  httplib::SSLServer empty(absl::StrCat(data, "/", settings.certificate).c_str(),
                           absl::StrCat(data, "/", settings.key).c_str());
  empty.set_keep_alive_max_count(1 << 30);
  empty.Post(kCallPath, [](const httplib::Request&, httplib::Response& response) {
    response.set_content("", kBinaryType);
  });
  const HttpsOrigin baseline{"127.0.0.1", empty.bind_to_any_port("127.0.0.1")};
  const std::jthread listener([&] { empty.listen_after_bind(); });
  empty.wait_until_ready();

  api::GetItemRequest request;
  request.set_item(item);
  api::Envelope envelope;
  envelope.set_function("items.get");
  envelope.set_payload(request.SerializeAsString());
  const std::string body = envelope.SerializeAsString();
  const HttpPost post{kCallPath, kBinaryType, {{"Authorization", "Bearer " + token}}, body};
  double ours = 0;
  double theirs = 0;
  for (int round = 0; round < kRounds; ++round) {
    ours += CountCalls(settings.origin, settings.fingerprint, post);
    theirs += CountCalls(baseline, settings.fingerprint, post);
  }
  const double seconds = absl::ToDoubleSeconds(kRounds * kRound);
  std::cout << ours / seconds << " " << theirs / seconds << "\n";
  empty.stop();
}

}  // namespace
}  // namespace yoke

int main(int argc, char** argv) {
  std::string token;
  if (argc != 3 || !(std::cin >> token)) return 2;
  yoke::Compare(argv[1], argv[2], token);
  return 0;
}
