// Takes a snapshot when a turn starts and when it ends, away from the agent's path.

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/file.h"
#include "base/refusal.h"
#include "base/timestamp.h"
#include "relay/capture/live_turn.h"
#include "relay/capture/login.h"
#include "relay/capture/privacy.h"
#include "yoke/client/snapshots/checkout.h"
#include "yoke/client/snapshots/identity.h"
#include "yoke/config/home.h"
#include "yoke/daemon/service.h"
#include "yoke/daemon/snapshots/scanners.h"
#include "yoke/daemon/snapshots/uploader.h"

namespace yoke {
namespace {

constexpr absl::Duration kMaxAwait = absl::Seconds(5);
constexpr absl::Duration kClockSlack = absl::Milliseconds(100);
constexpr absl::Duration kPlausibleDelay = absl::Minutes(1);
constexpr absl::Duration kLongestTurn = absl::Hours(24);
constexpr absl::Duration kTidyingInterval = absl::Seconds(20);
constexpr size_t kMaxCheckoutsReported = 16;

struct TurnEvent {
  bool ended;
  capture::Session session;
  capture::Turn turn;
  absl::Time told;
  std::shared_ptr<void> work;
};

// What capture has told, and how much of that is not finished with. Thread-safe.
class TurnEvents {
 public:
  static TurnEvents& Get() {
    static absl::NoDestructor<TurnEvents> events;
    return *events;
  }

  void Add(const LiveTurn& live) {
    std::shared_ptr<void> work(nullptr, [this](void*) {
      const std::lock_guard lock(mutex_);
      if (--unfinished_ == 0) finished_.notify_all();
    });
    const std::lock_guard lock(mutex_);
    ++unfinished_;
    events_.push_back({live.phase == LiveTurn::Phase::kEnded, live.session, live.turn, absl::Now(),
                       std::move(work)});
    added_.Set();
  }

  std::deque<TurnEvent> TakeAll() {
    const std::lock_guard lock(mutex_);
    added_.Clear();
    return std::exchange(events_, {});
  }

  void AwaitFinished(absl::Duration timeout) {
    std::unique_lock lock(mutex_);
    finished_.wait_for(lock, absl::ToChronoMilliseconds(timeout),
                       [this] { return unfinished_ == 0; });
  }

  int fd() const { return added_.fd(); }

 private:
  std::mutex mutex_;
  std::condition_variable finished_;
  std::deque<TurnEvent> events_;
  int unfinished_ = 0;
  Event added_;
};

std::vector<std::string> WrittenIn(const std::string& root, const capture::Turn& turn) {
  std::vector<std::string> paths;
  for (const capture::WrittenFile& file : turn.files()) {
    const std::string path = CanonicalPath(JoinPath(turn.folder(), file.path()));
    if (path != root && IsWithin(path, root))
      paths.push_back(path.substr(JoinPath(root, "").size()));
  }
  return paths;
}

void AddAuthorship(const std::string& root, const capture::Turn& turn,
                   api::RecordSnapshotRequest& request) {
  for (const std::string& path : WrittenIn(root, turn)) request.add_written(path);
  request.mutable_commands()->MergeFrom(turn.commands());
}

class SnapshotService : public Service {
 public:
  explicit SnapshotService(Daemon& daemon)
      : daemon_(daemon), scanners_(daemon.stopping()), uploader_(daemon) {}

  void Run() override {
    std::thread uploading([this] { uploader_.Run(); });
    TurnEvents& events = TurnEvents::Get();
    absl::Time tidied = absl::Now();
    for (bool running = true; running;) {
      running = daemon_.Sleep(kTidyingInterval, nullptr, events.fd());
      for (auto batch = events.TakeAll(); !batch.empty(); batch.pop_front()) Follow(batch.front());
      if (absl::AbsDuration(absl::Now() - tidied) < kTidyingInterval) continue;
      tidied = absl::Now();
      scanners_.DropIdle();
      const absl::Time oldest = absl::Now() - kLongestTurn;
      std::erase_if(open_, [&](const auto& pair) { return pair.second.began < oldest; });
    }
    uploading.join();
    uploader_.Finish();
  }

