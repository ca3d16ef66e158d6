#pragma once

#include "planner/catalog/table.h"
#include "runtime/io/file_system.h"

namespace jaldi {

/// Gives an Avro table the columns of its schema, whatever it declares, and does nothing to others. Without a
/// schema, TINYINT and SMALLINT become INT.
void take_avro_columns(Table& table, FileSystem& files);

/// The table as its SerDe presents it to queries and inserts: OpenCSVSerde has only STRINGs, and an Avro
/// schema's URL is read again, and replaced by what it holds.
Table as_serde_sees_it(Table table, FileSystem& files);

/// The same for the layouts of that table's partitions. Avro files are all read by the table's schema.
std::vector<Partition> as_serdes_see_them(std::vector<Partition> partitions, const Table& table,
                                          FileSystem& files);

}  // namespace jaldi
