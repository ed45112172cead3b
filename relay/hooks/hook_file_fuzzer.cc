#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/json.h"
#include "relay/hooks/harness_api.h"
#include "relay/hooks/managed_block.h"

namespace yoke {
namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

void CheckHookFile(const HookFormat& format, const Json& file) {
  const bool sound = JudgeHookFile(format, file, "").empty();
  Json repaired = file;
  RepairHookFile(format, repaired);
  Require(!sound || JudgeHookFile(format, repaired, "").empty());

  Json added = file;
  if (!AddYokeHooks(format, HookLevel::kProject, "file", added).ok()) return Require(added == file);
  Require(!sound || JudgeHookFile(format, added, "").empty());
  Json twice = added;
  Require(AddYokeHooks(format, HookLevel::kProject, "file", twice).ok() && twice == added);
  RemoveYokeHooks(format, twice);
  Require(YokeHookHandlers(format, twice).empty());
}

void CheckManagedBlock(std::string_view text) {
  const auto block = FindManagedBlock(text, "file");
  if (!block.ok() || block->has_value()) return;
  const std::string with = WithManagedBlock(text, std::nullopt, "rules\n");
  const auto found = FindManagedBlock(with, "file");
  Require(found.ok() && found->has_value() && WithoutManagedBlock(with, **found) == text);
}

}  // namespace
}  // namespace yoke

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  yoke::CheckManagedBlock(input);
  if (const auto file = yoke::ParseJson(input, "file"); file.ok()) {
    for (const yoke::HookHarness* harness : yoke::AllHookHarnesses()) {
      yoke::CheckHookFile(harness->format, *file);
    }
  }
  return 0;
}
