// Catching up once, with or without the daemon.

#ifndef YOKE_CLIENT_CAPTURE_SYNC_H_
#define YOKE_CLIENT_CAPTURE_SYNC_H_

#include <string>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "relay/capture/capturer.h"
#include "relay/capture/login.h"
#include "yoke/api/capture/capture.pb.h"
#include "yoke/client/client.h"

namespace yoke {

// Refuses with `not_logged_in`.
absl::StatusOr<CaptureLogin> RequireCaptureLogin();

// Captures all that was written before the call; with `conversation_id`, only of that conversation.
// A running daemon does it, so that it sees the turns end. `client` is on the login's connection.
absl::StatusOr<api::CaptureSyncResult> SyncCapture(Client& client,
                                                   const api::CaptureSyncRequest& request,
                                                   const PassOptions& options = {});

// The same, by `capturer`.
absl::StatusOr<api::CaptureSyncResult> SyncWith(Capturer& capturer, const CaptureLogin& login,
                                                const api::CaptureSyncRequest& request,
                                                const PassOptions& options);

// Held by a command while it imports, so that the daemon does not do the same work beside it.
// Nothing depends on it for being right.
absl::StatusOr<Fd> LockImport(bool wait);

}  // namespace yoke

#endif  // YOKE_CLIENT_CAPTURE_SYNC_H_
