#pragma once

#include "planner/session/session_state.h"

// What statements do to the folders of tables and partitions. It takes effect when the statement commits.

namespace jaldi {

bool owns_files(const Table& table);

/// Locks the tables, and removes the folders of those that own theirs. Throws if one holds anything else.
void remove_files_of(std::span<const Table> tables, SessionState& session);

/// Locks these partitions' folders, and throws if one holds anything but its partition, since it is about to
/// be emptied or moved. `action` completes "refusing to".
void claim_folders(const Table& table, std::span<const PartitionRecord> partitions, std::string_view action,
                   SessionState& session);

/// `from` may be missing, and `to` may be an empty folder.
void move_into_place(const std::string& from, const std::string& to, SessionState& session);

/// A partition with a layout of its own, once rows are written to it in the table's. As in Hive, it keeps its
/// columns. Throws kUnsupported if its old files stay, and could not be read as the new ones are.
PartitionRecord after_write(PartitionRecord partition, const Table& table, bool overwrite);

/// Records that all its files were replaced.
void record_overwrite(const Table& table, Catalog& catalog);

}  // namespace jaldi
