#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/columns/batch.h"

// Converts to and from Arrow's types and arrays. It only declares Arrow's classes, since their
// headers are slow to compile.

namespace arrow {
class Array;
class DataType;
class Schema;
class Status;
}  // namespace arrow

namespace jaldi {

/// Unsigned integers become the next wider type. Throws kUnsupported, with the reason, if Hive has no type
/// that holds the values.
Type from_arrow(const arrow::DataType& type);
/// A column of the type above, which owns its bytes. Dictionary arrays become dictionary columns.
Column from_arrow(const arrow::Array& array);

/// Timestamps and day-to-second intervals become nanoseconds.
std::shared_ptr<arrow::DataType> to_arrow(const Type& type);
std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema);
/// Throws kData for a timestamp outside the years 1677 to 2262, which is all that Arrow's nanoseconds hold.
std::shared_ptr<arrow::Array> to_arrow(const Column& column);

/// Unless `status` is OK, throws "<context>: <Arrow's message>" as kUnsupported, kOutOfMemory or kData.
void throw_if_failed(const arrow::Status& status, std::string_view context);

/// The value of an arrow::Result, or what throw_if_failed throws.
template <typename Result>
auto value_or_throw(Result result, std::string_view context) {
  throw_if_failed(result.status(), context);
  return std::move(result).ValueUnsafe();
}

}  // namespace jaldi
