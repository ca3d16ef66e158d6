#include "operators/scan/file_shares.h"

#include <algorithm>

#include "runtime/types/native.h"

namespace jaldi {
namespace {

std::uint64_t part_of(std::uint64_t whole, std::size_t part, std::size_t parts) {
  return static_cast<std::uint64_t>(UInt128{whole} * part / parts);
}

}  // namespace

bool FileShare::holds(std::size_t split, std::size_t splits) const {
  const std::uint64_t middle = part_of(size, 2 * split + 1, 2 * splits);
  return middle >= begin && middle < end;
}

std::vector<FileShare> share_files(std::vector<FileStatus> files, std::size_t task, std::size_t tasks,
                                   std::uint64_t whole_bytes) {
  std::uint64_t total = 0;
  for (const FileStatus& file : files) total += file.size;
  const std::uint64_t first = part_of(total, task, tasks);
  const std::uint64_t last = part_of(total, task + 1, tasks);
  std::vector<FileShare> shares;
  std::uint64_t offset = 0;
  for (FileStatus& file : files) {
    const auto place = [&](std::uint64_t at) { return std::clamp(at, offset, offset + file.size) - offset; };
    FileShare share{std::move(file.path), file.size, place(first), place(last)};
    offset += file.size;
    if (file.size <= whole_bytes) {
      share.end = share.holds(0, 1) ? file.size : 0;
      share.begin = 0;
    }
    if (share.begin < share.end) shares.push_back(std::move(share));
  }
  return shares;
}

}  // namespace jaldi
