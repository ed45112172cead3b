#ifndef YOKE_CLI_HANDOFFS_RENDER_H_
#define YOKE_CLI_HANDOFFS_RENDER_H_

#include "base/terminal.h"
#include "yoke/api/handoffs/handoffs.pb.h"

namespace yoke {

void RenderGiven(const api::GivenHandoff& given, Terminal& out);
void RenderTaken(const api::TakenHandoff& taken, Terminal& out);
void RenderReported(const api::GivenHandoff& reported, Terminal& out);
void RenderPulled(const api::PulledHandoff& pulled, Terminal& out);
void RenderHandoffs(const api::HandoffList& list, Terminal& out);
void RenderShown(const api::ShownHandoff& shown, Terminal& out);
void RenderChanged(const api::Handoff& handoff, Terminal& out);

}  // namespace yoke

#endif  // YOKE_CLI_HANDOFFS_RENDER_H_
