#include <map>

#include "operators/operators.pb.h"
#include "runtime/commit/file_changes.h"
#include "tests/operators/formats/format_files.h"
#include "tests/operators/stage_harness.h"
#include "tests/support/faulty_file_system.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

using Contents = std::map<std::string, std::string>;

Row row_of(int number, const char* text) {
  return {Value::integer(number), text ? Value::string(text) : Value()};
}

struct WriteFixture {
  WriteFixture() {
    step.set_path(folder.path() + "/t");
    step.mutable_format()->set_name("text");
    (*step.mutable_format()->mutable_properties())["field.delim"] = ",";
    settings.set("jaldi.threads", "3");
  }

  /// Runs a task for each set of rows and commits, or aborts on a failure as the engine would.
  void write(const std::vector<Rows>& tasks, std::size_t batch_rows = 1) {
    StageHarness harness(settings);
    harness.resources.files = files;
    Journal journal(*files, home.path());
    FileChanges changes(*files, journal);
    harness.host.file_changes = &changes;
    harness.host.place_partition = [&](const proto::Write& write, const std::string& partition) {
      return write.path() + "/" + partitions.emplace_back(partition);
    };
    StageHarness::TaskBatches input;
    for (const Rows& rows : tasks) input.push_back(batches_of(schema, rows, batch_rows));
    const auto stage = harness.make(step, schema);
    try {
      harness.run_tasks(*stage, input);
      spilled_bytes = harness.counters.get(kSpilledBytes);
      CHECK(harness.resources.memory->used() == 0);
      stage->prepare_commit();
      changes.apply();
      journal.mark_committed();
    } catch (const Error&) {
      stage->abort();
      journal.settle();
      throw;
    }
    files->failing_step = -1;
    journal.settle();
  }

  /// Every file with its bytes, hidden ones too, and every empty folder with a slash.
  [[nodiscard]] Contents contents(const std::string& under = "") const {
    const auto local = make_local_file_system();
    Contents found;
    for (const FileStatus& entry : local->list(folder.path() + "/" + under)) {
      const std::string name = under + entry.path.substr(entry.path.rfind('/') + 1);
      found.merge(entry.is_directory ? contents(name + "/")
                                     : Contents{{name, read_whole_file(*local, entry.path)}});
    }
    return found.empty() && !under.empty() ? Contents{{under, ""}} : found;
  }

  TemporaryFolder folder;
  TemporaryFolder home;
  std::shared_ptr<FaultyFileSystem> files = std::make_shared<FaultyFileSystem>();
  Schema schema = schema_from("n:int,s:string");
  Settings settings;
  proto::Write step;
  std::vector<std::string> partitions;
  std::uint64_t spilled_bytes = 0;
};

TEST_CASE_FIXTURE(WriteFixture, "nothing shows before a write commits, and nothing is left after it aborts") {
  step.set_path(folder.path() + "/db/t");
  StageHarness harness;
  harness.resources.files = files;
  Journal journal(*files, home.path());
  FileChanges changes(*files, journal);
  harness.host.file_changes = &changes;
  const auto stage = harness.make(step, schema);
  CHECK(files->steps == 0);
  harness.run(*stage, {batch_of(schema, {row_of(1, "a")})});
  CHECK(list_data_files(*files, folder.path()).empty());
  stage->abort();
  journal.settle();
  CHECK(contents().empty());
}

TEST_CASE_FIXTURE(WriteFixture, "a small insert is one file, however many tasks and drivers feed it") {
  const Row row = row_of(1, "a");
  write({{row, row, row}, {}, {row}});
  write({{row}});
  write({{}});
  write({{row_of(2, "b")}});
  CHECK(contents() == Contents{{"t/000000_0", "1,a\n1,a\n1,a\n1,a\n"},
                               {"t/000000_0_copy_1", "1,a\n"},
                               {"t/000000_0_copy_2", "2,b\n"}});
  CHECK(partitions.empty());
}

TEST_CASE_FIXTURE(WriteFixture, "a write of no rows still makes the folder") {
  write({{}});
  CHECK(contents() == Contents{{"t/", ""}});
}