  absl::StatusOr<std::string> Handle(const DaemonRequest& request) override {
    if (request.verb == "await") {
      TurnEvents::Get().AwaitFinished(kMaxAwait);
      return "";
    }
    if (request.verb == "health") {
      api::SnapshotHealth health;
      const std::lock_guard lock(mutex_);
      for (const api::Snapshot& snapshot : latest_) *health.add_latest() = snapshot;
      return health.SerializeAsString();
    }
    api::TakeSnapshotRequest take;
    if (request.verb != "take" || !take.ParseFromString(request.payload)) {
      return Service::Handle(request);
    }
    ABSL_ASSIGN_OR_RETURN(const Checkout checkout, CheckoutToSnapshot(take.directory()));
    ABSL_ASSIGN_OR_RETURN(const TakeOptions options, PermittedSnapshot(checkout, take.directory()));
    ABSL_ASSIGN_OR_RETURN(const auto client, daemon_.client(take.connection()));
    ABSL_ASSIGN_OR_RETURN(const CheckoutSnapshot taken, scanners_.Take(checkout, options));
    ABSL_ASSIGN_OR_RETURN(
        const api::Snapshot snapshot,
        StoreRequestedSnapshot(*client, take, taken, checkout, RememberedIdentity(checkout).key()));
    return snapshot.SerializeAsString();
  }

 private:
  struct OpenTurn {
    int number = 0;
    std::string root;
    absl::Time began;
    Upload upload;
  };

  void Follow(const TurnEvent& event) {
    const std::string& folder =
        event.turn.folder().empty() ? event.session.folder() : event.turn.folder();
    const absl::StatusOr<Checkout> checkout = CheckoutToSnapshot(folder);
    if (!checkout.ok()) return;
    const absl::Status status = Snapshot(event, folder, *checkout);
    if (RefusalCode(status) == "capture_withheld" || absl::IsCancelled(status)) {
      open_.erase(event.session.id());
    } else if (status.ok()) {
      if (event.ended && checkout->root == failing_root_) daemon_.Report(kSnapshotService, status);
    } else {
      failing_root_ = checkout->root;
      daemon_.Report(kSnapshotService, Refusal(RefusalCode(status),
                                               absl::StrCat("No snapshot of ", checkout->root, ": ",
                                                            status.message()),
                                               RecoveryHint(status)));
    }
  }

