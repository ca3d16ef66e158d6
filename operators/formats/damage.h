#pragma once

#include <stdexcept>

namespace jaldi {

/// What is wrong with a file, said by code that does not know which file or column it is reading.
/// The format's entry points add those, and turn it into an Error.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace jaldi
