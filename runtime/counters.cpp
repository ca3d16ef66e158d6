#include "runtime/counters.h"

namespace jaldi {

void Counters::add(std::string_view name, std::uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  values_[std::string(name)] += amount;
}

void Counters::clear() {
  const std::scoped_lock lock(mutex_);
  values_.clear();
}

std::uint64_t Counters::get(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = values_.find(name);
  return found == values_.end() ? 0 : found->second;
}

CounterValues Counters::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return values_;
}

}  // namespace jaldi
