#include "relay/fleet/adapter.h"

#include <string>

#include "gtest/gtest.h"
#include "routing/sample_fleet.h"

namespace yoke {
namespace {

using google::protobuf::FieldDescriptor;

// Sets every field, so that one which the adapter forgets is noticed.
void Fill(google::protobuf::Message& message, int& counter) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    const std::string_view name = field->name();
    std::string text = std::to_string(++counter);
    if (name == "status") text = "stale";
    if (name == "sign_in") text = "signed_out";
    if (name == "billing") text = "api_key";
    if (name == "surface") text = "codex-cli";
    if (name == "worker_tier") text = "tier2";
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        Fill(*(field->is_repeated() ? access.AddMessage(&message, field)
                                    : access.MutableMessage(&message, field)),
             counter);
        break;
      case FieldDescriptor::CPPTYPE_STRING:
        field->is_repeated() ? access.AddString(&message, field, text)
                             : access.SetString(&message, field, text);
        break;
      case FieldDescriptor::CPPTYPE_BOOL:
        access.SetBool(&message, field, true);
        break;
      case FieldDescriptor::CPPTYPE_DOUBLE:
        access.SetDouble(&message, field, counter);
        break;
      case FieldDescriptor::CPPTYPE_INT64:
        access.SetInt64(&message, field, counter);
        break;
      default:
        access.SetInt32(&message, field, counter);
    }
  }
}

TEST(Adapter, EveryFieldThatRoutingUsesSurvives) {
  int counter = 0;
  fleet::Machine machine;
  Fill(machine, counter);
  fleet::Heartbeat& heartbeat = *machine.mutable_heartbeat();
  heartbeat.clear_version();
  heartbeat.clear_sent_at();
  heartbeat.clear_capacity();
  heartbeat.mutable_capacity()->set_max_worker_lanes(0);
  EXPECT_EQ(ToMessage(FromMessage(machine)).SerializeAsString(), machine.SerializeAsString());

  fleet::RoutingTable table;
  Fill(table, counter);
  EXPECT_EQ(ToMessage(FromMessage(table)).SerializeAsString(), table.SerializeAsString());
}

TEST(Adapter, StructsSurviveAndWhatIsUnknownStaysSo) {
  for (const routing::Machine& machine : routing::FleetSampler(1).Machines(20, 10)) {
    EXPECT_TRUE(FromMessage(ToMessage(machine)) == machine);
  }
  const routing::Meter bare = {.windows = {{}, {.minutes = 0, .used_percent = 0}}};
  EXPECT_TRUE(FromMessage(ToMessage(bare)) == bare);
  fleet::Meter newer;
  newer.set_status("throttled");
  EXPECT_EQ(FromMessage(newer).status, routing::Availability::kUnknown);
}

TEST(Adapter, TheDigestFollowsTheModelsAlone) {
  fleet::ModelListing listing;
  EXPECT_EQ(ModelsDigest(listing), "");
  listing.add_models()->set_model("a");
  const std::string digest = ModelsDigest(listing);
  listing.set_status("stale");
  EXPECT_EQ(ModelsDigest(listing), digest);
  listing.mutable_models(0)->add_reasoning_efforts("high");
  EXPECT_NE(ModelsDigest(listing), digest);
}

}  // namespace
}  // namespace yoke
