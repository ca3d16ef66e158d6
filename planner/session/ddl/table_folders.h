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

/// For a partition with a layout of its own. Throws kUnsupported unless files in the table's can join its
/// files.
void check_reads_as_table(const PartitionRecord& partition, const Table& table);
/// The same partition once rows are written to it. As in Hive, it keeps its columns even if it is
/// overwritten.
PartitionRecord after_write(PartitionRecord partition, const Table& table, bool overwrite);

/// Records that all its files were replaced.
void record_overwrite(const Table& table, Catalog& catalog);

}  // namespace jaldi
