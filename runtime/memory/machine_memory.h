#pragma once

#include <cstddef>
#include <string>

namespace jaldi {

/// The lowest memory limit of the process's cgroup and of those above it, in version 1 or 2; SIZE_MAX if
/// there is none. `root` goes before the paths of /proc and /sys.
std::size_t cgroup_memory_limit(const std::string& root);

}  // namespace jaldi
