#include "tests/sql_runner/test_file.h"

#include <fstream>
#include <stdexcept>

namespace jaldi::testing {
namespace {

Record start_record(const std::string& header, std::size_t line) {
  using enum Record::Kind;
  if (header == "statement ok") return {kStatement, line};
  if (header == "statement error") return {kError, line};
  if (header == "explain") return {kExplain, line};
  if (header.starts_with("query")) return {kQuery, line, header.find("rowsort") != std::string::npos};
  if (header.starts_with("file ")) return {.kind = kFile, .line = line, .file_name = header.substr(5)};
  throw std::runtime_error("line " + std::to_string(line) + " starts no record: " + header);
}

}  // namespace

std::vector<Record> read_test_file(const std::string& path) {
  enum class Part { kNone, kBody, kExpected } part = Part::kNone;
  std::vector<Record> records;
  std::ifstream in(path);
  std::size_t number = 0;
  for (std::string line; std::getline(in, line);) {
    ++number;
    if (line.empty()) {
      part = Part::kNone;
    } else if (part == Part::kNone) {
      if (line.starts_with('#')) continue;
      records.push_back(start_record(line, number));
      part = Part::kBody;
    } else if (part == Part::kExpected) {
      records.back().expected.push_back(line == "(empty)" ? "" : line);
    } else if (line == "----") {
      part = Part::kExpected;
    } else {
      records.back().body += line + "\n";
    }
  }
  return records;
}

}  // namespace jaldi::testing
