#include "tools/api/steps/run_scope.h"

#include "runtime/error.h"
#include "tools/api/errors.h"

namespace jaldi {

void RunScope::rethrow_from(const std::string& culprit) {
  const api::Error thrown = public_error();
  const std::string message = culprit + " failed: " + thrown.what();
  try {
    throw;
  } catch (const Error&) {  // The library's own, on its way through the user's code.
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failures_.emplace_back(thrown.code(), message, std::current_exception());
  }
  const bool is_foreign = thrown.code() == api::ErrorCode::kUserCode;
  throw Error(is_foreign ? ErrorCode::kData : static_cast<ErrorCode>(thrown.code()), message);
}

api::Error RunScope::explain_failure() const {
  const api::Error error = public_error();
  const std::scoped_lock lock(mutex_);
  // The engine passes on only a code and a message, to which it may add.
  for (const api::Error& failure : failures_ | std::views::reverse) {
    if (std::string_view(error.what()).find(failure.what()) != std::string_view::npos) {
      return {failure.code(), error.what(), failure.cause()};
    }
  }
  return error;
}

void RunScope::expect_commit(const std::string& vertex, const api::Committer& committer) {
  const std::scoped_lock lock(mutex_);
  uncommitted_[vertex] = committer;
}

void RunScope::note_commit(const std::string& vertex) {
  const std::scoped_lock lock(mutex_);
  uncommitted_.erase(vertex);
}

void RunScope::abort() noexcept {
  const std::scoped_lock lock(mutex_);
  for (const auto& [vertex, committer] : std::exchange(uncommitted_, {})) {
    try {
      if (committer.abort) committer.abort();
    } catch (...) {  // The failure that led here is the one to report, and the others must still abort.
    }
  }
}

}  // namespace jaldi
