// Policy: what in a steering report needs somebody to act.

#ifndef YOKE_ENGINE_STEERING_ALARMS_H_
#define YOKE_ENGINE_STEERING_ALARMS_H_

#include "yoke/api/steering/steering.pb.h"

namespace yoke {

// Fills `alarms` from the rest of the report, the most pressing first.
void RaiseAlarms(api::SteeringReport& report);

}  // namespace yoke

#endif  // YOKE_ENGINE_STEERING_ALARMS_H_
