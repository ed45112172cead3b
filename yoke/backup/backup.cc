#include "yoke/backup/backup.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/id.h"
#include "base/refusal.h"
#include "yoke/backup/tables.h"

namespace yoke {
namespace {

// What exists as soon as a computer has joined, and so does not count as work.
constexpr std::string_view kSetUpTables[] = {"accounts", "devices",        "invitations",
                                             "machines", "machine_models", "meter_samples"};

bool IsDerived(std::string_view table) {
  return std::ranges::any_of(Registered<Domain>::All(), [&](const Domain& domain) {
    return std::ranges::count(domain.derived_tables, table) > 0;
  });
}

// Every table of a store, in one transaction for each file.
class WholeStore {
 public:
  absl::Status Open(Store& store, bool one_file, bool write) {
    // Reading a partition migrates it. The archive is locked first, as an import of sessions does.
    if (one_file)
      ABSL_RETURN_IF_ERROR(Transaction(store, Partition::kArchive, false).Exec("SELECT 1"));
    for (const Partition partition : {Partition::kArchive, Partition::kMain}) {
      if (partition == Partition::kArchive && (one_file || store.dialect() == Dialect::kPostgres))
        continue;
      transactions_.push_back(std::make_unique<Transaction>(store, partition, write));
      ABSL_ASSIGN_OR_RETURN(const std::vector<StoredTable> found,
                            ListTables(*transactions_.back()));
      tables.insert(tables.end(), found.begin(), found.end());
    }
    return absl::OkStatus();
  }

  Transaction& main() { return *transactions_.back(); }

  absl::Status CopyFrom(WholeStore& source, std::string_view account_id) {
    const std::string own =
        absl::StrCat("account_id = '", absl::StrReplaceAll(account_id, {{"'", "''"}}), "'");
    for (const StoredTable& table : tables) {
      if (IsDerived(table.name)) continue;
      const auto from = std::ranges::find(source.tables, table.name, &StoredTable::name);
      if (from == source.tables.end())
        return absl::InternalError("No table " + table.name + " to copy.");
      ABSL_RETURN_IF_ERROR(
          CopyRows(*from->db, table,
                   account_id.empty() ? "1 = 1"
                   : table.name == "projects"
                       ? "id IN (SELECT project_id FROM project_members WHERE " + own + ")"
                       : own));
    }
    return absl::OkStatus();
  }

  absl::Status Commit() {
    for (const auto& transaction : transactions_) ABSL_RETURN_IF_ERROR(transaction->Commit());
    return absl::OkStatus();
  }

  std::vector<StoredTable> tables;

 private:
  std::vector<std::unique_ptr<Transaction>> transactions_;
};

// A private folder that is removed with this object.
struct Scratch {
  explicit Scratch(std::string_view beside)
      : path(JoinPath(Dirname(beside), ".yoke-" + RandomHex(6))) {}
  ~Scratch() { RemoveTree(path).IgnoreError(); }

