#include "runtime/thread_pool.h"

#include <sched.h>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <mutex>
#include <optional>

namespace jaldi {

struct ThreadPool::Threads {
  std::once_flag started;
  std::optional<boost::asio::thread_pool> pool;
};

ThreadPool::ThreadPool(std::size_t threads) : size_(threads), threads_(std::make_unique<Threads>()) {}

ThreadPool::~ThreadPool() {
  if (threads_->pool) threads_->pool->join();
}

void ThreadPool::post(std::function<void()> work) {
  std::call_once(threads_->started, [&] { threads_->pool.emplace(size_); });
  boost::asio::post(*threads_->pool, std::move(work));
}

std::size_t machine_threads() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace jaldi
