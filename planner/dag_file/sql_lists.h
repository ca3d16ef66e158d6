#pragma once

#include <map>

#include "planner/dag_file/dag_file.pb.h"
#include "planner/dag_file/field_path.h"
#include "runtime/types/type.h"

// The SQL texts that are more than one expression: lists, columns, sort keys and join keys.

namespace jaldi {

/// Takes such texts apart, and remembers where each part was written.
class SqlLists {
 public:
  /// Leaves in `file` no SQL but single expressions. Also refuses text that is not UTF-8.
  void take_apart(proto::DagFile& file);
  /// The same error, with the path and span that it has in the file as it was.
  [[nodiscard]] FieldError as_written(const FieldError& error) const;

 private:
  struct Origin {
    FieldPath path;
    /// Within the element's text, if it had any.
    std::optional<Span> span;
  };

  void visit(google::protobuf::Message& message);
  void take_apart(google::protobuf::Message& message, const google::protobuf::FieldDescriptor& field);

  FieldPath path_;
  /// By the text of a path in the changed file.
  std::map<std::string, Origin> origins_;
};

/// The reverse, for a message whose expressions are SQL text wherever they can be.
void join_sql_lists(google::protobuf::Message& message);

/// Reads columns as in CREATE TABLE: "id int, name string".
Schema parse_columns(std::string_view sql);

/// What follows a sort key's expression, such as " DESC".
std::string direction_text(const proto::Sort::Key& key);

}  // namespace jaldi
