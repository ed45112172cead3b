#include "relay/snapshot/file_table.h"

#include <utility>

namespace yoke {

const ScannedFile* FileTable::Find(std::string_view path) const {
  const auto found = files_.find(path);
  return found == files_.end() ? nullptr : &found->second;
}

std::optional<ScannedFile> FileTable::Set(std::string_view path,
                                          const std::optional<ScannedFile>& file) {
  // A first scan comes in order.
  const bool last = files_.empty() || files_.rbegin()->first < path;
  const auto at = last ? files_.end() : files_.lower_bound(path);
  std::optional<ScannedFile> old;
  if (at != files_.end() && at->first == path) old = at->second;
  if (file) {
    files_.insert_or_assign(at, std::string(path), *file);
  } else if (old) {
    files_.erase(at);
  }
  if (folders_.empty() || (old && file ? old->SameVersion(*file) : !old && !file)) return old;
  folders_.erase("");
  for (size_t end = 0; (end = path.find('/', end) + 1) != 0;) folders_.erase(path.substr(0, end));
  return old;
}

FileTable::Trees FileTable::Build(size_t id_size, ObjectContents& contents) {
  const Trees top = BuildFolder("", id_size);
  contents.reserve(contents.size() + folders_.size());
  for (const auto& [prefix, folder] : folders_) {
    contents.emplace(folder.ids.tree, folder.tree);
    if (folder.files_tree != nullptr) contents.emplace(folder.ids.files_tree, folder.files_tree);
  }
  return top;
}

FileTable::Trees FileTable::BuildFolder(const std::string& prefix, size_t id_size) {
  if (const auto built = folders_.find(prefix); built != folders_.end()) return built->second.ids;
  std::string tree, files_tree;
  for (auto at = files_.lower_bound(prefix); at != files_.end() && at->first.starts_with(prefix);) {
    const std::string_view rest = std::string_view(at->first).substr(prefix.size());
    const std::string_view name = rest.substr(0, rest.find('/'));
    uint32_t mode = kTreeMode;
    Trees ids;
    if (name.size() == rest.size()) {
      mode = at->second.mode;
      ids = {at->second.id, at->second.own_id};
      ++at;
    } else {
      const std::string path = at->first.substr(0, prefix.size() + name.size());
      at = files_.lower_bound(path + "0");  // '0' is the character after '/'.
      if (files_.contains(path)) continue;  // A file became a folder while we looked.
      ids = BuildFolder(path + "/", id_size);
    }
    AppendTreeEntry({mode, name, ids.tree}, tree);
    AppendTreeEntry({mode, name, ids.files_tree}, files_tree);
  }
  Folder& folder = folders_[prefix];
  folder.ids.tree = folder.ids.files_tree = HashObject(true, tree, id_size);
  if (files_tree != tree) {
    folder.ids.files_tree = HashObject(true, files_tree, id_size);
    folder.files_tree = std::make_shared<const std::string>(std::move(files_tree));
  }
  tree.shrink_to_fit();
  folder.tree = std::make_shared<const std::string>(std::move(tree));
  return folder.ids;
}

}  // namespace yoke
