// One SQL for SQLite and PostgreSQL. Write each query once, in what the two share:
//
//   parameters   ? in order, or ?1 ?2 to repeat one; never both in a statement
//   types        TEXT, BLOB, INTEGER (64 bits; also booleans, and times as Unix milliseconds), REAL
//   SERIAL_KEY   a column type: an integer primary key that counts up. It only orders rows. Rows
//   are
//                renumbered on import, so only derived tables may refer to it
//   conflicts    ON CONFLICT ... DO NOTHING or DO UPDATE, and RETURNING. Any statement that fails
//                dooms its transaction
//   avoid        LIKE (its letter case differs), two-argument MIN and MAX, `x IS ?`, and a bare
//                integer as a condition. Give a subquery a name, and write `= 1`
//
// TEXT is stored as valid UTF-8 without NUL, and sorts by bytes. Paths and transcripts are BLOBs.

#ifndef YOKE_STORE_SQL_H_
#define YOKE_STORE_SQL_H_

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/time/time.h"
#include "absl/types/span.h"

namespace yoke {

enum class Dialect { kSqlite, kPostgres };

// Marks a parameter as bytes.
struct Blob {
  std::string_view bytes;
};

// A parameter. It does not own text or bytes.
struct SqlValue {
  enum class Type : char { kUntyped, kInteger, kReal, kText, kBlob };

  // NOLINTBEGIN(google-explicit-constructor): parameters are written as a plain list.
  SqlValue(std::nullopt_t) : null(true) {}
  template <std::integral T>
  SqlValue(T value) : type(Type::kInteger), integer(static_cast<int64_t>(value)) {}
  SqlValue(double value) : type(Type::kReal), real(value) {}
  SqlValue(absl::Time time) : SqlValue(absl::ToUnixMillis(time)) {}
  SqlValue(std::string_view text) : type(Type::kText), bytes(text) {}
  SqlValue(const std::string& text) : type(Type::kText), bytes(text) {}
  SqlValue(const char* text) : type(Type::kText), bytes(text) {}
  SqlValue(Blob blob) : type(Type::kBlob), bytes(blob.bytes) {}
  template <typename T>
  SqlValue(const std::optional<T>& value) : SqlValue(value ? SqlValue(*value) : std::nullopt) {}
  // NOLINTEND(google-explicit-constructor)

  Type type = Type::kUntyped;
  bool null = false;
  int64_t integer = 0;
  double real = 0;
  std::string_view bytes;
};
using SqlArgs = absl::Span<const SqlValue>;

// One row of a result, by column number. NULL reads as zero or empty.
struct SqlRow {
  using Cell = std::variant<std::monostate, int64_t, double, std::string>;

  bool IsNull(int column) const { return cells.at(column).index() == 0; }
  int64_t Int(int column) const { return Number<int64_t>(column); }
  bool Bool(int column) const { return Int(column) != 0; }
  double Real(int column) const { return Number<double>(column); }
  absl::Time Time(int column) const { return absl::FromUnixMillis(Int(column)); }
  const std::string& Text(int column) const;  // Also for a BLOB.

  std::vector<Cell> cells;

 private:
  template <typename T>
  T Number(int column) const {
    if (const auto* integer = std::get_if<int64_t>(&cells.at(column))) return *integer;
    const auto* real = std::get_if<double>(&cells.at(column));
    return real == nullptr ? 0 : static_cast<T>(*real);
  }
};

// "?,?,?" for an IN list or a row of VALUES.
std::string Placeholders(size_t count);

// The shared forms above, as `dialect` spells them.
std::string TranslateSchema(std::string_view sql, Dialect dialect);
std::string NumberParameters(std::string_view sql);  // To PostgreSQL's $1.

}  // namespace yoke

#endif  // YOKE_STORE_SQL_H_
