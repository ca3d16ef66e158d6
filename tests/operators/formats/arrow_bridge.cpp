#include "tests/operators/formats/arrow_bridge.h"

#include <arrow/c/bridge.h>

#include "operators/arrow/arrow_export.h"
#include "operators/arrow/arrow_import.h"

namespace jaldi::testing {

Type from_arrow(const arrow::DataType& type) {
  ArrowHandle<ArrowSchema> schema;
  throw_if_failed(arrow::ExportType(type, schema.get()), "exporting");
  return ArrowLayout::of(*schema).type;
}

Column from_arrow(const arrow::Array& array) {
  ArrowHandle<ArrowSchema> schema;
  ArrowHandle<ArrowArray> exported;
  throw_if_failed(arrow::ExportArray(array, exported.get(), schema.get()), "exporting");
  return import_column(ArrowLayout::of(*schema), *exported);
}

std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema) {
  return value_or_throw(arrow::ImportSchema(export_schema(schema).get()), "importing");
}

std::shared_ptr<arrow::Array> to_arrow(const Column& column) {
  return value_or_throw(arrow::ImportArray(export_column(column).get(), export_type(column.type()).get()),
                        "importing");
}

}  // namespace jaldi::testing
