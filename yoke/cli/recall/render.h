#ifndef YOKE_CLI_RECALL_RENDER_H_
#define YOKE_CLI_RECALL_RENDER_H_

#include "base/terminal.h"
#include "yoke/api/recall/recall.pb.h"

namespace yoke {

void RenderPs(const api::PsResult& result, Terminal& out);
void RenderSearch(const api::SearchResult& result, Terminal& out);
void RenderContinue(const api::ContinueResult& result, Terminal& out);

}  // namespace yoke

#endif  // YOKE_CLI_RECALL_RENDER_H_
