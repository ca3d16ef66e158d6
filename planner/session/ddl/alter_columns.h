#pragma once

#include "planner/session/session_state.h"

namespace jaldi {

void add_columns(const ast::alter::AddColumns& add, Table& table);
/// The constraints of the column follow its new name.
void change_column(const ast::alter::ChangeColumn& change, Table& table);
void drop_column(const ast::alter::DropColumn& drop, Table& table);

/// Throws kInvalid where Hive refuses the change, since files that were written before would be misread.
void check_files_stay_readable(const Table& before, const Table& after, const ast::AlterTable& alter,
                               const Settings& settings);

/// Whether rows that were put in buckets and sorted as `before` says are also as `after` says.
bool keeps_buckets(const Table& before, const Table& after);

}  // namespace jaldi
