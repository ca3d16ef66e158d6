#pragma once

#include "planner/session/statements.h"

namespace jaldi {

/// Rows of text that Hive lays out in columns. Its command pads them, and its server does not.
class Description {
 public:
  Description(std::vector<std::string> columns, const StatementContext& context)
      : columns_(std::move(columns)), context_(context), is_padded_(context.listener.wants_padded_text()) {}

  /// Each cell is padded; cells that are missing at the end are blank.
  void add(std::vector<std::string> cells);
  /// The first cell, which may be empty, is not padded.
  void add_heading(std::string text, std::vector<std::string> cells = {});
  /// An empty row, and then the heading.
  void add_section(const std::string& title);
  void add_properties(const std::string& title, const ast::Properties& properties);

  void yield() const { context_.yield(columns_, rows_); }

 private:
  [[nodiscard]] std::string padded(std::string text) const;

  std::vector<std::string> columns_;
  const StatementContext& context_;
  bool is_padded_;
  std::vector<std::vector<std::string>> rows_;
};

/// What DESCRIBE FORMATTED adds after the columns. `partition` may be null.
void describe_details(const Table& table, const PartitionRecord* partition, Description& out,
                      SessionState& session);
/// The same as DESCRIBE EXTENDED has it, on one line.
void describe_on_one_line(const Table& table, const PartitionRecord* partition, Description& out,
                          SessionState& session);

/// The table's properties with its statistics, or else those of the partition.
ast::Properties shown_parameters(const Table& table, const PartitionRecord* partition, SessionState& session);

}  // namespace jaldi
