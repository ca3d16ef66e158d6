#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace jaldi {

using CounterValues = std::map<std::string, std::uint64_t, std::less<>>;

/// Named totals, such as "SPILLED_BYTES". Thread-safe; adding takes a lock, so add by the morsel, not the
/// row.
class Counters {
 public:
  void add(std::string_view name, std::uint64_t amount);
  void clear();
  [[nodiscard]] std::uint64_t get(std::string_view name) const;
  [[nodiscard]] CounterValues snapshot() const;

 private:
  mutable std::mutex mutex_;
  CounterValues values_;
};

inline constexpr std::string_view kSpilledBytes = "SPILLED_BYTES";
inline constexpr std::string_view kWrittenRows = "WRITTEN_ROWS";

}  // namespace jaldi
