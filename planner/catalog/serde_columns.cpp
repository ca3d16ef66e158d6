#include "planner/catalog/serde_columns.h"

#include "operators/formats/avro/avro_schema.h"
#include "operators/formats/properties.h"
#include "planner/catalog/location.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr const char* kAvroLiteral = "avro.schema.literal";

/// Empty if the table has none. The literal comes first, and "none" switches either off.
std::string stated_avro_schema(const Table& table, FileSystem& files) {
  const std::string literal = text_property(table.properties, kAvroLiteral, "none");
  if (literal != "none") return literal;
  const std::string url = text_property(table.properties, "avro.schema.url", "none");
  return url == "none" ? "" : read_whole_file(files, absolute_location(url));
}

}  // namespace

void take_avro_columns(Table& table, FileSystem& files) {
  if (table.format != "avro") return;
  const std::string stated = stated_avro_schema(table, files);
  const AvroSchema schema(stated.empty() ? avro_schema_text(table.columns) : stated);
  table.columns = schema.columns(/*as_hive=*/true);
  for (const AvroType::Member& field : schema.root().without_null().members) {
    if (!field.doc.empty()) table.comments[to_lower(field.name)] = field.doc;
  }
}

Table as_serde_sees_it(Table table, FileSystem& files) {
  if (table.format == "opencsv") {
    for (Field& column : table.columns) column.type = TypeKind::kString;
  } else if (table.format == "avro") {
    table.properties[kAvroLiteral] = stated_avro_schema(table, files);
    take_avro_columns(table, files);
  }
  return table;
}

std::vector<Partition> as_serdes_see_them(std::vector<Partition> partitions, const Table& table,
                                          FileSystem& files) {
  std::map<std::shared_ptr<const Table>, std::shared_ptr<const Table>> seen{{nullptr, nullptr}};
  for (Partition& partition : partitions) {
    const auto [layout, is_new] = seen.try_emplace(partition.layout);
    if (is_new) {
      Table own = *partition.layout;
      if (own.format == "avro" && table.format == "avro")
        std::tie(own.columns, own.properties) = std::tie(table.columns, table.properties);
      layout->second = std::make_shared<const Table>(as_serde_sees_it(std::move(own), files));
    }
    partition.layout = layout->second;
  }
  return partitions;
}

}  // namespace jaldi
