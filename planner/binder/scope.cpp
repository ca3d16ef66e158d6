#include "planner/binder/scope.h"

#include <algorithm>

namespace jaldi::binding {

Scope::Scope(std::vector<NamedColumn> columns, const std::string& table, const std::string& database,
             Span span, const std::vector<NamedColumn>& hidden)
    : columns_(std::move(columns)) {
  const std::string full_name = database.empty() ? table : database + "." + table;
  const auto offer = [&](const NamedColumn& column) {
    index(column.name, column.id);
    if (!table.empty()) index(table + "." + column.name, column.id);
    if (!database.empty()) index(full_name + "." + column.name, column.id);
  };
  std::ranges::for_each(columns_, offer);
  own_columns_ = columns_;
  for (const NamedColumn& column : hidden) {
    if (!contains(column.name)) offer(column);
  }
  if (!table.empty()) tables_.push_back({table, full_name, columns_, span});
}

void Scope::index(std::string spelling, std::optional<ColumnId> id) {
  const auto entry = index_.try_emplace(std::move(spelling), id).first;
  if (entry->second != id) entry->second.reset();
}

void Scope::append(Scope right) {
  for (NamedTable& table : right.tables_) {
    if (columns_of(table.name)) {
      throw Error(ErrorCode::kInvalid, "FROM has two tables named '" + table.name + "'", table.span,
                  "give one of them another alias");
    }
    tables_.push_back(std::move(table));
  }
  std::ranges::move(right.columns_, std::back_inserter(columns_));
  std::ranges::move(right.own_columns_, std::back_inserter(own_columns_));
  index_.merge(right.index_);
  for (const auto& [spelling, id] : right.index_) index(spelling, id);
}

void Scope::extend(Scope view) {
  std::erase_if(view.tables_, [&](const NamedTable& table) {
    const auto earlier = std::ranges::find(tables_, table.name, &NamedTable::name);
    if (earlier != tables_.end()) std::ranges::copy(table.columns, std::back_inserter(earlier->columns));
    return earlier != tables_.end();
  });
  append(std::move(view));
}

void Scope::merge(const std::vector<NamedColumn>& merged) {
  std::erase_if(columns_, [&](const NamedColumn& column) {
    return std::ranges::find(merged, column.name, &NamedColumn::name) != merged.end();
  });
  columns_.insert(columns_.begin(), merged.begin(), merged.end());
  for (const NamedColumn& column : merged) index_[column.name] = column.id;
}

std::optional<ColumnId> Scope::find(const std::string& spelling, Span span) const {
  const auto entry = index_.find(spelling);
  if (entry == index_.end()) return std::nullopt;
  if (entry->second) return entry->second;
  std::string hint;
  for (const NamedTable& table : tables_) {
    const auto qualified = index_.find(table.name + "." + spelling);
    if (qualified != index_.end() && qualified->second)
      hint += (hint.empty() ? "write " : " or ") + qualified->first;
  }
  throw Error(ErrorCode::kInvalid, "column '" + spelling + "' is ambiguous", span, hint);
}

const std::vector<NamedColumn>* Scope::columns_of(const std::string& table) const {
  for (const NamedTable& candidate : tables_) {
    if (candidate.name == table || candidate.full_name == table) return &candidate.columns;
  }
  return nullptr;
}

const std::vector<NamedColumn>& Scope::star(const std::string& table, Span span) const {
  if (table.empty()) {
    if (columns_.empty()) throw Error(ErrorCode::kInvalid, "SELECT * needs a FROM clause", span);
    return columns_;
  }
  if (const std::vector<NamedColumn>* columns = columns_of(table)) return *columns;
  throw Error(ErrorCode::kUnknownName, "FROM has no table named '" + table + "'", span,
              suggest_closest(table, table_names()));
}

std::unordered_map<ColumnId, std::string> Scope::tables_by_column() const {
  std::unordered_map<ColumnId, std::string> names;
  for (const NamedTable& table : tables_) {
    for (const NamedColumn& column : table.columns) names.emplace(column.id, table.name);
  }
  return names;
}

std::vector<std::string> Scope::table_names() const {
  std::vector<std::string> names;
  for (const NamedTable& table : tables_) names.push_back(table.name);
  return names;
}

}  // namespace jaldi::binding
