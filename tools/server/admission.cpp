#include "tools/server/admission.h"

#include <algorithm>

#include "runtime/setting_names.h"

namespace jaldi {
namespace {

constexpr std::size_t kBytesForEachStatement = std::size_t{128} << 20;
/// So that one statement which fills the budget does not hold up all the short ones.
constexpr std::size_t kAlwaysAdmitted = 4;
/// Nobody announces that memory has been freed.
constexpr std::chrono::milliseconds kMemoryCheckInterval{20};

}  // namespace

Admission::Admission(const Resources& resources)
    : memory_(*resources.memory), most_running_(resources.settings.get(settings::kServerStatements)) {
  if (most_running_ == 0)
    most_running_ = std::clamp<std::size_t>(memory_.limit() / kBytesForEachStatement, 2, 64);
}

bool Admission::has_room() const {
  return running_ < most_running_ && (running_ < kAlwaysAdmitted || memory_.used() < memory_.limit() / 4 * 3);
}

Admission::Ticket::Ticket(Admission& admission, const std::function<void()>& check) : admission_(admission) {
  std::unique_lock lock(admission.mutex_);
  admission.waiting_.push_back(this);
  try {
    while (admission.waiting_.front() != this || !admission.has_room()) {
      check();
      admission.changed_.wait_for(lock, kMemoryCheckInterval);
    }
  } catch (...) {
    admission.waiting_.remove(this);
    throw;
  }
  admission.waiting_.pop_front();
  ++admission.running_;
  admission.changed_.notify_all();
}

Admission::Ticket::~Ticket() {
  const std::scoped_lock lock(admission_.mutex_);
  --admission_.running_;
  admission_.changed_.notify_all();
}

}  // namespace jaldi
