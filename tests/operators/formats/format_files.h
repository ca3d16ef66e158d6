#pragma once

#include <string>

#include "operators/formats/format.h"
#include "tests/support/rows.h"

namespace jaldi::testing {

/// From "a:int,b:string".
Schema schema_from(const std::string& fields);
/// A column of each type that all formats can store.
Schema storable_schema();
Rows random_rows(const Schema& schema, std::size_t count, Random& random, std::uint64_t distinct = 1000,
                 double null_chance = 0.1);

/// Writes batches of various encodings, and flushes after every `flush_every` of them.
void write_file(const Format& format, const std::string& path, const Schema& schema, const Rows& rows,
                const FormatProperties& properties = {}, std::size_t flush_every = SIZE_MAX);

std::unique_ptr<FormatFile> open_file(const Format& format, const std::string& path, const Schema& schema,
                                      const FormatProperties& properties = {});
Rows read_file(const Format& format, const std::string& path, const Schema& schema,
               const FormatProperties& properties = {});

/// Reads as a scan with filters does: windows of any size, and only some rows of some columns of each.
void check_sparse_reads(const FormatFile& file, const Rows& expected, Random& random,
                        double read_chance = 0.5);

}  // namespace jaldi::testing
