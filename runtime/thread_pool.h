#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace jaldi {

/// A fixed number of threads on Boost.Asio, started at the first post. Thread-safe.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t threads);
  /// Waits for all posted work.
  ~ThreadPool();

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Work starts in the order of posting. It must not throw, nor wait for other work.
  void post(std::function<void()> work);

 private:
  struct Threads;
  std::size_t size_;
  std::unique_ptr<Threads> threads_;
};

/// The number of cores that this process may run on.
std::size_t machine_threads();

}  // namespace jaldi
