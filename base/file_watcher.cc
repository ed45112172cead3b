#include "base/file_watcher.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "base/refusal.h"

namespace yoke {

absl::StatusOr<FileWatcher> FileWatcher::Create() {
  Fd fd(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  if (!fd.valid()) return SystemError(errno, "watch", "files");
  return FileWatcher(std::move(fd));
}

absl::Status FileWatcher::Watch(const std::string& directory) {
  const int watch = inotify_add_watch(fd(), directory.c_str(),
                                      IN_ONLYDIR | IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE |
                                          IN_ATTRIB | IN_MOVE | IN_DELETE | IN_MOVE_SELF);
  if (watch < 0 && errno == ENOSPC) {
    return Refusal("watch_limit_reached", absl::StrCat("Cannot watch ", directory, " as well."),
                   "Raise the kernel setting fs.inotify.max_user_watches.");
  }
  if (watch < 0) return SystemError(errno, "watch", directory);
  directories_[watch] = directory;
  return absl::OkStatus();
}

FileChanges FileWatcher::Drain() {
  FileChanges result;
  alignas(inotify_event) char buffer[1 << 16];
  for (ssize_t size = 0; (size = read(fd(), buffer, sizeof buffer)) > 0;) {
    for (const char* at = buffer; at < buffer + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      at += sizeof(inotify_event) + event->len;
      if ((event->mask & (IN_Q_OVERFLOW | IN_MOVE_SELF | IN_UNMOUNT)) != 0)
        result.incomplete = true;
      if ((event->mask & IN_IGNORED) != 0) directories_.erase(event->wd);
      const auto directory = directories_.find(event->wd);
      if (event->len == 0 || directory == directories_.end()) continue;
      std::string path = JoinPath(directory->second, event->name);
      const bool is_directory = (event->mask & IN_ISDIR) != 0;
      if (result.changes.empty() || result.changes.back().path != path ||
          result.changes.back().is_directory != is_directory) {
        result.changes.push_back({std::move(path), is_directory});
      }
    }
  }
  return result;
}

}  // namespace yoke
