// How snapshots and the history of files read in a terminal.

#ifndef YOKE_CLI_SNAPSHOTS_RENDER_H_
#define YOKE_CLI_SNAPSHOTS_RENDER_H_

#include <string>

#include "base/terminal.h"
#include "yoke/api/snapshots/snapshots.pb.h"

namespace yoke {

void RenderWhy(const api::FileHistory& history, Terminal& out);
void RenderFileTurns(const api::FileHistory& history, Terminal& out);
void RenderTurnDiff(const api::TurnDiff& diff, Terminal& out);
void RenderRestored(const api::RestoredSnapshot& restored, Terminal& out);
void RenderCollected(const api::CollectedSnapshots& collected, Terminal& out);

// "a.bin (over 100 MiB), data (over the budget) and 3 more". Empty if nothing was left out.
std::string DescribeLeftOut(const api::Snapshot& snapshot);

}  // namespace yoke

#endif  // YOKE_CLI_SNAPSHOTS_RENDER_H_
