#include "runtime/resources.h"

#include "runtime/memory/warm_cache.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {

Resources Resources::from(Settings settings) {
  auto pool = std::make_shared<ThreadPool>(thread_count(settings));
  auto memory = std::make_shared<MemoryBudget>(memory_limit(settings));
  memory->cache().set_capacity(settings.get(settings::kWarmCacheSize));
  return {std::move(settings), std::move(pool), std::move(memory), make_local_file_system()};
}

std::size_t Resources::batch_rows() const { return settings.get(settings::kBatchRows); }

WarmCache* Resources::warm_cache() const { return runs_warm(settings) ? &memory->cache() : nullptr; }

bool runs_warm(const Settings& settings) {
  return equals_ignoring_case(settings.get(settings::kExecutionMode), "llap");
}

std::unique_ptr<SpillFile> Resources::make_spill_file() const {
  return std::make_unique<SpillFile>(*files, scratch_directory(settings));
}

std::size_t thread_count(const Settings& settings) {
  const std::size_t threads = settings.get(settings::kThreads);
  return threads != 0 ? threads : machine_threads();
}

std::size_t memory_limit(const Settings& settings) {
  const std::size_t limit = settings.get(settings::kMemoryLimit);
  return limit != 0 ? limit : machine_memory() / 10 * 7;
}

}  // namespace jaldi
