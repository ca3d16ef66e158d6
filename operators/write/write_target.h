#pragma once

#include <atomic>

#include "operators/formats/format.h"
#include "operators/write/staged_files.h"
#include "runtime/counters.h"
#include "runtime/resources.h"

namespace jaldi {

/// What all the writers of one Write step share.
struct WriteTarget {
  const Format& format;
  FormatProperties properties;
  /// The columns that are stored.
  Schema schema;
  const Resources& resources;
  Counters& counters;
  StagedFiles staging;
  std::unique_ptr<SpillFile> spill_file;
  std::size_t max_open_files;
  std::atomic<std::size_t> open_files = 0;
  /// The memory of the open files.
  std::atomic<std::size_t> file_bytes = 0;
  /// The memory of the rows that wait for a file.
  std::atomic<std::size_t> held_bytes = 0;
};

/// Takes rows for one file or several.
class RowSink {
 public:
  virtual ~RowSink() = default;
  /// These two are thread-safe.
  virtual void write(const Batch& batch) = 0;
  virtual void write(const Batch& batch, RowIds rows) = 0;
  /// Does a little of the work of closing, once all rows are written, and returns whether more is left.
  virtual bool close_some() = 0;
};

}  // namespace jaldi
