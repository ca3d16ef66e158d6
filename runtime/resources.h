#pragma once

#include <memory>

#include "runtime/io/file_system.h"
#include "runtime/io/spill_file.h"
#include "runtime/memory/memory_budget.h"
#include "runtime/settings.h"
#include "runtime/thread_pool.h"

namespace jaldi {

/// What a run stands on. Copies share the pool, the budget and the files, so several runs can.
struct Resources {
  /// A new pool and budget of the sizes that `settings` ask for, over local files.
  static Resources from(Settings settings);

  [[nodiscard]] std::size_t batch_rows() const;
  /// Null unless the settings ask for warm execution.
  [[nodiscard]] WarmCache* warm_cache() const;
  [[nodiscard]] std::unique_ptr<SpillFile> make_spill_file() const;

  Settings settings;
  std::shared_ptr<ThreadPool> pool;
  std::shared_ptr<MemoryBudget> memory;
  std::shared_ptr<FileSystem> files;
};

/// The values of jaldi.threads and jaldi.memory.limit, with the machine's in place of 0.
std::size_t thread_count(const Settings& settings);
std::size_t memory_limit(const Settings& settings);
/// Whether hive.execution.mode is llap.
bool runs_warm(const Settings& settings);
/// The local folder for files that do not outlast a run.
std::string scratch_directory(const Settings& settings);

}  // namespace jaldi
