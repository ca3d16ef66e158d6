#pragma once

#include <map>
#include <mutex>

#include "jaldi/processor.h"

namespace jaldi {

/// What the user's code leaves behind in one run, over all its attempts. Thread-safe.
class RunScope {
 public:
  /// Calls the user's code. What it throws goes on as an Error that begins with `culprit`.
  template <typename Action>
  decltype(auto) call(const std::string& culprit, const Action& action) {
    try {
      return action();
    } catch (...) {
      rethrow_from(culprit);
    }
  }
  /// The exception in flight as the user is to see it: with what their code threw, if that caused it.
  [[nodiscard]] api::Error explain_failure() const;

  void expect_commit(const std::string& vertex, const api::Committer& committer);
  void note_commit(const std::string& vertex);
  /// Aborts the committers that are still expected to commit.
  void abort() noexcept;

 private:
  [[noreturn]] void rethrow_from(const std::string& culprit);

  mutable std::mutex mutex_;
  /// In the order in which they were thrown.
  std::vector<api::Error> failures_;
  std::map<std::string, api::Committer> uncommitted_;
};

}  // namespace jaldi
