// Finds the machine that a person named.

#ifndef YOKE_ROUTING_MACHINE_NAME_H_
#define YOKE_ROUTING_MACHINE_NAME_H_

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "routing/selector.h"

namespace yoke::routing {

// Its place in `machines`, which have an `id` and a `name`: by id, else name, else the id's start.
template <typename Named>
absl::StatusOr<size_t> FindMachine(const std::vector<Named>& machines, std::string_view reference) {
  constexpr size_t kShortestPrefix = 4;
  std::vector<size_t> found;
  const auto search = [&](auto matches) {
    if (!found.empty()) return;
    for (size_t i = 0; i < machines.size(); ++i) {
      if (matches(machines[i])) found.push_back(i);
    }
  };
  search([&](const Named& machine) { return machine.id == reference; });
  search([&](const Named& machine) { return absl::EqualsIgnoreCase(machine.name, reference); });
  search([&](const Named& machine) {
    return reference.size() >= kShortestPrefix && absl::StartsWithIgnoreCase(machine.id, reference);
  });
  if (found.size() == 1) return found[0];
  if (found.empty()) {
    return Refusal("machine_not_found",
                   absl::StrCat("No machine that you may use is called ", Quoted(reference), "."),
                   "Pass a name or an id that `yoke machines list` shows.",
                   absl::StatusCode::kNotFound);
  }
  std::ranges::sort(found, {}, [&](size_t i) { return std::string_view(machines[i].id); });
  return Refusal("relay_ambiguous",
                 absl::StrCat(found.size(), " machines answer to ", Quoted(reference), "."),
                 absl::StrCat("Pass an id, such as ", machines[found[0]].id, " or ",
                              machines[found[1]].id, "."));
}

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_MACHINE_NAME_H_
