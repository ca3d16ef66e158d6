#pragma once

#include <string>
#include <vector>

#include "runtime/error.h"

namespace jaldi {

struct PathStep {
  std::string field;
  /// For a repeated field.
  int index = -1;
};

/// Leads from a message down to one of its parts.
using FieldPath = std::vector<PathStep>;

/// Such as "vertex[1].name".
inline std::string path_text(const FieldPath& path) {
  std::string text;
  for (const auto& [field, index] : path) {
    text += (text.empty() ? "" : ".") + (index < 0 ? field : field + "[" + std::to_string(index) + "]");
  }
  return text;
}

/// An error in a part of a DAG file. If it has a span, that is one into the part's SQL text.
class FieldError : public Error {
 public:
  FieldError(const Error& error, FieldPath path) : Error(error), path_(std::move(path)) {}
  FieldError(FieldPath path, std::string message, std::string hint = {})
      : FieldError(Error(ErrorCode::kInvalid, std::move(message), {}, std::move(hint)), std::move(path)) {}

  [[nodiscard]] const FieldPath& path() const { return path_; }

 private:
  FieldPath path_;
};

/// Calls `action`, whose errors are about the part at `path` or one below it.
template <typename Action>
decltype(auto) within(FieldPath path, const Action& action) {
  try {
    return action();
  } catch (const FieldError& error) {
    path.insert(path.end(), error.path().begin(), error.path().end());
    throw FieldError(error, std::move(path));
  } catch (const Error& error) {
    throw FieldError(error, std::move(path));
  }
}

}  // namespace jaldi
