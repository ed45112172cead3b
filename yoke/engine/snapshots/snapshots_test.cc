#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "base/registry.h"
#include "base/timestamp.h"
#include "relay/snapshot/testing.h"
#include "yoke/api/flag.pb.h"
#include "yoke/client/snapshots/remote_objects.h"
#include "yoke/client/snapshots/restore.h"
#include "yoke/engine/snapshots/erasure.h"
#include "yoke/engine/snapshots/records.h"
#include "yoke/engine/testing.h"

namespace yoke {
namespace {

using ::testing::ElementsAre;
using Files = std::map<std::string, std::string>;

std::string shared_snapshot;
const Registered<SnapshotSharing> kSharing({[](Call&, std::string_view id) -> absl::StatusOr<bool> {
  return id == shared_snapshot;
}});

absl::StatusOr<api::Empty> Erase(Call& call, const api::GetSnapshotRequest& request) {
  ABSL_RETURN_IF_ERROR(
      EraseSnapshots(call, call.caller().machine_id, request.id(), request.turn(), request.turn()));
  return api::Empty();
}
const Registered<Domain> kTestDomain(
    {.name = "test",
     .functions = {{"test.erase", {Access::kAccount, Effect::kWritesArchive}, &Erase}}});

class DirectClient : public Client {
 public:
  DirectClient(Universe& universe, const Caller& caller) : universe_(universe), caller_(caller) {}

  absl::Status Send(std::string_view function, const google::protobuf::Message& request,
                    google::protobuf::Message& response, const CallOptions&) override {
    if (function == "snapshots.objects.put") {
      parts_sent += static_cast<const api::ObjectParts&>(request).parts_size();
    }
    if (function == "snapshots.record" && before_record) before_record();
    return universe_.Dispatch(caller_, function, request, response);
  }
  void Interrupt() override {}

  int parts_sent = 0;
  std::function<void()> before_record;

