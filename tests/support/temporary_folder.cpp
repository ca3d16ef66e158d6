#include "tests/support/temporary_folder.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "runtime/error.h"

namespace jaldi::testing {

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "jaldi-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw Error(ErrorCode::kIo, path_ + ": cannot make the folder");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, std::string_view content) const {
  const std::filesystem::path file = path_ + "/" + name;
  std::filesystem::create_directories(file.parent_path());
  std::filesystem::remove(file);  // Truncating it instead would make ext4 wait for the disk.
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace jaldi::testing
