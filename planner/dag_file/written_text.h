#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/dag_file/dag_file.h"
#include "planner/sql/substitution.h"

namespace google::protobuf {
class Descriptor;
class FieldDescriptor;
}  // namespace google::protobuf

namespace jaldi {

/// The field for which a plain value stands where a message of this type is expected; null if there is none.
const google::protobuf::FieldDescriptor* short_field(const google::protobuf::Descriptor& type);

/// The text of a DAG file as protobuf can parse it: without a byte order mark, with its variables replaced
/// and its short forms spelled out.
class WrittenText {
 public:
  /// Errors have spans into `written`.
  WrittenText(std::string_view written, const DagFileOptions::Substitute& substitute);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool is_json() const;
  /// The same error, whose span was into text(), placed in what was written.
  [[nodiscard]] Error as_written(const Error& error) const;

 private:
  std::string text_;
  std::vector<std::vector<Replacement>> passes_;
};

}  // namespace jaldi
