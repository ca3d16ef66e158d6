#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/cli/interrupts.h"

namespace jaldi {

/// Graphviz's `dot` program, set to one picture format.
class Graphviz {
 public:
  /// For a path that ends in .svg, .png or .pdf; else nothing. The program is the one that the environment
  /// variable JALDI_DOT names, else the one that jaldi was built with, else the first on the PATH.
  /// Throws kIo if there is none.
  static std::optional<Graphviz> for_output(const std::string& path);

  /// The picture's bytes. Throws kIo with what the program said, if it fails.
  [[nodiscard]] std::string render(std::string_view dot, Interrupts& interrupts) const;

 private:
  Graphviz(std::string program, std::string format)
      : program_(std::move(program)), format_(std::move(format)) {}

  std::string program_;
  std::string format_;
};

}  // namespace jaldi
