#include <doctest/doctest.h>

#include <filesystem>

#include "runtime/error.h"
#include "runtime/memory/machine_memory.h"
#include "runtime/resources.h"
#include "runtime/setting_names.h"
#include "tests/support/faulty_file_system.h"
#include "tests/support/temporary_folder.h"

namespace jaldi::testing {
namespace {

TEST_CASE("the memory limit is the lowest of the cgroup and those above it") {
  const TemporaryFolder root;
  CHECK(cgroup_memory_limit(root.path()) == SIZE_MAX);
  SUBCASE("version 2") {
    root.write("proc/self/cgroup", "0::/jobs/night/load\n");
    root.write("sys/fs/cgroup/jobs/night/load/memory.max", "max\n");
    root.write("sys/fs/cgroup/jobs/night/memory.max", "5000\n");
    root.write("sys/fs/cgroup/jobs/memory.max", "9000\n");
  }
  SUBCASE("version 1") {
    root.write("proc/self/cgroup", "5:cpu:/other\n4:blkio,memory:/jobs\n0::/\n");
    root.write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
    root.write("sys/fs/cgroup/memory/jobs/memory.limit_in_bytes", "5000\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  }
  SUBCASE("a container, whose own group is mounted as the top") {
    root.write("proc/self/cgroup", "4:memory:/docker/1f2e\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  }
  CHECK(cgroup_memory_limit(root.path()) == 5000);
}

TEST_CASE("a full scratch disk is an error that names the folder and its setting") {
  const TemporaryFolder scratch;
  const auto files = std::make_shared<FaultyFileSystem>();
  files->before = [](std::string_view, const std::string&) {
    throw Error(ErrorCode::kFile, "no space left");
  };
  Resources resources{.files = files};
  resources.settings.set(settings::kScratchDirectory.name, scratch.path());
  const std::string expected = scratch.path() + " (hive.exec.local.scratchdir): no space left";
  CHECK_THROWS_WITH(resources.make_spill_file()->write({.rows = 1}), doctest::Contains(expected.c_str()));
  CHECK(files->open_scratch_files == 0);
  CHECK(std::filesystem::is_empty(scratch.path()));
}

}  // namespace
}  // namespace jaldi::testing