  absl::Status Snapshot(const TurnEvent& event, const std::string& folder,
                        const Checkout& checkout) {
    const auto& [ended, session, turn, told, work] = event;
    // What a subagent does belongs to the turn that it works for.
    if (const auto parent = open_.find(session.parent_id());
        parent != open_.end() && parent->second.root == checkout.root) {
      AddAuthorship(checkout.root, turn, *parent->second.upload.snapshot.mutable_request());
      return absl::OkStatus();
    }
    ABSL_ASSIGN_OR_RETURN(const auto login, ReadCaptureLogin(MachineHome()));
    if (!login) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(TakeOptions options, PermittedSnapshot(checkout, folder));
    ABSL_ASSIGN_OR_RETURN(const Privacy privacy, ReadPrivacy(MachineHome()));
    for (const TimeSpan& pause : privacy.pauses)
      options.pauses.emplace_back(pause.from, pause.until);
    auto open = open_.find(session.id());
    if (open == open_.end() || open->second.number != turn.number() ||
        open->second.root != checkout.root) {
      ABSL_ASSIGN_OR_RETURN(OpenTurn begun, Begin(turn, told, checkout, options));
      begun.upload.snapshot.set_connection(login->connection);
      if (turn.ended_ms() == 0) {
        uploader_.Add({begun.upload.snapshot, nullptr, begun.upload.base_objects, work});
      }
      open = open_.insert_or_assign(session.id(), std::move(begun)).first;
    }
    if (!ended) return absl::OkStatus();

    const absl::Time began = open->second.began;
    Upload upload = std::move(open_.extract(open).mapped().upload);
    // The base may hold a write that came before it, which the transcript had not told of yet.
    const auto came_first = [&](const capture::WrittenFile& file) {
      return absl::FromUnixMillis(file.time_ms()) <= began + kClockSlack;
    };
    if (told - began < kPlausibleDelay &&
        absl::FromUnixMillis(turn.started_ms()) > began - kPlausibleDelay &&
        std::ranges::any_of(turn.files(), came_first)) {
      ABSL_ASSIGN_OR_RETURN(const OpenTurn again, Begin(turn, told, checkout, options));
      upload.snapshot.MergeFrom(again.upload.snapshot);
      upload.base_objects = again.upload.base_objects;
    }
    ABSL_ASSIGN_OR_RETURN(const CheckoutSnapshot taken, scanners_.Take(checkout, options));
    const bool known = session.repository_root() == checkout.root && !session.project().empty();
    api::RecordSnapshotRequest& request = *upload.snapshot.mutable_request();
    api::Snapshot& snapshot = *request.mutable_snapshot();
    snapshot.MergeFrom(DescribeSnapshot(
        taken, checkout, known ? session.project() : RememberedIdentity(checkout).key()));
    snapshot.set_session_id(session.id());
    snapshot.set_turn(turn.number());
    AddAuthorship(checkout.root, turn, request);
    Remember(snapshot);
    upload.objects = taken.objects;
    upload.work = work;
    uploader_.Add(std::move(upload));
    return absl::OkStatus();
  }

  absl::StatusOr<OpenTurn> Begin(const capture::Turn& turn, absl::Time told,
                                 const Checkout& checkout, TakeOptions options) {
    const bool over = turn.ended_ms() != 0;
    const absl::Time latest = absl::FromUnixMillis(over ? turn.ended_ms() : turn.started_ms());
    if (turn.started_ms() != 0 && absl::AbsDuration(told - latest) < kPlausibleDelay) {
      options.as_of = absl::FromUnixMillis(turn.started_ms() + 1);  // It was rounded down.
    } else if (over) {
      // The transcript's clock is not the files'. The turn began after the last one ended.
      options.as_of = LastSnapshotTime(checkout.root);
    }
    options.written = WrittenIn(checkout.root, turn);
    ABSL_ASSIGN_OR_RETURN(const CheckoutSnapshot base, scanners_.Take(checkout, options));
    OpenTurn begun{turn.number(), checkout.root, absl::Now()};
    begun.upload.snapshot.mutable_request()->mutable_snapshot()->set_base_tree(base.tree.Hex());
    begun.upload.base_objects = base.objects;
    return begun;
  }

  absl::Time LastSnapshotTime(const std::string& root) {
    const std::lock_guard lock(mutex_);
    const auto last = std::ranges::find(latest_, root, &api::Snapshot::root);
    return last == latest_.end() ? absl::InfinitePast() : FromTimestamp(last->taken_at());
  }

  void Remember(const api::Snapshot& snapshot) {
    const std::lock_guard lock(mutex_);
    std::erase_if(latest_, [&](const api::Snapshot& old) { return old.root() == snapshot.root(); });
    latest_.push_front(snapshot);
    if (latest_.size() > kMaxCheckoutsReported) latest_.pop_back();
  }

  Daemon& daemon_;
  Scanners scanners_;
  Uploader uploader_;
  std::map<std::string, OpenTurn> open_;  // By session.
  std::string failing_root_;
  std::mutex mutex_;
  std::deque<api::Snapshot> latest_;
};

const Registered<LiveTurnObserver> kObserver({[](const LiveTurn& live) {
  TurnEvents::Get().Add(live);
}});
const Registered<DaemonService> kService({kSnapshotService, &NewService<SnapshotService>});

}  // namespace
}  // namespace yoke
