#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

/// Marks what the shared library exports.
#define JALDI_API [[gnu::visibility("default")]]

namespace jaldi::api {

enum class ErrorCode {
  kSyntax,
  kUnknownName,
  kType,
  kInvalid,      ///< Well formed, but it cannot mean anything: a bad DAG, setting or argument.
  kUnsupported,  ///< Refused by name instead of approximated.
  kData,         ///< A file's content, or a value met while running.
  kFile,         ///< A missing or forbidden file, or a full disk.
  kIo,           ///< A fault in reading or writing that outlasted its attempts.
  kTransient,    ///< A RetryableError that outlasted its attempts.
  kOutOfMemory,
  kLimit,  ///< Past a documented limit.
  kCancelled,
  kInternal,  ///< A fault in jaldi.
  kUserCode,  ///< Your code threw something that is no Error.
};

/// All that jaldi throws. what() gives the place and the cause.
class JALDI_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, std::exception_ptr cause = nullptr)
      : std::runtime_error(message), code_(code), cause_(std::move(cause)) {}

  [[nodiscard]] ErrorCode code() const { return code_; }
  /// The very exception that your code threw, if that is what ended the run.
  [[nodiscard]] std::exception_ptr cause() const { return cause_; }

 private:
  ErrorCode code_;
  std::exception_ptr cause_;
};

/// Thrown by your code, it has the task run again, up to tez.am.task.max.failed.attempts times in all.
class JALDI_API RetryableError : public Error {
 public:
  explicit RetryableError(const std::string& message) : Error(ErrorCode::kTransient, message) {}
};

}  // namespace jaldi::api
