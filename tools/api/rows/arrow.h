#pragma once

#include <functional>
#include <optional>

#include "operators/arrow/arrow_export.h"
#include "tools/api/rows/batch_data.h"

namespace jaldi {

/// What an exported Arrow stream reads. It is destroyed when the stream is released.
class BatchStream {
 public:
  virtual ~BatchStream() = default;
  virtual Schema schema() = 0;
  virtual std::optional<api::Batch> next() = 0;
  /// In place of next(). It is empty at the end.
  virtual ArrowHandle<ArrowArray> next_array();
  [[nodiscard]] virtual ArrowTimeUnit time_unit() const { return ArrowTimeUnit::kNanos; }
};

void export_stream(std::unique_ptr<BatchStream> batches, ArrowArrayStream* stream);
/// Takes the stream over. Long arrays come in several batches.
std::unique_ptr<BatchStream> import_stream(ArrowArrayStream* stream);

}  // namespace jaldi
