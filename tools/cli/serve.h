#pragma once

#include "tools/cli/options.h"

namespace jaldi {

/// `jaldi serve`. It returns once a signal has ended the server.
void serve(const Options& options, Settings settings);

}  // namespace jaldi