TEST_CASE_FIXTURE(WriteFixture, "a bucket is one file a folder, and an empty one has none") {
  step.set_buckets(3);
  step.set_partition_columns(1);
  write({{row_of(1, "a"), row_of(1, "a"), row_of(2, "b")}, {}, {row_of(3, "b")}});
  CHECK(contents() ==
        Contents{{"t/s=a/000000_0", "1\n1\n"}, {"t/s=b/000000_0", "2\n"}, {"t/s=b/000002_0", "3\n"}});
  CHECK_THROWS_WITH(write({{}}), "a write of 3 buckets needs as many tasks, not 1");
}

TEST_CASE_FIXTURE(WriteFixture, "an overwrite empties a static partition even with no rows") {
  folder.write("t/p=1/HIVE_UNION_SUBDIR_1/old", "x");
  folder.write("t/p=2/old", "x");
  step.set_overwrite(true);
  step.set_static_partition("p=1");
  write({{}});
  CHECK(contents() == Contents{{"t/p=1/", ""}, {"t/p=2/old", "x"}});
  CHECK(partitions == std::vector<std::string>{"p=1"});
}

TEST_CASE_FIXTURE(WriteFixture, "an overwrite replaces only the dynamic partitions that get rows") {
  folder.write("t/p=1/s=NULL/stale", "x");
  folder.write("t/p=1/s=other/old", "x");
  step.set_overwrite(true);
  step.set_static_partition("p=1");
  step.set_partition_columns(1);
  write({{row_of(1, "NULL"), row_of(2, nullptr), row_of(3, ""), row_of(4, "../x"), row_of(5, nullptr)}}, 5);
  CHECK(contents() == Contents{{"t/p=1/s=NULL/000000_0", "1\n"},
                               {"t/p=1/s=__HIVE_DEFAULT_PARTITION__/000000_0", "2\n3\n5\n"},
                               {"t/p=1/s=..%2Fx/000000_0", "4\n"},
                               {"t/p=1/s=other/old", "x"}});
  CHECK(partitions.size() == 3);
}

TEST_CASE_FIXTURE(WriteFixture, "a failure at any step of an overwrite leaves the old table as it was") {
  folder.write("t/s=a/000000_0", "old");
  folder.write("t/s=a/nested/file", "old");
  const Contents before = contents();
  step.set_overwrite(true);
  step.set_partition_columns(1);
  for (const char* format : {"text", "orc", "parquet"}) {
    step.mutable_format()->set_name(format);
    for (int failing = 0;; ++failing) {
      files->failing_step = failing;
      files->steps = 0;
      try {
        write({{row_of(1, "a"), row_of(2, "b")}});
        break;
      } catch (const Error& error) {
        CHECK(error.what() == std::string("the disk hiccuped"));
        REQUIRE(contents() == before);
      }
    }
    CHECK(list_data_files(*files, step.path()).size() == 2);
    files->remove(step.path());
    for (const auto& [name, bytes] : before) folder.write(name, bytes);
  }
}

TEST_CASE_FIXTURE(WriteFixture,
                  "many partitions in little memory are one file each, in order, and few are open") {
  settings.set("jaldi.threads", "1");
  settings.set("jaldi.memory.limit", "1M");
  step.set_partition_columns(1);
  step.set_ordered(true);
  schema = schema_from("s:string,p:int");
  Random random(1);
  Rows rows;
  Contents expected;
  for (int i = 0; i < 40'000; ++i) {
    const auto partition = random() % 2 == 0 ? random() % 4 : random() % 1000;
    rows.push_back({Value::string("a row with the number " + std::to_string(i)), Value::integer(partition)});
    expected["t/p=" + std::to_string(partition) + "/000000_0"] += rows.back()[0].as_string() + "\n";
  }
  write({rows}, 1500);
  CHECK(contents() == expected);
  CHECK(spilled_bytes > 0);
  // With the journal.
  CHECK(files->most_open <= 3);
}

TEST_CASE_FIXTURE(WriteFixture, "drivers that share a file lose no row") {
  step.mutable_format()->set_name("orc");
  Rows rows;
  for (int i = 0; i < 20'000; ++i) rows.push_back(row_of(i, "a"));
  write({rows}, 700);
  CHECK(contents().size() == 1);
  CHECK(sorted(read_file(orc_format(), step.path() + "/000000_0", schema)) == rows);
}

}  // namespace
}  // namespace jaldi::testing
