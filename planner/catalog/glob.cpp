#include "planner/catalog/glob.h"

#include <fnmatch.h>

#include <map>

#include "planner/catalog/location.h"
#include "runtime/error.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxAlternatives = 100'000;
constexpr std::size_t kMaxPatternBytes = 100'000;

/// The patterns without braces that `pattern` stands for.
std::vector<std::string> expand_braces(const std::string& pattern) {
  std::vector<std::string> plain;
  std::vector<std::string> pending{pattern};
  while (!pending.empty()) {
    if (pattern.size() > kMaxPatternBytes || plain.size() + pending.size() > kMaxAlternatives)
      throw Error(ErrorCode::kLimit, "a path has at most 100,000 bytes and 100,000 alternatives");
    const std::string text = std::move(pending.back());
    pending.pop_back();
    const std::size_t open = text.rfind('{');
    const std::size_t close = text.find('}', open);
    if (close == std::string::npos) {
      plain.push_back(text);
      continue;
    }
    for (std::size_t begin = open + 1, end = 0; begin <= close; begin = end + 1) {
      end = text.find_first_of(",}", begin);
      pending.push_back(text.substr(0, open) + text.substr(begin, end - begin) + text.substr(close + 1));
    }
  }
  return plain;
}

void collect_matches(FileSystem& files, const std::string& pattern, std::size_t literal_bytes,
                     std::map<std::string, FileStatus>& found) {
  const std::size_t wildcard = pattern.find_first_of("*?[\\", literal_bytes);
  if (wildcard == std::string::npos) {
    if (const std::optional<FileStatus> entry = files.status(pattern)) found.emplace(pattern, *entry);
    return;
  }
  const std::size_t begin = pattern.rfind('/', wildcard) + 1;
  const std::size_t end = std::min(pattern.find('/', wildcard), pattern.size());
  const std::string folder = pattern.substr(0, std::max<std::size_t>(begin - 1, 1));
  if (!files.status(folder).value_or(FileStatus()).is_directory) return;
  const std::string part = pattern.substr(begin, end - begin);
  for (const FileStatus& entry : files.list(folder)) {
    const std::string name(file_name(entry.path));
    if (is_hidden(name) || fnmatch(part.c_str(), name.c_str(), 0) != 0) continue;
    if (entry.is_directory || end == pattern.size())
      collect_matches(files, entry.path + pattern.substr(end), entry.path.size(), found);
  }
}

}  // namespace

std::vector<FileStatus> expand_glob(FileSystem& files, const std::string& pattern) {
  if (const std::optional<FileStatus> entry = files.status(pattern)) return {*entry};
  std::map<std::string, FileStatus> found;
  for (const std::string& plain : expand_braces(pattern)) collect_matches(files, plain, 0, found);
  std::vector<FileStatus> entries;
  for (auto& [path, entry] : found) entries.push_back(std::move(entry));
  return entries;
}

}  // namespace jaldi
