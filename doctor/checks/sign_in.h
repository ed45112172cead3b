// The verdict on one command line's sign-in, which the computer's and the session's checks share.

#ifndef YOKE_DOCTOR_CHECKS_SIGN_IN_H_
#define YOKE_DOCTOR_CHECKS_SIGN_IN_H_

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "routing/machine.h"

namespace yoke::doctor {

inline absl::Status SignInProblem(const routing::SurfaceReading& reading) {
  if (reading.sign_in == routing::SignIn::kSignedIn) return absl::OkStatus();
  if (reading.sign_in == routing::SignIn::kSignedOut) {
    return Refusal("signed_out", reading.surface + " is signed out.",
                   absl::StrCat("Run `", reading.login_command,
                                "`, or if a variable signs it in, restart the relay from a shell "
                                "that has it. Then run `yoke relay probe-models`."));
  }
  return Refusal("sign_in_unknown",
                 absl::StrCat(reading.surface, " has not said whether it is signed in (",
                              reading.listing.reason, ")."),
                 "See that it starts, then run `yoke relay probe-models`.");
}

}  // namespace yoke::doctor

#endif  // YOKE_DOCTOR_CHECKS_SIGN_IN_H_
