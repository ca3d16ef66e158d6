#include "tools/server/query_history.h"

#include "planner/sql/script.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

constexpr std::size_t kMostEndedRecords = 100;
constexpr std::size_t kMostRecordedCharacters = 20'000;

}  // namespace

std::uint64_t QueryHistory::add(const std::string& user, std::string_view text) {
  QueryRecord record{.user = user,
                     .text = std::string(first_characters(mask_secrets(text), kMostRecordedCharacters))};
  const std::scoped_lock lock(mutex_);
  std::size_t ended = 0;
  std::erase_if(records_, [&](const auto& entry) { return entry.second.end && ++ended > kMostEndedRecords; });
  record.number = ++count_;
  records_.emplace(count_, std::move(record));
  return count_;
}

void QueryHistory::change(std::uint64_t number, const std::function<void(QueryRecord&)>& change) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = records_.find(number); found != records_.end()) change(found->second);
}

void QueryHistory::visit(const std::function<void(const QueryRecord&)>& visit) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [number, record] : records_) visit(record);
}

}  // namespace jaldi
