#include "relay/snapshot/git_objects.h"

#include "absl/status/status_macros.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace yoke {
namespace {

constexpr uint64_t kBatchBytes = uint64_t{16} << 20;

}  // namespace

absl::StatusOr<std::string> GitObjects::CatFile(const std::string& mode,
                                                std::span<const ObjectRef> objects) {
  std::string input;
  for (const ObjectRef& object : objects) absl::StrAppend(&input, object.id.Hex(), "\n");
  ABSL_ASSIGN_OR_RETURN(Command command,
                        scratch_->NeutralGit(objects[0].id.size(), {"cat-file", "--buffer", mode}));
  (*command.environment)["GIT_OBJECT_DIRECTORY"] = folder_;
  return RunForOutput(command, {.input = input});
}

absl::StatusOr<std::vector<std::optional<uint64_t>>> GitObjects::Sizes(
    std::span<const ObjectRef> objects) {
  std::vector<std::optional<uint64_t>> sizes;
  if (objects.empty() || !IsDirectory(folder_)) return decltype(sizes)(objects.size());
  ABSL_ASSIGN_OR_RETURN(const std::string output, CatFile("--batch-check=%(objectsize)", objects));
  for (const std::string_view line : absl::StrSplit(output, '\n', absl::SkipEmpty())) {
    uint64_t size = 0;
    sizes.push_back(absl::SimpleAtoi(line, &size) ? std::optional(size) : std::nullopt);
  }
  sizes.resize(objects.size());
  return sizes;
}

absl::Status GitObjects::Read(std::span<const ObjectRef> objects, Receiver receive) {
  ABSL_ASSIGN_OR_RETURN(const auto sizes, Sizes(objects));
  for (size_t begin = 0, end = 0; begin < objects.size(); begin = end) {
    for (uint64_t bytes = 0; end < objects.size() && bytes < kBatchBytes; bytes += *sizes[end++]) {
      if (!sizes[end] || *sizes[end] > kMaxObjectBytes) return MissingObject(objects[end]);
    }
    // With this format, each content comes after a line of one dot and before a newline.
    ABSL_ASSIGN_OR_RETURN(const std::string output,
                          CatFile("--batch=.", objects.subspan(begin, end - begin)));
    for (size_t i = begin, at = 2; i < end; at += *sizes[i++] + 3) {
      std::string content = at <= output.size() ? output.substr(at, *sizes[i]) : "";
      if (HashObject(objects[i].is_tree, content, objects[i].id.size()) != objects[i].id) {
        return MissingObject(objects[i]);
      }
      ABSL_RETURN_IF_ERROR(receive(objects[i], std::move(content)));
    }
  }
  return absl::OkStatus();
}

}  // namespace yoke
