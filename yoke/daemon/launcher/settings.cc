#include "yoke/daemon/launcher/settings.h"

namespace yoke {
namespace {

const Registered<Setting> kLease(kLaunchLeaseSeconds);

}  // namespace
}  // namespace yoke
