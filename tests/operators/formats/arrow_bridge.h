#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <stdexcept>

#include "runtime/columns/column.h"

// Between columns and the Arrow library's classes, through the C data interface.

namespace jaldi::testing {

Type from_arrow(const arrow::DataType& type);
Column from_arrow(const arrow::Array& array);
std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema);
std::shared_ptr<arrow::Array> to_arrow(const Column& column);

inline void throw_if_failed(const arrow::Status& status, const std::string& context) {
  if (!status.ok()) throw std::runtime_error(context + ": " + status.message());
}

template <typename T>
T value_or_throw(arrow::Result<T> result, const std::string& context) {
  throw_if_failed(result.status(), context);
  return std::move(result).ValueUnsafe();
}

}  // namespace jaldi::testing
