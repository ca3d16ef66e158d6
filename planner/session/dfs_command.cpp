#include <algorithm>
#include <array>
#include <ctime>
#include <format>

#include "planner/catalog/glob.h"
#include "planner/catalog/location.h"
#include "planner/session/commands.h"
#include "planner/session/data_guard.h"
#include "runtime/columns/column_builder.h"
#include "runtime/environment.h"
#include "runtime/io/file_copy.h"
#include "runtime/io/uri.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::uint64_t kCatBytes = 4 << 20;
constexpr int kMaxListedDepth = 64;

/// One of Hadoop's file commands, with its flags and paths.
class DfsCall {
 public:
  DfsCall(std::span<const ast::Text> words, const StatementContext& context)
      : context_(context), files_(context.session.files()) {
    for (; !words.empty() && words.front().value.starts_with('-'); words = words.subspan(1))
      flags_.push_back(words.front());
    paths_ = words;
  }

  void check_arguments(std::string_view name, std::string_view flags, std::size_t least_paths) const {
    for (const ast::Text& flag : flags_) {
      if ((std::string(flags) + " ").find(flag.value + " ") == std::string::npos)
        throw Error(ErrorCode::kUnsupported, "dfs " + std::string(name) + " does not take " + flag.value,
                    flag.span);
    }
    if (paths_.size() < least_paths)
      throw Error(ErrorCode::kSyntax, "dfs " + std::string(name) + " needs " + count_of(least_paths, "path"));
  }

  void make_folders() {
    for (const ast::Text& path : paths_) {
      const std::string folder = location(path);
      if (!has("-p") && files_.status(folder)) throw exists_already(folder);
      files_.make_directories(folder);
    }
  }

  void touch() {
    for (const ast::Text& path : paths_) {
      const std::string file = location(path);
      const std::optional<FileStatus> found = files_.status(file);
      if (found && (found->is_directory || found->size > 0))
        throw Error(ErrorCode::kFile, file + ": it is not an empty file", path.span);
      files_.make_directories(std::string(parent_location(file)));
      files_.create(file)->close();
    }
  }

  void remove() { remove_matches(has("-r") || has("-R")); }
  void remove_trees() { remove_matches(true); }

  void remove_empty_folders() {
    for (const FileStatus& folder : matches(paths_)) {
      guard("remove", folder);
      if (folder.is_directory && files_.list(folder.path).empty()) {
        files_.remove(folder.path);
      } else if (!has("--ignore-fail-on-non-empty")) {
        throw Error(ErrorCode::kFile, folder.path + ": it is not an empty folder");
      }
    }
  }

  void list() { list_matches(has("-R")); }
  void list_trees() { list_matches(true); }

  void copy() { copy_matches(Side::kDefault, Side::kDefault); }
  void put() { copy_matches(Side::kLocal, Side::kDefault); }
  void get() { copy_matches(Side::kDefault, Side::kLocal); }

  void move() {
    for (const auto& [source, target] : transfers(Side::kDefault, Side::kDefault)) {
      guard("move", source);
      if (!files_.rename_if_absent(source.path, target)) throw exists_already(target);
    }
  }

  void print() {
    std::string pending;
    context_.listener.on_schema({{"dfs", TypeKind::kString}});
    for (const FileStatus& file : matches(paths_)) {
      if (file.is_directory) throw Error(ErrorCode::kFile, file.path + ": it is a folder");
      read_in_pieces(file, [&](std::string_view piece) { print_whole_lines(pending += piece); });
    }
    if (!pending.empty()) print_whole_lines(pending += '\n');
  }

  void merge() {
    const std::string target = location(paths_.back(), Side::kLocal);
    std::vector<FileStatus> parts;
    for (const FileStatus& match : matches(paths_.first(paths_.size() - 1)))
      std::ranges::move(list_data_files(files_, match.path), std::back_inserter(parts));
    write_whole(target, [&](const std::string& path) {
      const auto output = files_.create(path);
      for (const FileStatus& part : parts) {
        read_in_pieces(part, [&](std::string_view piece) { output->write(piece); });
        if (has("-nl")) output->write("\n");
      }
      output->close();
    });
  }