 private:
  Universe& universe_;
  const Caller& caller_;
};

std::string Noise(size_t size) {
  static std::mt19937 random(1);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class Snapshots : public EngineTest {
 protected:
  ObjectId TreeOf(const Files& files) {
    std::vector<TreeEntry> entries;
    for (const auto& [name, text] : files)
      entries.push_back({kFileMode, name, local_.AddBlob(text)});
    return local_.AddTree(entries);
  }

  // A turn that starts from the files that the last one left.
  api::Snapshot Turn(const std::string& session, int turn, const Files& files,
                     const std::string& written = "a") {
    now_ += absl::Minutes(1);
    api::RecordSnapshotRequest request;
    api::Snapshot& snapshot = *request.mutable_snapshot();
    snapshot = Text<api::Snapshot>("root: '/shop' project: 'host/shop'");
    snapshot.set_session_id(session);
    snapshot.set_turn(turn);
    snapshot.set_base_tree(TreeOf(std::exchange(files_, files)).Hex());
    snapshot.set_tree(TreeOf(files).Hex());
    snapshot.set_files_tree(snapshot.tree());
    request.add_written(written);
    const auto result = StoreSnapshot(client_, request, local_, local_);
    ABSL_EXPECT_OK(result);
    return result.value_or(api::RecordSnapshotResult()).snapshot();
  }

  absl::StatusOr<std::string> Restored(Client& client, const api::Snapshot& snapshot) {
    api::RestoreSnapshotRequest request;
    request.set_id(snapshot.id());
    request.set_into(NewTestDirectory());
    ABSL_RETURN_IF_ERROR(RestoreSnapshot(client, request).status());
    return ReadFile(request.into() + "/a");
  }

  bool Holds(Client& client, const std::string& content) {
    const ObjectId id = HashObject(false, content, kSha1Size);
    return SnapshotUpload(client).Lacking({&id, 1})->empty();
  }

  api::CollectedSnapshots Collect(std::string_view request = "") {
    return Ask<api::CollectedSnapshots>(ann_, "snapshots.collect",
                                        Text<api::CollectSnapshotsRequest>(request))
        .value();
  }

  void Pin(const api::Snapshot& snapshot, absl::Duration duration) {
    api::PinSnapshotRequest pin;
    pin.set_id(snapshot.id());
    *pin.mutable_until() = ToTimestamp(now_ + duration);
    EXPECT_THAT(Ask<api::Snapshot>(bob_, "snapshots.pin", pin), IsRefused("snapshot_not_found"));
    ABSL_EXPECT_OK(Ask<api::Snapshot>(ann_, "snapshots.pin", pin));
  }

  std::vector<std::string> History(const Caller& caller, std::string_view request) {
    std::vector<std::string> turns;
    const auto history = Ask<api::FileHistory>(caller, "snapshots.file_history",
                                               Text<api::FileHistoryRequest>(request));
    for (const api::FileTurn& turn : history.value().turns()) {
      turns.push_back(absl::StrCat(turn.session_id(), turn.turn(), " ", turn.change(),
                                   turn.indirect() ? " indirect" : ""));
    }
    return turns;
  }

  MemoryObjects local_;
  Files files_;
  DirectClient client_{universe_, ann_};
  DirectClient stranger_{universe_, bob_};
};
YOKE_ON_BOTH_STORES(Snapshots);

TEST_P(Snapshots, SendsOnlyWhatTheStoreLacks) {
  Files files = {{"a", Noise(9 << 20)}};
  for (int i = 0; i < 300; ++i) files[absl::StrCat("f", i)] = absl::StrCat(i);
  const api::Snapshot first = Turn("s", 1, files);
  EXPECT_TRUE(*Restored(client_, first) == files["a"]);
  client_.parts_sent = 0;
  files["f1"] = "changed";
  EXPECT_EQ(Turn("s", 2, files).changed_files(), 1);
  EXPECT_EQ(client_.parts_sent, 2);
  Turn("s", 3, files);
  EXPECT_EQ(client_.parts_sent, 2);
}

TEST_P(Snapshots, RefusesFalseObjectsAndIncompleteTrees) {
  SnapshotUpload upload(client_);
  ABSL_ASSERT_OK(upload.Write({local_.AddBlob("one")}, "another"));
  EXPECT_THAT(upload.Flush(), IsRefused("snapshot_damaged"));
  const ObjectId tree = TreeOf({{"a", "unsent"}});
  ABSL_ASSERT_OK(upload.Write({tree, true}, local_.contents[tree]));
  EXPECT_THAT(upload.Flush(), IsRefused("snapshot_object_missing"));
  EXPECT_THAT(
      Ask<api::RecordSnapshotResult>(ann_, "snapshots.record", api::RecordSnapshotRequest()),
      IsRefused("snapshot_invalid"));
}

TEST_P(Snapshots, ACollectionDuringAnUploadLosesNothing) {
  int records = 0;
  client_.before_record = [&] {
    if (++records == 2) EXPECT_GT(Collect().freed_bytes(), 0);
  };
  EXPECT_EQ(*Restored(client_, Turn("s", 1, {{"a", "1"}})), "1");
  EXPECT_EQ(records, 3);
}

TEST_P(Snapshots, AnotherAccountReadsOnlyWhatIsShared) {
  const api::Snapshot first = Turn("s", 1, {{"a", "private"}});
  const api::Snapshot second = Turn("s", 2, {{"a", "shared"}});
  EXPECT_FALSE(Restored(stranger_, second).ok());
  EXPECT_FALSE(Holds(stranger_, "shared"));
  EXPECT_THAT(History(bob_, "path: 'a' projects: 'host/shop'"), ElementsAre());
  shared_snapshot = second.id();
  EXPECT_EQ(*Restored(stranger_, second), "shared");
  EXPECT_FALSE(Restored(stranger_, first).ok());
  EXPECT_THAT(SnapshotDownload(stranger_, second.id()).ReadOne({local_.AddBlob("private")}),
              IsRefused("snapshot_object_missing"));
  EXPECT_THAT(Ask<api::TurnDiff>(bob_, "snapshots.diff",
                                 Text<api::GetSnapshotRequest>("id: '" + second.id() + "'")),
              IsRefused("turn_start_unknown"));
}

TEST_P(Snapshots, RetentionKeepsPinnedAndLastSnapshots) {
  std::vector<api::Snapshot> turns;
  for (int i = 1; i <= 5; ++i) turns.push_back(Turn("s", i, {{"a", absl::StrCat(i)}}));
  Pin(turns[0], absl::Hours(40 * 24));
  EXPECT_EQ(Collect().removed_snapshots(), 0);
  now_ += absl::Hours(31 * 24);
  EXPECT_EQ(Collect("dry_run: true").removed_snapshots(), 3);
  EXPECT_TRUE(Holds(client_, "2"));
  ABSL_ASSERT_OK(universe_.RunSweeps());
  EXPECT_FALSE(Holds(client_, "2"));
  EXPECT_THAT(Restored(client_, turns[1]), IsRefused("snapshot_expired"));
  EXPECT_EQ(*Restored(client_, turns[0]), "1");
  now_ += absl::Hours(10 * 24);
  EXPECT_EQ(Collect("max_megabytes: 0").removed_snapshots(), 1);
  EXPECT_EQ(*Restored(client_, turns[4]), "5");
  EXPECT_EQ(History(ann_, "path: 'a' root: '/shop'").size(), 5);
}

TEST_P(Snapshots, TheOldestGoWhenSpaceRunsOut) {
  std::vector<api::Snapshot> turns;
  for (int i = 1; i <= 6; ++i) turns.push_back(Turn("s", i, {{"a", Noise(400'000)}}));
  const api::CollectedSnapshots collected = Collect("max_megabytes: 1");
  EXPECT_EQ(collected.removed_snapshots(), 3);
  EXPECT_LE(collected.kept_bytes() - collected.protected_bytes(), 1'000'000);
  EXPECT_THAT(Restored(client_, turns[2]), IsRefused("snapshot_expired"));
  ABSL_EXPECT_OK(Restored(client_, turns[3]));
}

TEST_P(Snapshots, ErasureRemovesObjectsAndRefusesTheTurnAgain) {
  const api::Snapshot kept = Turn("s", 1, {{"a", "fine"}});
  Pin(Turn("s", 2, {{"a", "fine"}, {"b", "secret"}}), absl::Hours(1));
  ABSL_ASSERT_OK(
      Ask<api::Empty>(ann_, "test.erase", Text<api::GetSnapshotRequest>("id: 's' turn: 2")));
  EXPECT_EQ(Turn("s", 2, files_).id(), "");
  EXPECT_FALSE(Holds(client_, "secret"));
  EXPECT_THAT(History(ann_, "path: 'b' root: '/shop'"), ElementsAre());
  EXPECT_EQ(*Restored(client_, kept), "fine");
}

TEST_P(Snapshots, ATurnThatGoesOnKeepsItsStart) {
  const api::Snapshot first = Turn("s", 1, {{"a", "1"}});
  const api::Snapshot again = Turn("s", 1, {{"a", "1"}, {"b", "2"}});
  EXPECT_EQ(again.id(), first.id());
  EXPECT_EQ(again.changed_files(), 2);
}

TEST_P(Snapshots, HistorySpansComputersAndMarksIndirectChanges) {
  Turn("s", 1, {{"a", "1"}, {"a2", "1"}});
  Turn("t", 1, {{"a", "2"}, {"a2", "2"}}, "a2");
  Turn("s", 2, {{"a2", "2"}});
  Caller desktop = ann_;
  desktop.machine_id = "desktop";
  EXPECT_THAT(History(desktop, "path: 'a' root: '/clone' projects: 'host/shop'"),
              ElementsAre("s2 deleted", "t1 modified indirect", "s1 added"));
  EXPECT_THAT(History(desktop, "path: 'a' root: '/shop' projects: 'host/other'"), ElementsAre());
  EXPECT_THAT(History(ann_, "root: '/shop' limit: 2"), ElementsAre("s2 deleted", "t1 modified"));
}

TEST_P(Snapshots, FindsTheTurnThatWroteALine) {
  files_ = {{"a", "old\n"}};
  Turn("s", 1, {{"a", "old\nfirst\n}\n"}});
  Turn("s", 2, {{"a", "second\n}\nold\nfirst\n}\n"}});
  files_ = {{"a", "old\nfirst\n}\n"}};
  Turn("bystander", 1, {{"a", "second\n}\nold\nfirst\n}\n"}}, "other");
  const auto author = [&](int line) {
    return History(ann_, absl::StrCat("path: 'a' root: '/shop' line: ", line,
                                      R"( content: 'mine\r\nsecond\r\n}\r\nold\r\nfirst\r\n}')"));
  };
  EXPECT_THAT(author(1), ElementsAre());
  EXPECT_THAT(author(2), ElementsAre("s2 modified"));
  EXPECT_THAT(author(3), ElementsAre("s2 modified"));
  EXPECT_THAT(author(4), ElementsAre());
  EXPECT_THAT(author(6), ElementsAre("s1 modified"));
}

}  // namespace
}  // namespace yoke
