#pragma once

#include "runtime/io/file_system.h"

// Files that are strings. A path only names them in messages.

namespace jaldi {

std::unique_ptr<InputFile> memory_file(std::string bytes, std::string path);
/// What is written is appended to `bytes`, which must outlive it.
std::unique_ptr<OutputFile> memory_output(std::string& bytes);

}  // namespace jaldi
