#pragma once

#include <stddef.h>  // NOLINT(modernize-deprecated-headers): this is a header for C.

#include "jaldi/arrow_abi.h"

// A plug-in is a shared library that defines jaldi_plugin(). It links nothing of jaldi's. docs/plugins.md is
// the manual, and lists how each type is laid out.
//
// Every callback returns 0, or writes a message to the call's `error` and returns another number. It must not
// throw. Arrays that it is given last until it returns, have the offset 0, and must not be released. jaldi
// releases those that it fills in. Callbacks run on several threads at once, each with a JaldiCall of its
// own.

/// A library that was built with another number is refused.
#define JALDI_PLUGIN_VERSION 1

/// For a function's flags. The same arguments may give another result.
#define JALDI_VOLATILE 1U
/// It is called for rows with NULL arguments too. Otherwise their result is NULL, or no rows.
#define JALDI_TAKES_NULLS 2U

#ifdef __cplusplus
extern "C" {
#endif

/// One use of a function or a format, which lasts over many batches. Its callbacks come one at a time.
struct JaldiCall {
  /// A struct with a field for each argument, or for each of the table's columns.
  const struct ArrowSchema* schema;
  /// The table's and its SerDe's: a name, its value, and so on, up to a null pointer.
  const char* const* properties;
  /// The plug-in's own, and null at first. In the end, jaldi calls release_state(state) if that has been set.
  void* state;
  void (*release_state)(void* state);
  /// The memory that `state` takes, so that jaldi can keep to its budget.
  size_t state_bytes;
  char error[512];
};

/// Several functions of one kind may have one name, and other parameters.
struct JaldiSignature {
  /// By which queries call it, and by which CREATE FUNCTION finds it. It may be the name of a Java class.
  const char* name;
  /// Types in HiveQL, such as "string, decimal(10,2)". After the last, "..." lets it stand any number of
  /// times. Null for any arguments at all.
  const char* parameters;
  /// For a table function, a struct with a field for each of its columns.
  const char* result;
  /// For DESCRIBE FUNCTION; it may be null.
  const char* help;
  unsigned flags;
};

struct JaldiFunction {
  struct JaldiSignature signature;
  /// `arguments` is a struct array. `results` gets one value for each of its rows; of a table function, a
  /// list of the rows that it yields.
  int (*compute)(struct JaldiCall* call, const struct ArrowArray* arguments, struct ArrowArray* results);
};

/// A call holds the states of many groups, which are numbered from 0. Rows whose first argument is NULL never
/// reach it, nor, without JALDI_TAKES_NULLS, those with any other NULL.
struct JaldiAggregate {
  struct JaldiSignature signature;
  /// The type as which a group's state is saved, to be moved between threads or to disk.
  const char* saved_type;
  /// Row i belongs to groups[i]. There are now `group_count` groups, and a new one may have no rows.
  int (*add)(struct JaldiCall* call, const uint32_t* groups, size_t group_count,
             const struct ArrowArray* arguments);
  /// The same for saved states.
  int (*merge)(struct JaldiCall* call, const uint32_t* groups, size_t group_count,
               const struct ArrowArray* saved);
  int (*save)(struct JaldiCall* call, size_t first_group, size_t count, struct ArrowArray* saved);
  /// Gives the result of each saved state. Its call has no `state` of the others'.
  int (*finish)(struct JaldiCall* call, const struct ArrowArray* saved, struct ArrowArray* results);
};

/// If one of these fails, return at once: jaldi knows why.
struct JaldiFile {
  /// For reading.
  uint64_t size;
  int (*read_at)(const struct JaldiFile* file, uint64_t offset, size_t bytes, void* out);
  /// For writing.
  int (*append)(const struct JaldiFile* file, const void* data, size_t bytes);
};

/// What a table names as its SERDE. It has the first two callbacks or the last two, and may lack the one that
/// writes. Rows are struct arrays of the table's columns.
struct JaldiFormat {
  const char* name;
  /// For text with a record in each line, which jaldi splits and decompresses. Lines are strings without
  /// their ends. Lines may give any number of rows, and each row gives one line.
  int (*parse_lines)(struct JaldiCall* call, const struct ArrowArray* lines, struct ArrowArray* rows);
  int (*print_lines)(struct JaldiCall* call, const struct ArrowArray* rows, struct ArrowArray* lines);
  /// For other files, each with a call of its own. It is called until it leaves `rows` unfilled.
  int (*read_file)(struct JaldiCall* call, const struct JaldiFile* file, struct ArrowArray* rows);
  /// After the last rows, it is called once with null.
  int (*write_file)(struct JaldiCall* call, const struct JaldiFile* file, const struct ArrowArray* rows);
};

/// It and all that it points at must last.
struct JaldiPlugin {
  /// JALDI_PLUGIN_VERSION. This field is the same in every version.
  uint32_t version;
  const struct JaldiFunction* scalar_functions;
  size_t scalar_function_count;
  const struct JaldiFunction* table_functions;
  size_t table_function_count;
  const struct JaldiAggregate* aggregates;
  size_t aggregate_count;
  const struct JaldiFormat* formats;
  size_t format_count;
};

__attribute__((visibility("default"))) const struct JaldiPlugin* jaldi_plugin(void);

#ifdef __cplusplus
}
#endif