  void test() {
    if (flags_.size() != 1) throw Error(ErrorCode::kSyntax, "dfs -test needs one of -e, -d, -f, -s and -z");
    for (const FileStatus& found : matches(paths_)) {
      if (has("-e") || (has("-d") && found.is_directory) || (has("-f") && !found.is_directory)) continue;
      if ((has("-s") || has("-z")) && has("-z") == (found.is_directory || found.size == 0)) continue;
      throw Error(ErrorCode::kFile, found.path + ": the test " + flags_.front().value + " fails");
    }
  }

  void show_sizes() {
    std::vector<std::string> lines;
    for (const FileStatus& match : matches(paths_)) {
      for (const FileStatus& entry :
           match.is_directory && !has("-s") ? files_.list(match.path) : std::vector{match}) {
        const std::string size = shown_size(usage(entry).bytes);
        lines.push_back(size + "  " + size + "  " + entry.path);
      }
    }
    context_.yield_column("dfs", lines);
  }

  void count() {
    std::vector<std::string> lines;
    for (const FileStatus& match : matches(paths_)) {
      const Usage used = usage(match);
      lines.push_back(
          std::format("{:12} {:12} {:>18} {}", used.folders, used.files, shown_size(used.bytes), match.path));
    }
    context_.yield_column("dfs", lines);
  }

  void leave_attributes() {
    static_cast<void>(matches(paths_.subspan(1)));
    context_.warn(Error(ErrorCode::kUnsupported, "owners, permissions and replication are left as they are"));
  }

 private:
  enum class Side { kLocal, kDefault };
  struct Usage {
    std::uint64_t folders = 0;
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
  };

  static Error exists_already(const std::string& path) {
    return {ErrorCode::kFile, path + ": it exists already"};
  }

  [[nodiscard]] bool has(std::string_view flag) const {
    return std::ranges::count(flags_, flag, &ast::Text::value) > 0;
  }

  // A path that was written for a cluster must never remove the local folder of that name.
  [[nodiscard]] std::string location(const ast::Text& path, Side side = Side::kDefault) const {
    return absolute_location(
        side == Side::kLocal ? path.value : on_default_file_system(path.value, context_.session.settings));
  }

  [[nodiscard]] std::vector<FileStatus> matches(std::span<const ast::Text> paths, Side side = Side::kDefault,
                                                bool may_be_missing = false) const {
    std::vector<FileStatus> all;
    for (const ast::Text& path : paths) {
      const std::vector<FileStatus> found = expand_glob(files_, location(path, side));
      if (found.empty() && !may_be_missing)
        throw Error(ErrorCode::kFile, path.value + ": no such file or folder", path.span);
      all.insert(all.end(), found.begin(), found.end());
    }
    return all;
  }

  void guard(std::string_view action, const FileStatus& entry) const {
    DataGuard(files_, context_.session.warehouse(), {}).check(action, entry.path);
  }

  void walk(const FileStatus& entry, const std::function<void(const FileStatus&)>& visit,
            int depth = 0) const {
    context_.session.cancellation.check();
    if (depth > kMaxListedDepth)
      throw Error(ErrorCode::kLimit, entry.path + ": folders are nested more than 64 deep");
    visit(entry);
    if (!entry.is_directory) return;
    for (const FileStatus& child : files_.list(entry.path)) walk(child, visit, depth + 1);
  }

  [[nodiscard]] Usage usage(const FileStatus& root) const {
    Usage used;
    walk(root, [&](const FileStatus& entry) {
      ++(entry.is_directory ? used.folders : used.files);
      if (!entry.is_directory) used.bytes += entry.size;
    });
    return used;
  }

  [[nodiscard]] std::string shown_size(std::uint64_t bytes) const {
    return has("-h") ? format_bytes(bytes) : std::to_string(bytes);
  }

