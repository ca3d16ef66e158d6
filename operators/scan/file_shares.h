#pragma once

#include <string>
#include <vector>

#include "runtime/io/file_system.h"

namespace jaldi {

/// A range of a file's bytes, which stands for the splits that lie in it if all are taken as equally long.
struct FileShare {
  std::string path;
  std::uint64_t size = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool holds(std::size_t split, std::size_t splits) const;
};

/// One task's part of some files, of about as many bytes as any other task's. Files of up to `whole_bytes`
/// are not cut. It depends on nothing else, so every task and attempt can work it out alone.
std::vector<FileShare> share_files(std::vector<FileStatus> files, std::size_t task, std::size_t tasks,
                                   std::uint64_t whole_bytes);

}  // namespace jaldi
