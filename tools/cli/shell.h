#pragma once

#include "tools/cli/console.h"

namespace jaldi {

/// Runs what is typed, until QUIT or the end of the input. As in Hive, statements run when a line ends in a
/// semicolon. Ctrl-C cancels them, or drops what was typed; other signals throw kCancelled.
void run_shell(Session& session, Console& console, Interrupts& interrupts);

}  // namespace jaldi
