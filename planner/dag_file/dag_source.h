#pragma once

#include <google/protobuf/text_format.h>

#include <string_view>

#include "planner/dag_file/dag_file.pb.h"
#include "planner/dag_file/field_path.h"
#include "planner/dag_file/written_text.h"

namespace jaldi {

/// A DAG file as it was written, and where in its text each part stands.
class DagSource {
 public:
  static constexpr std::uint32_t kVersion = 1;

  /// Reads protobuf text, JSON or binary. Throws kSyntax, or kUnsupported for a newer version.
  /// `content` must outlive it.
  DagSource(std::string_view content, const DagFileOptions::Substitute& substitute);

  [[nodiscard]] const proto::DagFile& file() const { return file_; }
  /// The error with the span of its part; or, in JSON and binary, with the part's path in its message.
  [[nodiscard]] Error locate(const FieldError& error) const;

 private:
  bool parse_binary();
  void parse_json();
  void parse_text();
  void check_version() const;
  [[nodiscard]] Span span_of(google::protobuf::TextFormat::ParseLocationRange range) const;

  /// Unless the file is binary.
  std::optional<WrittenText> written_;
  /// What is parsed.
  std::string_view content_;
  proto::DagFile file_;
  google::protobuf::TextFormat::ParseInfoTree locations_;
};

/// Binds and checks a DAG file that is already parsed, or was built in code. Its errors are FieldErrors.
proto::DagFile bind_dag_file(proto::DagFile file, const FunctionRegistry& functions,
                             const Resources& resources, const DagFileOptions& options);

}  // namespace jaldi
