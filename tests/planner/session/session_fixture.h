#pragma once

#include <doctest/doctest.h>

#include "operators/expression/value_text.h"
#include "planner/session/session.h"
#include "runtime/setting_names.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {

/// Rows as lines of comma-separated values, with warnings among them.
struct Transcript : StatementListener {
  void on_rows(const Batch& rows) override {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      for (const Column& column : rows.columns) {
        append_display_text(column, row, text);
        text += &column == &rows.columns.back() ? '\n' : ',';
      }
    }
  }
  void on_warning(const std::string& warning) override { text += warning + "\n"; }

  std::string text;
};

/// A session on a new warehouse. Scripts find the folder above the warehouse in ${root}.
struct SessionFixture {
  SessionFixture() { session.set_variable("root", folder.path()); }

  static Settings settings_for(const std::string& warehouse) {
    Settings settings;
    settings.set(settings::kWarehouse.name, warehouse);
    settings.set(settings::kThreads.name, "2");
    return settings;
  }

  std::string run(std::string_view script) {
    Transcript transcript;
    session.run_script({"job.hql", script}, transcript);
    return transcript.text;
  }

  /// The rendered error; empty if the script succeeds.
  std::string error_of(std::string_view script) {
    try {
      run(script);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }

  bool exists(const std::string& name) { return files->status(folder.path() + "/" + name).has_value(); }

  TemporaryFolder folder;
  std::shared_ptr<FileSystem> files = make_local_file_system();
  Session session{settings_for(folder.path() + "/warehouse")};
};

}  // namespace jaldi::testing
