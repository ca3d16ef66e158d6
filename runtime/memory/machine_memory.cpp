#include "runtime/memory/machine_memory.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>

#include "runtime/memory/memory_budget.h"

namespace jaldi {
namespace {

/// In a container the mount shows only the lower end of `group`, so folders that are missing are passed over.
std::size_t lowest_limit(const std::string& mount, std::string group, const std::string& file) {
  std::size_t lowest = SIZE_MAX;
  for (;; group.resize(group.rfind('/'))) {
    if (std::size_t limit = 0; std::ifstream(mount + group + "/" + file) >> limit)
      lowest = std::min(lowest, limit);
    if (group.find('/') == std::string::npos) return lowest;
  }
}

}  // namespace

std::size_t cgroup_memory_limit(const std::string& root) {
  std::size_t limit = SIZE_MAX;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (controllers.empty()) {
      limit = std::min(limit, lowest_limit(root + "/sys/fs/cgroup", group, "memory.max"));
    } else if (("," + controllers + ",").find(",memory,") != std::string::npos) {
      limit = std::min(limit, lowest_limit(root + "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return limit;
}

std::size_t machine_memory() {
  return std::min<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE), cgroup_memory_limit(""));
}

}  // namespace jaldi
