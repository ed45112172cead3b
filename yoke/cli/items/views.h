// Items and the frontier as people read them.

#ifndef YOKE_CLI_ITEMS_VIEWS_H_
#define YOKE_CLI_ITEMS_VIEWS_H_

#include <string>

#include "base/terminal.h"
#include "yoke/api/items/items.pb.h"

namespace yoke {

void RenderItem(const api::Item& item, Terminal& out);
void RenderItemRows(const google::protobuf::RepeatedPtrField<api::Item>& items, Terminal& out);
void RenderFrontier(const api::Frontier& frontier, Terminal& out);

// The text of BOARD.md. It depends on the frontier alone, so an unchanged board keeps its bytes.
std::string BoardMarkdown(const api::Frontier& frontier);

}  // namespace yoke

#endif  // YOKE_CLI_ITEMS_VIEWS_H_