  std::string path;
  std::string file = JoinPath(path, "universe.db");
};

absl::Status CheckEmpty(const WholeStore& store) {
  for (const StoredTable& table : store.tables) {
    if (IsDerived(table.name)) continue;
    const bool set_up = std::ranges::count(kSetUpTables, table.name) > 0;
    if (set_up && table.name != "accounts") continue;
    ABSL_ASSIGN_OR_RETURN(const int64_t any,
                          table.db->QueryInt(absl::StrCat("SELECT 1 FROM ", table.name,
                                                          " LIMIT 1 OFFSET ", set_up ? 1 : 0)));
    if (any == 0) continue;
    return Refusal(
        "universe_not_empty",
        absl::StrCat("This universe is in use (it has ", table.name, "). Nothing was changed."),
        "Import into a new connection, or export this one first and then pass --replace.");
  }
  return absl::OkStatus();
}

absl::Status Replace(WholeStore& target, WholeStore& source) {
  constexpr char kOwner[] = "(SELECT account_id FROM accounts ORDER BY n LIMIT 1)";
  ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> devices,
                        target.main().Query(absl::StrCat(
                            "SELECT machine_id, name, token_sha256, joined_at FROM devices "
                            "WHERE revoked_at IS NULL AND account_id = ",
                            kOwner)));
  for (const StoredTable& table : target.tables | std::views::reverse) {
    ABSL_RETURN_IF_ERROR(table.db->Exec("DELETE FROM " + table.name));
  }
  ABSL_RETURN_IF_ERROR(target.CopyFrom(source, ""));
  ABSL_RETURN_IF_ERROR(target.main().Exec(
      absl::StrCat("UPDATE accounts SET administrator = 1 WHERE account_id = ", kOwner)));
  for (const SqlRow& device : devices) {
    ABSL_RETURN_IF_ERROR(
        target.main().Exec("DELETE FROM devices WHERE machine_id = ?", {device.Text(0)}));
    ABSL_RETURN_IF_ERROR(target.main().Exec(
        absl::StrCat("INSERT INTO devices VALUES (?, ", kOwner, ", ?, ?, ?, NULL)"),
        {device.Text(0), device.Text(1), device.Text(2), device.Int(3)}));
  }
  return target.Commit();
}

absl::Status RebuildDerived(Universe& universe) {
  std::vector<const Domain*> domains;
  for (const Domain& domain : Registered<Domain>::All()) {
    if (domain.rebuild != nullptr) domains.push_back(&domain);
  }
  std::ranges::sort(domains, {}, &Domain::rebuild_order);
  ABSL_ASSIGN_OR_RETURN(const std::vector<SqlRow> accounts,
                        Transaction(universe.store(), Partition::kMain, false)
                            .Query("SELECT account_id FROM accounts"));
  for (const SqlRow& account : accounts) {
    const Caller caller{.account_id = account.Text(0), .holds_store = true};
    for (const Domain* domain : domains) {
      std::string cursor, next;
      for (bool done = false; !done; cursor = next) {
        ABSL_RETURN_IF_ERROR(
            universe.Transact(caller, Effect::kWritesArchive, [&](Call& call) -> absl::Status {
              next = cursor;
              ABSL_ASSIGN_OR_RETURN(done, domain->rebuild(call, next));
              return absl::OkStatus();
            }));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status NotAnExport(std::string_view why) {
  return Refusal("export_invalid", absl::StrCat("The file is ", why, ". Nothing was changed."),
                 "Use a whole file from: yoke universe export FILE",
                 absl::StatusCode::kInvalidArgument);
}

}  // namespace

absl::Status CheckExportPath(const std::string& path) {
  if (!Exists(path)) return absl::OkStatus();
  return Refusal("file_exists", path + " exists.", "Choose another name, or remove it.",
                 absl::StatusCode::kAlreadyExists);
}

absl::Status ExportUniverse(Universe& universe, const std::string& path,
                            std::string_view account_id) {
  const Scratch scratch(path);
  {
    Universe file(NewSqliteFileDriver(scratch.file));
    WholeStore source, target;
    ABSL_RETURN_IF_ERROR(source.Open(universe.store(), false, false));
    ABSL_RETURN_IF_ERROR(target.Open(file.store(), true, true));
    ABSL_RETURN_IF_ERROR(target.CopyFrom(source, account_id));
    ABSL_RETURN_IF_ERROR(target.Commit());
    ABSL_RETURN_IF_ERROR(file.store().Scrub(Partition::kMain));  // Empties the log into the file.
  }
  return rename(scratch.file.c_str(), path.c_str()) == 0 ? absl::OkStatus()
                                                         : SystemError(errno, "write", path);
}

absl::Status ImportUniverse(Universe& universe, const std::string& path, bool replace) {
  ABSL_ASSIGN_OR_RETURN(const Fd original, OpenFile(path, O_RDONLY));
  ABSL_ASSIGN_OR_RETURN(const std::string magic, ReadAt(original.get(), path, 0, 15));
  if (magic != "SQLite format 3") return NotAnExport("not an export");
  // A copy, because an older export is migrated when it is opened. The file's own folder may be
  // read-only.
  const Scratch scratch(access(std::string(Dirname(path)).c_str(), W_OK) == 0
                            ? path
                            : (std::filesystem::temp_directory_path() / "x").native());
  ABSL_RETURN_IF_ERROR(MakeDirectories(scratch.path));
  std::error_code error;
  std::filesystem::copy_file(path, scratch.file, error);
  if (!error) std::filesystem::permissions(scratch.file, std::filesystem::perms{0600}, error);
  if (error) return SystemError(error.value(), "copy the export to", scratch.file);
  {
    Universe file(NewSqliteFileDriver(scratch.file));
    WholeStore source, target;
    absl::Status opened = source.Open(file.store(), true, false);
    if (RefusalCode(opened) == "store_damaged") return NotAnExport("damaged or cut short");
    ABSL_RETURN_IF_ERROR(opened);
    const auto sound = source.main().QueryInt("SELECT quick_check = 'ok' FROM pragma_quick_check");
    if (sound.value_or(0) != 1) return NotAnExport("damaged or cut short");
    ABSL_ASSIGN_OR_RETURN(const int64_t accounts,
                          source.main().QueryInt("SELECT COUNT(*) FROM accounts"));
    if (accounts == 0) return NotAnExport("empty, or not an export");
    ABSL_RETURN_IF_ERROR(target.Open(universe.store(), false, true));
    if (!replace) ABSL_RETURN_IF_ERROR(CheckEmpty(target));
    ABSL_RETURN_IF_ERROR(Replace(target, source));
  }
  return RebuildDerived(universe);
}

absl::Status CheckSoleAccount(Universe& universe) {
  ABSL_ASSIGN_OR_RETURN(const int64_t accounts,
                        Transaction(universe.store(), Partition::kMain, false)
                            .QueryInt("SELECT COUNT(*) FROM accounts"));
  if (accounts == 1) return absl::OkStatus();
  return Refusal("permission_denied",
                 "This server has other accounts, whose data an import would replace.",
                 "On the server's computer, run: yoke-server import --data DIR FILE",
                 absl::StatusCode::kPermissionDenied);
}

}  // namespace yoke
