#pragma once

#include "operators/functions/function_registry.h"
#include "planner/sql/ast_statement.h"
#include "runtime/settings.h"

namespace jaldi {

/// The format, as `functions` knows it, that a table's STORED AS and ROW FORMAT clauses ask for.
/// Throws kUnsupported for other formats and SerDes, and for a SerDe of one format over files of another.
std::string storage_format(const ast::StorageClauses& clauses, const Settings& settings,
                           const FunctionRegistry& functions);

struct StorageClasses {
  std::string serde;
  std::string input_format;
  std::string output_format;
};

/// The Java classes by which Hive knows that format.
StorageClasses storage_classes(std::string_view format);
/// The reverse. For classes that are not built in, it is the name under which a plug-in would stand in.
std::string format_of_classes(const StorageClasses& classes);

}  // namespace jaldi