  void remove_matches(bool with_folders) {
    const std::vector<FileStatus> found = matches(paths_, Side::kDefault, has("-f"));
    for (const FileStatus& entry : found) {
      guard("remove", entry);
      if (entry.is_directory && !with_folders)
        throw Error(ErrorCode::kFile, entry.path + ": it is a folder", {}, "use dfs -rm -r");
    }
    std::vector<std::string> lines;
    for (const FileStatus& entry : found) {
      files_.remove(entry.path);
      lines.push_back("Deleted " + entry.path);
    }
    context_.yield_column("dfs", lines);
  }

  /// With the owner and permissions that Hadoop shows for a store that has none.
  [[nodiscard]] std::string listed(const FileStatus& entry) const {
    if (has("-C")) return entry.path;
    const std::time_t seconds = entry.modified_nanos / kNanosPerSecond;
    std::tm time{};
    std::array<char, 32> date{};
    std::strftime(date.data(), date.size(), "%F %R", localtime_r(&seconds, &time));
    return std::format("{0} {1} {1} {2:>10} {3} {4}",
                       entry.is_directory ? "drwxrwxrwx   -" : "-rw-rw-rw-   1", user_name(),
                       shown_size(entry.is_directory ? 0 : entry.size), date.data(), entry.path);
  }

  void list_matches(bool at_any_depth) {
    const ast::Text home{"."};
    std::vector<std::string> lines;
    const auto show = [&](const FileStatus& entry) { lines.push_back(listed(entry)); };
    for (const FileStatus& match : matches(paths_.empty() ? std::span(&home, 1) : paths_)) {
      const bool opens = match.is_directory && !has("-d");
      const std::vector<FileStatus> entries = opens ? files_.list(match.path) : std::vector{match};
      if (opens && !at_any_depth && !has("-C") && !entries.empty())
        lines.push_back("Found " + std::to_string(entries.size()) + " items");
      for (const FileStatus& entry : entries) opens&& at_any_depth ? walk(entry, show) : show(entry);
    }
    context_.yield_column("dfs", lines);
  }

  /// Each source, and where it goes: into the last path if that is a folder, and else to that very name.
  [[nodiscard]] std::vector<std::pair<FileStatus, std::string>> transfers(Side from, Side to) const {
    const std::vector<FileStatus> sources = matches(paths_.first(paths_.size() - 1), from);
    const std::string target = location(paths_.back(), to);
    const bool is_folder = files_.status(target).value_or(FileStatus()).is_directory;
    if (!is_folder && (sources.size() > 1 || paths_.back().value.ends_with('/')))
      throw Error(ErrorCode::kFile, target + ": no such folder", paths_.back().span);
    std::vector<std::pair<FileStatus, std::string>> pairs;
    for (const FileStatus& source : sources)
      pairs.emplace_back(source, is_folder ? child_location(target, file_name(source.path)) : target);
    return pairs;
  }

  void copy_matches(Side from, Side to) {
    for (const auto& [source, target] : transfers(from, to)) {
      if (!has("-f") && files_.status(target)) throw exists_already(target);
      files_.make_directories(std::string(parent_location(target)));
      copy_tree(files_, source, target, [&](const FileStatus& file, const std::string& copy) {
        context_.session.cancellation.check();
        write_whole(copy, [&](const std::string& path) { copy_file_bytes(files_, file.path, path); });
      });
    }
  }

  /// A table's readers never see half of the file. An object store shows none until it is whole.
  void write_whole(const std::string& target, const std::function<void(const std::string&)>& write) {
    if (files_.status(target).value_or(FileStatus()).is_directory) throw exists_already(target);
    const std::string folder(parent_location(target));
    if (!files_.renames_atomically(folder, folder)) return write(target);
    const std::string hidden = child_location(folder, "." + std::string(file_name(target)) + ".copying");
    try {
      write(hidden);
    } catch (const Error&) {
      files_.remove(hidden);
      throw;
    }
    do {
      files_.remove(target);
    } while (!files_.rename_if_absent(hidden, target));
  }

