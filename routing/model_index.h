// Which machines list which models, for one surface.
//
// A model's "family" on a machine is the few entries that can bear on it there: itself, its effort
// variants and its aliases. Equal families are kept once, so a decision resolves each only once
// however many machines there are and however long their lists.

#ifndef YOKE_ROUTING_MODEL_INDEX_H_
#define YOKE_ROUTING_MODEL_INDEX_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "routing/availability.h"
#include "routing/selector.h"
#include "routing/surface.h"

namespace yoke::routing {

class ModelIndex {
 public:
  struct Posting {
    uint32_t machine;
    uint32_t family;
  };
  static constexpr uint32_t kNoFamily = 0;  // It has no entries.

  // Replaces the machine's models.
  void Put(const Surface& surface, uint32_t machine, std::span<const ModelEntry> models) {
    if (names_of_.size() <= machine) names_of_.resize(machine + 1);
    std::vector<uint32_t>& names = names_of_[machine];
    for (const uint32_t name : names) postings_[name].erase(Place(postings_[name], machine));
    names.clear();

    std::vector<const Entries::value_type*> aliases;
    const auto add = [&](uint32_t name, const ModelEntry& entry) {
      if (building_[name].empty()) names.push_back(name);
      if (std::ranges::count(building_[name], &entry) == 0) building_[name].push_back(&entry);
    };
    for (const ModelEntry& model : models) {
      const auto [entry, is_new] = entries_.try_emplace(model);
      if (is_new) entry->second = NamesOf(surface, model);
      for (const uint32_t name : entry->second) add(name, entry->first);
      if (!model.resolved_model.empty() || model.is_default) aliases.push_back(&*entry);
    }
    // To exclude one name of a model is to exclude them all, so each must see the others.
    for (const auto* alias : aliases) {
      const ModelEntry& entry = alias->first;
      const Family others = building_[Name(
          surface, entry.resolved_model.empty() ? entry.model : entry.resolved_model)];
      for (const uint32_t name : alias->second) {
        for (const ModelEntry* other : others) add(name, *other);
      }
    }
    for (const uint32_t name : names) {
      const auto [family, is_new] = family_ids_.try_emplace(building_[name], families_.size());
      if (is_new) families_.push_back(building_[name]);
      building_[name].clear();
      postings_[name].insert(Place(postings_[name], machine), {machine, family->second});
    }
  }

  // The machines that list `model`, in order. The empty model is the vendor's default.
  std::span<const Posting> Find(const Surface& surface, std::string_view model) const {
    const auto found = name_ids_.find(Key(surface, model));
    if (found == name_ids_.end()) return {};
    return postings_[found->second];
  }

  uint32_t FamilyOn(const Surface& surface, std::string_view model, uint32_t machine) const {
    const std::span<const Posting> postings = Find(surface, model);
    const auto found = std::ranges::lower_bound(postings, machine, {}, &Posting::machine);
    return found != postings.end() && found->machine == machine ? found->family : kNoFamily;
  }

  std::span<const ModelEntry* const> entries(uint32_t family) const { return families_[family]; }

 private:
  using Family = absl::InlinedVector<const ModelEntry*, 2>;
  using Names = absl::InlinedVector<uint32_t, 4>;
  using Entries = absl::node_hash_map<ModelEntry, Names>;

  static std::vector<Posting>::const_iterator Place(const std::vector<Posting>& postings,
                                                    uint32_t machine) {
    if (postings.empty() || postings.back().machine < machine) return postings.end();
    return std::ranges::lower_bound(postings, machine, {}, &Posting::machine);
  }

  static std::string Key(const Surface& surface, std::string_view model) {
    return absl::AsciiStrToLower(Undated(BareModel(surface, model)));
  }

  uint32_t Name(const Surface& surface, std::string_view model) {
    const auto [name, is_new] = name_ids_.try_emplace(Key(surface, model), postings_.size());
    if (is_new) {
      postings_.emplace_back();
      building_.emplace_back();
    }
    return name->second;
  }

  Names NamesOf(const Surface& surface, const ModelEntry& entry) {
    Names names = {Name(surface, entry.model)};
    if (entry.is_default) names.push_back(Name(surface, ""));
    if (!entry.resolved_model.empty()) names.push_back(Name(surface, entry.resolved_model));
    if (const Variant variant = SplitVariant(surface, entry.model); !variant.effort.empty()) {
      names.push_back(Name(surface, absl::StrCat(variant.stem, variant.suffixes)));
    }
    return names;
  }

  Entries entries_;
  absl::flat_hash_map<std::string, uint32_t> name_ids_;
  std::vector<std::vector<Posting>> postings_;  // By name.
  std::vector<Family> building_;                // By name; empty outside Put().
  absl::flat_hash_map<Family, uint32_t> family_ids_;
  std::vector<Family> families_ = {Family()};
  std::vector<std::vector<uint32_t>> names_of_;  // By machine.
};

}  // namespace yoke::routing

#endif  // YOKE_ROUTING_MODEL_INDEX_H_
