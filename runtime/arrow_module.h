#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "runtime/columns/batch.h"
#include "runtime/io/file_system.h"

struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

namespace jaldi {

struct S3Connection;

/// Rows that came through Arrow's C data interface. Not thread-safe.
class ImportedRows {
 public:
  virtual ~ImportedRows() = default;
  [[nodiscard]] virtual const Schema& schema() const = 0;
  virtual std::optional<Batch> next() = 0;
};

/// All that needs Arrow, whose libraries take several times as long to load as the rest of jaldi. It is a
/// shared object with its own copy of the layers below it, which works because those have no global state.
/// Thread-safe.
class ArrowModule {
 public:
  /// Its paths are "s3a://bucket/key". A folder is a common prefix, or an empty object whose key ends in a
  /// slash.
  [[nodiscard]] virtual std::shared_ptr<FileSystem> connect_to_s3(const S3Connection& connection) const = 0;

  virtual void export_schema(const Schema& schema, ArrowSchema* out) const = 0;
  /// `out_schema` may be null.
  virtual void export_batch(const Schema& schema, const Batch& rows, ArrowArray* out,
                            ArrowSchema* out_schema) const = 0;
  /// These two take over what they are given. An array is one batch; a stream's long ones come in several.
  virtual std::unique_ptr<ImportedRows> import_array(ArrowArray* array, ArrowSchema* schema) const = 0;
  virtual std::unique_ptr<ImportedRows> import_stream(ArrowArrayStream* stream) const = 0;

 protected:
  ~ArrowModule() = default;
};

/// Loads it on first use, from beside the program or library that holds this code, or from the library folder
/// of its installation. Throws kFile, saying what needed it, if it cannot.
const ArrowModule& arrow_module(std::string_view needed_for);

}  // namespace jaldi

/// The module's only symbol.
extern "C" [[gnu::visibility("default")]] const jaldi::ArrowModule* jaldi_arrow_module();