  void read_in_pieces(const FileStatus& file, const std::function<void(std::string_view)>& take) {
    const auto input = files_.open(file.path);
    std::string piece;
    for (std::uint64_t offset = 0; offset < input->size(); offset += piece.size()) {
      context_.session.cancellation.check();
      piece.resize(std::min(kCatBytes, input->size() - offset));
      input->read_at(offset, piece.size(), piece.data());
      take(piece);
    }
  }

  /// Leaves what follows the last line end in `text`.
  void print_whole_lines(std::string& text) {
    const std::size_t lines = std::ranges::count(text, '\n');
    ColumnBuilder column(TypeKind::kString, lines);
    std::size_t begin = 0;
    for (std::size_t end = 0; (end = text.find('\n', begin)) != std::string::npos; begin = end + 1)
      column.append_value(Value::string(text.substr(begin, end - begin)));
    text.erase(0, begin);
    if (lines > 0) context_.listener.on_rows({{column.build()}, lines});
  }

  const StatementContext& context_;
  FileSystem& files_;
  std::vector<ast::Text> flags_;
  std::span<const ast::Text> paths_;
};

struct DfsAction {
  std::string_view name;
  void (DfsCall::*run)();
  std::string_view flags;
  std::size_t least_paths = 1;
};

constexpr DfsAction kDfsActions[] = {
    {"-cat", &DfsCall::print, "-ignoreCrc"},
    {"-chgrp", &DfsCall::leave_attributes, "-R", 2},
    {"-chmod", &DfsCall::leave_attributes, "-R", 2},
    {"-chown", &DfsCall::leave_attributes, "-R", 2},
    {"-copyFromLocal", &DfsCall::put, "-f -p -d", 2},
    {"-copyToLocal", &DfsCall::get, "-f -p -ignoreCrc", 2},
    {"-count", &DfsCall::count, "-h"},
    {"-cp", &DfsCall::copy, "-f -p -d", 2},
    {"-du", &DfsCall::show_sizes, "-s -h"},
    {"-get", &DfsCall::get, "-f -p -ignoreCrc", 2},
    {"-getmerge", &DfsCall::merge, "-nl", 2},
    {"-ls", &DfsCall::list, "-R -d -h -C", 0},
    {"-lsr", &DfsCall::list_trees, "", 0},
    {"-mkdir", &DfsCall::make_folders, "-p"},
    {"-mv", &DfsCall::move, "", 2},
    {"-put", &DfsCall::put, "-f -p -d", 2},
    {"-rm", &DfsCall::remove, "-r -R -f -skipTrash"},
    {"-rmdir", &DfsCall::remove_empty_folders, "--ignore-fail-on-non-empty"},
    {"-rmr", &DfsCall::remove_trees, "-f -skipTrash"},
    {"-setrep", &DfsCall::leave_attributes, "-R -w", 2},
    {"-test", &DfsCall::test, "-e -d -f -s -z"},
    {"-touchz", &DfsCall::touch, ""},
};

}  // namespace

void execute(const command::Dfs& dfs, const StatementContext& context) {
  const ast::Text name = dfs.words.empty() ? ast::Text() : dfs.words.front();
  const auto* action = std::ranges::find(kDfsActions, name.value, &DfsAction::name);
  if (action == std::end(kDfsActions)) {
    std::vector<std::string> names;
    for (const DfsAction& known : kDfsActions) names.emplace_back(known.name);
    throw Error(ErrorCode::kUnsupported, "unknown dfs command '" + name.value + "'", name.span,
                "dfs takes " + join(names, ", "));
  }
  DfsCall call(std::span(dfs.words).subspan(1), context);
  call.check_arguments(action->name, action->flags, action->least_paths);
  (call.*action->run)();
}

}  // namespace jaldi
