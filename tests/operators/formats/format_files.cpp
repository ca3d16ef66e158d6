#include "tests/operators/formats/format_files.h"

#include <numeric>

namespace jaldi::testing {
namespace {

template <typename T>
std::vector<T> first_numbers(std::size_t count) {
  std::vector<T> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

Schema schema_from(const std::string& fields) { return parse_type("struct<" + fields + ">").fields(); }

Schema storable_schema() {
  return schema_from(
      "flag:boolean,tiny:tinyint,small:smallint,num:int,big:bigint,flt:float,dbl:double,price:decimal(9,2),"
      "cents:decimal(18,0),wide:decimal(38,10),str:string,vc:varchar(8),ch:char(6),bin:binary,dt:date,ts:"
      "timestamp,"
      "arr:array<int>,kv:map<string,array<date>>,rec:struct<a:int,b:array<struct<c:decimal(20,1),d:string>>"
      ">");
}

Rows random_rows(const Schema& schema, std::size_t count, Random& random, std::uint64_t distinct,
                 double null_chance) {
  Rows rows(count);
  for (Row& row : rows) {
    for (const Field& field : schema) {
      const Value value = random_value(field.type, random, distinct, null_chance);
      // Away from the last second of 1969, whose fractions ORC cannot hold.
      const bool is_time = field.type.kind() == TypeKind::kTimestamp && !value.is_null();
      row.push_back(is_time ? Value::integer(value.as_integer() - kNanosPerDay) : value);
    }
  }
  return rows;
}

void write_file(const Format& format, const std::string& path, const Schema& schema, const Rows& rows,
                const FormatProperties& properties, std::size_t flush_every) {
  Random random(1);
  const auto writer = format.create(make_local_file_system()->create(path), schema, properties);
  std::size_t written = 0;
  for (const Batch& batch : batches_of(schema, rows, 100)) {
    writer->write(reencode(batch, random));
    if (++written % flush_every == 0) writer->flush();
  }
  writer->close();
}

std::unique_ptr<FormatFile> open_file(const Format& format, const std::string& path, const Schema& schema,
                                      const FormatProperties& properties) {
  return format.open(make_local_file_system()->open(path), schema, properties);
}

Rows read_file(const Format& format, const std::string& path, const Schema& schema,
               const FormatProperties& properties) {
  const auto file = open_file(format, path, schema, properties);
  std::vector<Batch> batches;
  for (std::size_t split = 0; split < file->split_count(); ++split) {
    const auto reader = file->read_split(split, first_numbers<std::size_t>(schema.size()));
    while (const std::size_t rows = reader->next_window(1000)) {
      Batch& batch = batches.emplace_back(Batch{.rows = rows});
      for (std::size_t column = 0; column < schema.size(); ++column) {
        batch.columns.push_back(reader->read(column, first_numbers<RowId>(rows)));
        REQUIRE(batch.columns.back().type() == schema[column].type);
      }
    }
  }
  return rows_of(batches);
}

void check_sparse_reads(const FormatFile& file, const Rows& expected, Random& random, double read_chance) {
  const auto columns = first_numbers<std::size_t>(expected[0].size());
  std::size_t first = 0;
  for (std::size_t split = 0; split < file.split_count(); ++split) {
    const auto reader = file.read_split(split, columns);
    for (std::size_t size = 0; (size = reader->next_window(1 + random() % 90)) > 0; first += size) {
      for (const std::size_t column : columns) {
        if (!std::bernoulli_distribution(read_chance)(random)) continue;
        std::vector<RowId> rows;
        Row values;
        for (RowId row = random() % size; row < size; row += 1 + random() % 3) {
          rows.push_back(row);
          values.push_back(expected.at(first + row)[column]);
        }
        REQUIRE(values_of(reader->read(column, rows)) == values);
      }
    }
  }
  CHECK(first == expected.size());
}

}  // namespace jaldi::testing
