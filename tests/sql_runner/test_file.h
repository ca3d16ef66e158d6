#pragma once

#include <string>
#include <vector>

// A SQL test file is a list of records with blank lines between them. Lines that begin with # are comments.
//
//   statement ok       SQL, which must succeed
//   statement error    SQL, "----", and text that its error must hold
//   query [rowsort]    SQL, "----", and its rows as the command prints them; rowsort ignores their order
//   explain            SQL, "----", and lines that its EXPLAIN must hold, or, after a "!", must not
//   file NAME          lines to write to ${dir}/NAME
//
// Any other word after "query" is a note for the reader. An expected line "(empty)" stands for an empty one.

namespace jaldi::testing {

struct Record {
  enum class Kind { kStatement, kError, kQuery, kExplain, kFile };

  Kind kind = Kind::kStatement;
  std::size_t line = 0;
  bool ignores_order = false;
  std::string file_name;
  std::string body;
  std::vector<std::string> expected;
};

std::vector<Record> read_test_file(const std::string& path);

}  // namespace jaldi::testing
