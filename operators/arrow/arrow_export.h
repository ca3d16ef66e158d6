#pragma once

#include "operators/arrow/arrow_handle.h"
#include "runtime/columns/batch.h"

// Columns to Arrow's C data interface. Numbers are lent, not copied. An array's offset is always 0.

namespace jaldi {

/// Of timestamps and day-to-second intervals. Nanoseconds hold only the years 1677 to 2262.
enum class ArrowTimeUnit { kNanos, kMicros };

ArrowHandle<ArrowSchema> export_type(const Type& type, ArrowTimeUnit unit = ArrowTimeUnit::kNanos);
/// As a struct.
ArrowHandle<ArrowSchema> export_schema(const Schema& schema, ArrowTimeUnit unit = ArrowTimeUnit::kNanos);

/// Throws kData for a time that the unit cannot hold exactly.
ArrowHandle<ArrowArray> export_column(const Column& column, ArrowTimeUnit unit = ArrowTimeUnit::kNanos);
/// As a struct.
ArrowHandle<ArrowArray> export_batch(const Batch& rows, ArrowTimeUnit unit = ArrowTimeUnit::kNanos);

/// Whether all its times, at any depth, fit in Arrow's nanoseconds.
bool fits_arrow_nanos(const Column& column);

}  // namespace jaldi
