#pragma once

#include <array>
#include <string>
#include <vector>

#include "tools/cli/streams.h"

namespace jaldi {

/// Runs a program from the PATH, with no shell, and with these as its standard input, output and error.
/// Gives its exit status as shells do. A signal to jaldi kills it, and throws kCancelled.
int run_child(std::vector<std::string> words, const std::array<const Stream*, 3>& streams,
              Interrupts& interrupts);

}  // namespace jaldi
