#include "relay/snapshot/checkout_objects.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"

namespace yoke {
namespace {

constexpr size_t kGitBatch = 2048;

}  // namespace

std::optional<std::string> CheckoutObjects::ReadWithoutGit(const ObjectRef& object) const {
  if (const auto held = contents_.find(object.id); held != contents_.end()) return *held->second;
  std::optional<std::string> content = ReadFileOrLink(JoinPath(root_, object.path));
  const auto matches = [&] { return HashObject(false, *content, object.id.size()) == object.id; };
  if (!content || matches()) return content;
  content = WithoutCarriageReturns(*content);
  return matches() ? content : std::nullopt;
}

absl::Status CheckoutObjects::Read(std::span<const ObjectRef> objects, Receiver receive) {
  while (!objects.empty()) {
    if (auto content = ReadWithoutGit(objects.front())) {
      ABSL_RETURN_IF_ERROR(receive(objects.front(), *std::move(content)));
      objects = objects.subspan(1);
      continue;
    }
    // Starting git costs as much as reading hundreds of files, so it gets all that it can answer.
    const auto batch = objects.first(std::min(objects.size(), kGitBatch));
    ABSL_ASSIGN_OR_RETURN(const auto sizes, repository_.Sizes(batch));
    std::vector<ObjectRef> from_git;
    for (size_t i = 0; i < batch.size(); ++i) {
      if (sizes[i]) from_git.push_back(batch[i]);
    }
    size_t next = 0;
    const auto read_others = [&]() -> absl::Status {
      for (; next < batch.size() && !sizes[next]; ++next) {
        auto content = ReadWithoutGit(batch[next]);
        if (!content) return MissingObject(batch[next]);
        ABSL_RETURN_IF_ERROR(receive(batch[next], *std::move(content)));
      }
      return absl::OkStatus();
    };
    ABSL_RETURN_IF_ERROR(
        repository_.Read(from_git, [&](const ObjectRef&, std::string content) -> absl::Status {
          ABSL_RETURN_IF_ERROR(read_others());
          return receive(batch[next++], std::move(content));
        }));
    ABSL_RETURN_IF_ERROR(read_others());
    objects = objects.subspan(batch.size());
  }
  return absl::OkStatus();
}

std::optional<std::string> ReadFileOrLink(const std::string& path) {
  const Fd file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file.valid()) {
    char target[PATH_MAX];
    const ssize_t size = readlink(path.c_str(), target, sizeof target);
    return size < 0 ? std::nullopt : std::optional(std::string(target, size));
  }
  struct stat status = {};
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
      static_cast<size_t>(status.st_size) > kMaxObjectBytes) {
    return std::nullopt;
  }
  auto content = ReadAt(file.get(), path, 0, status.st_size);
  return content.ok() ? std::optional(*std::move(content)) : std::nullopt;
}

std::string WithoutCarriageReturns(std::string_view content) {
  return absl::StrReplaceAll(content, {{"\r\n", "\n"}});
}

}  // namespace yoke
