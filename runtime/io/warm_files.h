#pragma once

#include <functional>

#include "runtime/io/file_system.h"
#include "runtime/memory/warm_cache.h"

namespace jaldi {

/// One version of a file's place in the cache. Its format gives a number to each thing that it keeps.
class WarmFile {
 public:
  WarmFile(WarmCache& cache, const WarmKey& key) : cache_(cache), key_(key) {}

  template <typename T>
  [[nodiscard]] std::shared_ptr<const T> find(std::uint64_t part) const {
    return cache_.find<T>(key_.part(part));
  }
  template <typename T>
  void offer(std::uint64_t part, std::shared_ptr<T> value, std::size_t bytes) const {
    cache_.offer(key_.part(part), std::move(value), bytes);
  }

 private:
  WarmCache& cache_;
  WarmKey key_;
};

/// The same files, with warm() set on those that are opened while `cache` gives one, which outlives them.
std::shared_ptr<FileSystem> with_warm_files(std::shared_ptr<FileSystem> files,
                                            std::function<WarmCache*()> cache);

}  // namespace jaldi
