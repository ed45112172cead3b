#include "yoke/engine/snapshots/objects.h"

#include <algorithm>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"

namespace yoke {
namespace {

constexpr int kMaxParts = 64;
constexpr size_t kIdsPerStatement = 256;
constexpr size_t kRowsPerInsert = 64;
constexpr size_t kMaxUnpackedBytesPerPut = size_t{256} << 20;

std::vector<ObjectId> IdsOf(std::span<const ObjectRef> objects) {
  std::vector<ObjectId> ids;
  ids.reserve(objects.size());
  for (const ObjectRef& object : objects) ids.push_back(object.id);
  return ids;
}

}  // namespace

absl::Status InvalidSnapshot(std::string_view what) {
  return Refusal("snapshot_invalid", absl::StrCat("The snapshot was not accepted: ", what, "."),
                 "Install the same version of Yoke here and on the server.",
                 absl::StatusCode::kInvalidArgument);
}

absl::Status StoredObjects::ForIds(std::string_view statement, std::span<const ObjectId> ids,
                                   RowVisitor visit) {
  for (; !ids.empty(); ids = ids.subspan(std::min(ids.size(), kIdsPerStatement))) {
    // Few distinct statements, so that each stays prepared.
    const size_t count = ids.size() == 1 ? 1 : ids.size() <= 32 ? 32 : kIdsPerStatement;
    std::vector<SqlValue> args = {account_id_};
    for (size_t i = 0; i < count; ++i) {
      args.emplace_back(Blob{ids[std::min(i, ids.size() - 1)].bytes()});
    }
    ABSL_RETURN_IF_ERROR(db_.ForEach(
        absl::StrCat(statement, " account_id = ? AND id IN (", Placeholders(count), ")"), args,
        visit));
  }
  return absl::OkStatus();
}

absl::StatusOr<absl::flat_hash_map<ObjectId, bool>> StoredObjects::Find(
    std::span<const ObjectId> ids) {
  absl::flat_hash_map<ObjectId, bool> found;
  ABSL_RETURN_IF_ERROR(ForIds("SELECT id, is_tree FROM snapshot_objects WHERE part = 0 AND", ids,
                              [&](const SqlRow& row) {
                                found[ObjectId::FromBytes(row.Text(0))] = row.Bool(1);
                                return absl::OkStatus();
                              }));
  return found;
}

absl::StatusOr<std::string> StoredObjects::ReadPart(const ObjectId& id, int part) {
  ABSL_ASSIGN_OR_RETURN(
      auto row,
      db_.QueryRow("SELECT data FROM snapshot_objects WHERE account_id = ? AND id = ? AND part = ?",
                   {account_id_, Blob{id.bytes()}, part}));
  if (!row) return MissingObject({id});
  return row->Text(0);
}

absl::StatusOr<api::ObjectParts> StoredObjects::ReadParts(std::span<const ObjectId> ids,
                                                          int first_part, size_t max_bytes) {
  api::ObjectParts result;
  size_t bytes = 0;
  while (!ids.empty()) {
    const auto batch = ids.first(std::min(ids.size(), kIdsPerStatement));
    ids = ids.subspan(batch.size());
    absl::flat_hash_map<ObjectId, SqlRow> rows;
    ABSL_RETURN_IF_ERROR(
        ForIds("SELECT id, is_tree, parts, CASE WHEN bytes <= 32768 THEN data END "
               "FROM snapshot_objects WHERE part = 0 AND",
               batch, [&](SqlRow& row) {
                 const ObjectId id = ObjectId::FromBytes(row.Text(0));
                 rows[id] = std::move(row);
                 return absl::OkStatus();
               }));
    for (const ObjectId& id : batch) {
      const auto found = rows.find(id);
      if (found == rows.end()) return MissingObject({id});
      const SqlRow& row = found->second;
      for (int number = std::exchange(first_part, 0); number < row.Int(2); ++number) {
        api::ObjectPart& part = *result.add_parts();
        part.set_id(id.bytes());
        part.set_is_tree(row.Bool(1));
        part.set_part(number);
        part.set_parts(static_cast<int>(row.Int(2)));
        if (number == 0 && !row.IsNull(3)) {
          part.set_data(row.Text(3));
        } else {
          ABSL_ASSIGN_OR_RETURN(*part.mutable_data(), ReadPart(id, number));
        }
        bytes += part.data().size();
        if (bytes >= max_bytes) return result;
      }
    }
  }
  return result;
}

absl::StatusOr<std::string> StoredObjects::Assemble(const api::ObjectPart& first, bool is_tree) {
  const ObjectId id = ObjectId::FromBytes(first.id());
  if (first.parts() == 1) return DecompressObject(id, is_tree, first.data());
  std::string compressed = first.data();
  for (int part = 1; part < first.parts(); ++part) {
    ABSL_ASSIGN_OR_RETURN(const std::string data, ReadPart(id, part));
    compressed += data;
    if (compressed.size() > 2 * kMaxObjectBytes) return InvalidSnapshot("an object is too large");
  }
  return DecompressObject(id, is_tree, compressed);
}

absl::Status StoredObjects::Read(std::span<const ObjectRef> objects, Receiver receive) {
  const std::vector<ObjectId> ids = IdsOf(objects);
  for (size_t next = 0; next < objects.size();) {
    ABSL_ASSIGN_OR_RETURN(const auto batch, ReadParts(std::span(ids).subspan(next), 0, 1 << 20));
    for (const api::ObjectPart& part : batch.parts()) {
      if (part.part() != 0) continue;
      ABSL_ASSIGN_OR_RETURN(std::string content, Assemble(part, objects[next].is_tree));
      ABSL_RETURN_IF_ERROR(receive(objects[next++], std::move(content)));
    }
  }
  return absl::OkStatus();
}

absl::Status StoredObjects::Insert(std::span<const api::ObjectPart* const> parts) {
  while (!parts.empty()) {
    const size_t count = parts.size() >= kRowsPerInsert ? kRowsPerInsert : 1;
    std::string sql = "INSERT INTO snapshot_objects VALUES ";
    std::vector<SqlValue> args;
    for (const api::ObjectPart* part : parts.first(count)) {
      sql += args.empty() ? "(?,?,?,?,?,?,?)" : ",(?,?,?,?,?,?,?)";
      args.insert(args.end(), {account_id_, Blob{part->id()}, part->part(), part->parts(),
                               part->is_tree(), part->data().size(), Blob{part->data()}});
    }
    // Only a part of an unfinished object is ever replaced.
    sql +=
        " ON CONFLICT (account_id, id, part) DO UPDATE SET bytes = excluded.bytes, "
        "data = excluded.data";
    ABSL_RETURN_IF_ERROR(db_.Exec(sql, args));
    parts = parts.subspan(count);
  }
  return absl::OkStatus();
}

absl::Status StoredObjects::Put(const api::ObjectParts& parts) {
  std::vector<ObjectId> ids;
  for (const api::ObjectPart& part : parts.parts()) {
    if (ids.emplace_back(ObjectId::FromBytes(part.id())).empty() || part.part() < 0 ||
        part.part() >= part.parts() || part.parts() > kMaxParts) {
      return InvalidSnapshot("an object has a bad id or part number");
    }
  }
  ABSL_ASSIGN_OR_RETURN(auto whole, Find(ids));
  absl::flat_hash_map<ObjectId, bool> needed;
  std::vector<const api::ObjectPart*> rows;
  size_t unpacked_bytes = 0;
  for (size_t i = 0; i < ids.size(); ++i) {
    const api::ObjectPart* part = &parts.parts(static_cast<int>(i));
    if (whole.contains(ids[i])) continue;
    if (part->part() != 0) {
      ABSL_RETURN_IF_ERROR(Insert({&part, 1}));
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(const std::string content, Assemble(*part, part->is_tree()));
    unpacked_bytes += content.size();
    if (unpacked_bytes > kMaxUnpackedBytesPerPut) return InvalidSnapshot("too much came at once");
    whole[ids[i]] = part->is_tree();
    rows.push_back(part);
    if (!part->is_tree()) continue;
    ABSL_ASSIGN_OR_RETURN(const auto entries, ParseTree(content, ids[i].size()));
    for (const auto& [mode, name, id] : entries) {
      if (mode == kGitlinkMode) continue;
      if (needed.try_emplace(id, mode == kTreeMode).first->second != (mode == kTreeMode)) {
        return InvalidSnapshot("an object is both a file and a folder");
      }
    }
  }
  std::vector<ObjectId> older;
  for (const auto& [id, is_tree] : needed) {
    if (!whole.contains(id)) older.push_back(id);
  }
  ABSL_ASSIGN_OR_RETURN(auto found, Find(older));
  whole.merge(found);
  for (const auto& [id, is_tree] : needed) {
    const auto child = whole.find(id);
    if (child == whole.end() || child->second != is_tree) return MissingObject({id});
  }
  return Insert(rows);
}

absl::Status StoredObjects::Reach(const ObjectId& tree, absl::flat_hash_set<ObjectId>& reached,
                                  absl::FunctionRef<void(const ObjectId&)> found) {
  if (tree.empty() || !reached.insert(tree).second) return absl::OkStatus();
  found(tree);
  std::vector<ObjectRef> level = {{tree, true}};
  const auto visit = [&](const ObjectRef&, const std::string& content) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const auto entries, ParseTree(content, tree.size()));
    for (const auto& [mode, name, id] : entries) {
      if (mode == kGitlinkMode || !reached.insert(id).second) continue;
      found(id);
      if (mode == kTreeMode) level.push_back({id, true});
    }
    return absl::OkStatus();
  };
  while (!level.empty()) ABSL_RETURN_IF_ERROR(Read(std::exchange(level, {}), visit));
  return absl::OkStatus();
}

absl::StatusOr<absl::flat_hash_map<ObjectId, int64_t>> StoredObjects::Sizes() {
  absl::flat_hash_map<ObjectId, int64_t> sizes;
  ABSL_RETURN_IF_ERROR(db_.ForEach("SELECT id, bytes FROM snapshot_objects WHERE account_id = ?",
                                   {account_id_}, [&](const SqlRow& row) {
                                     sizes[ObjectId::FromBytes(row.Text(0))] += row.Int(1);
                                     return absl::OkStatus();
                                   }));
  return sizes;
}

absl::Status StoredObjects::Remove(std::span<const ObjectId> ids) {
  return ForIds("DELETE FROM snapshot_objects WHERE", ids,
                [](const SqlRow&) { return absl::OkStatus(); });
}

}  // namespace yoke
