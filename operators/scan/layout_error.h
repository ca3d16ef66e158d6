#pragma once

#include "runtime/error.h"

namespace jaldi {

/// Rows are not in the bucket or the order that a plan relies on. A plan that relies on neither would
/// succeed.
class LayoutError final : public Error {
 public:
  LayoutError(std::string message, std::string hint)
      : Error(ErrorCode::kData, std::move(message), {}, std::move(hint)) {}
};

}  // namespace jaldi
