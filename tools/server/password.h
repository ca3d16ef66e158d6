#pragma once

#include <functional>
#include <string>

namespace jaldi {

/// That no client can guess.
std::string random_bytes(std::size_t count);

class Password {
 public:
  /// The first line of the file. A missing file is made, for its owner's eyes only, with a random one.
  Password(const std::string& path, const std::function<void(const std::string&)>& tell);

  /// How long it takes says nothing of the password, and is long for a wrong one.
  [[nodiscard]] bool accepts(std::string_view offered) const;

 private:
  std::string digest_;
};

}  // namespace jaldi
