// Runs each file in tests/sql in every mode: the rows must not depend on how a query is run.

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "engine/run_report.h"
#include "operators/expression/value_text.h"
#include "planner/dag_file/dag_file.h"
#include "planner/session/session.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"
#include "tests/sql_runner/test_file.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

using Lines = std::vector<std::string>;

struct Mode {
  std::string name;
  std::map<std::string_view, std::string> settings;
  bool through_dag_file = false;
};

const std::vector<Mode>& modes() {
  using namespace settings;  // NOLINT(google-build-using-namespace)
  static const std::vector<Mode> all{
      {"default"},
      {"one thread", {{kThreads.name, "1"}}},
      {"tiny batches", {{kThreads.name, "5"}, {kBatchRows.name, "2"}, {kEdgeBufferPages.name, "1"}}},
      {"no optimizer",
       {{kOptimizer.name, "false"}, {kJoinFilters.name, "false"}, {kMapAggregation.name, "false"}}},
      {"map joins", {{kConvertBucketMapJoin.name, "false"}, {kMapJoinSize.name, "1T"}}},
      {"shuffle joins", {{kAutoConvertJoin.name, "false"}, {kReducers.name, "3"}}},
      {"bucket map joins", {{kBucketMapJoin.name, "true"}, {kMapJoinSize.name, "0"}}},
      {"merge joins",
       {{kAutoConvertJoin.name, "false"}, {kPreferSortMergeJoin.name, "true"}, {kSortedMerge.name, "true"}}},
      {"spilling", {{kForceSpill.name, "true"}}},
      {"mr", {{kEngine.name, "mr"}}},
      {"compressed", {{kCompressIntermediate.name, "true"}, {kBytesPerReducer.name, "16"}}},
      {"through a DAG file", {}, true},
  };
  return all;
}

class Capture final : public StatementListener {
 public:
  void on_rows(const Batch& rows) override { append_display_rows(rows, text); }

  std::string text;
};

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

class FileRun {
 public:
  FileRun(std::string path, const Mode& mode)
      : path_(std::move(path)), mode_(mode), session_(make_settings()) {
    session_.set_variable("dir", folder_.path());
  }

  void run(const Record& record) {
    try {
      check(record);
    } catch (const Error& error) {
      const std::string message = error.what();
      if (record.kind != Record::Kind::kError) return fail(record, message);
      expect_text(record, message);
    }
  }

 private:
  [[nodiscard]] Settings make_settings() const {
    Settings result;
    result.set(settings::kWarehouse.name, folder_.path() + "/warehouse");
    result.set(settings::kScratchDirectory.name, folder_.path());
    for (const auto& [name, value] : mode_.settings) result.set(name, value);
    return result;
  }

  void check(const Record& record) {
    switch (record.kind) {
      case Record::Kind::kFile: folder_.write(record.file_name, record.body); break;
      case Record::Kind::kStatement: execute(record.body); break;
      case Record::Kind::kError: fail(record, "it succeeded, with: " + execute(record.body)); break;
      case Record::Kind::kQuery: expect_rows(record, query(record.body)); break;
      case Record::Kind::kExplain:
        if (&mode_ == &modes().front()) expect_text(record, execute("EXPLAIN " + record.body));
        break;
    }
  }

  std::string execute(const std::string& sql) {
    Capture capture;
    session_.run_script({"", sql}, capture);
    return capture.text;
  }

  std::string query(const std::string& sql) {
    const std::string start = to_lower(trim(sql));
    if (!mode_.through_dag_file || !(start.starts_with("select") || start.starts_with("with")))
      return execute(sql);
    Capture capture;
    const proto::DagFile planned = session_.plan_script({"", sql}, capture);
    const std::string file =
        print_dag_file(planned, DagSyntax::kText, session_.functions(), session_.resources());
    session_.run_dag(load_dag_file(file, session_.functions(), session_.resources()), capture);
    return capture.text;
  }

  void expect_rows(const Record& record, const std::string& output) {
    Lines actual = lines_of(output);
    Lines expected = record.expected;
    if (record.ignores_order) {
      std::ranges::sort(actual);
      std::ranges::sort(expected);
    }
    if (actual != expected)
      fail(record, "expected\n" + join(expected, "\n") + "\nbut got\n" + join(actual, "\n"));
  }

  void expect_text(const Record& record, const std::string& text) {
    if (record.expected.empty()) fail(record, "the record expects nothing; it gave: " + text);
    for (const std::string& line : record.expected) {
      const bool is_wanted = record.kind != Record::Kind::kExplain || !line.starts_with('!');
      const bool is_found = text.find(line.substr(is_wanted ? 0 : 1)) != std::string::npos;
      if (is_found != is_wanted) fail(record, "expected '" + line + "' in\n" + text);
    }
  }

  void fail(const Record& record, const std::string& message) {
    ADD_FAIL_CHECK_AT(path_.c_str(), static_cast<int>(record.line),
                      "in mode '" << mode_.name << "': " << message);
  }

  std::string path_;
  const Mode& mode_;
  TemporaryFolder folder_;
  Session session_;
};

// One file runs alone with --subcase=NAME.
TEST_CASE("SQL test files") {
  std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator("tests/sql"), {});
  std::ranges::sort(paths);
  for (const auto& path : paths) {
    SUBCASE(path.stem().c_str()) {
      const std::vector<Record> records = read_test_file(path);
      REQUIRE(!records.empty());
      for (const Mode& mode : modes()) {
        FileRun run(path, mode);
        for (const Record& record : records) run.run(record);
      }
    }
  }
}

}  // namespace
}  // namespace jaldi::testing
