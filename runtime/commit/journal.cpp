#include "runtime/commit/journal.h"

#include <algorithm>
#include <array>
#include <random>
#include <ranges>

#include "runtime/error.h"
#include "runtime/io/paths.h"

// The file is named after the id and the state. It holds its format's version and then records of three
// fields, each ended by a NUL: a kind and two paths. A record that was cut short names a step never taken.

namespace jaldi {
namespace {

constexpr std::string_view kHeader = "jaldi journal 1\n";
constexpr std::string_view kStagingPrefix = ".jaldi-staging-";
constexpr std::array<std::string_view, 3> kStateSuffixes{"", ".publishing", ".committed"};
constexpr std::string_view kUnderHome = "./";

constexpr char kStaging = 's', kSetAside = 'a', kNewFolder = 'f', kPublish = 'p';

std::string new_id() {
  std::random_device entropy;
  return std::to_string(std::uint64_t{entropy()} << 32 | entropy());
}

std::optional<std::string_view> take_field(std::string_view& records) {
  const std::size_t end = records.find('\0');
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view field = records.substr(0, end);
  records.remove_prefix(end + 1);
  return field;
}

Error in_the_way(const Journal::Move& move) {
  return {ErrorCode::kFile, "cannot move '" + move.from + "' to '" + move.to + "': something else is there"};
}

}  // namespace

Journal::Journal(FileSystem& files, std::string home)
    : files_(files), home_(std::move(home)), id_(new_id()) {}

std::vector<std::string> Journal::list_ids(FileSystem& files, const std::string& home) {
  const std::string folder = child_location(home, kFolder);
  std::vector<std::string> ids;
  if (!files.status(folder)) return ids;
  for (const FileStatus& entry : files.list(folder)) {
    const std::string_view name = file_name(entry.path);
    if (!is_hidden(name)) ids.emplace_back(name.substr(0, name.find('.')));
  }
  return ids;
}

std::unique_ptr<Journal> Journal::read(FileSystem& files, const std::string& home, const std::string& id) {
  auto journal = std::make_unique<Journal>(files, home);
  journal->id_ = id;
  for (const State state : {State::kSettingAside, State::kPublishing, State::kCommitted}) {
    const std::string path = journal->path(state);
    if (!files.status(path)) continue;
    journal->state_ = state;
    journal->may_have_file_ = true;
    const std::string content = read_whole_file(files, path);
    if (content.size() <= kHeader.size()) return journal;
    if (!content.starts_with(kHeader)) {
      throw Error(ErrorCode::kUnsupported, path + ": this journal is damaged, or needs a newer jaldi");
    }
    journal->learn(std::string_view(content).substr(kHeader.size()));
    return journal;
  }
  return nullptr;
}

bool Journal::unsettles(const std::string& path) const {
  const auto overlaps = [&](const std::string& other) {
    return is_within(path, other) || is_within(other, path);
  };
  const auto touches = [&](const Move& move) { return overlaps(move.from) || overlaps(move.to); };
  return !is_committed() &&
         (std::ranges::any_of(steps_.set_aside, touches) || std::ranges::any_of(steps_.publish, touches));
}

std::string Journal::make_staging_folder(const std::string& parent,
                                         std::span<const std::string> new_folders) {
  std::string folder = child_location(parent, std::string(kStagingPrefix) + id_);
  std::string records;
  for (const std::string& path : new_folders) records += record(kNewFolder, path);
  append(records + record(kStaging, folder));
  files_.make_directories(folder);
  return folder;
}

void Journal::carry_out(Steps steps) {
  std::string records;
  for (const auto& [from, to] : steps.set_aside) records += record(kSetAside, from, to);
  for (const std::string& path : steps.new_folders) records += record(kNewFolder, path);
  for (const auto& [from, to] : steps.publish) records += record(kPublish, from, to);
  if (records.empty()) return;
  append(records);
  if (!steps.set_aside.empty()) files_.sync(path(state_));

  for (const Move& step : steps.set_aside) move(step);
  for (const std::string& path : steps.new_folders) files_.make_directories(path);
  enter(State::kPublishing);
  for (const Move& step : steps.publish) move(step);
}

void Journal::mark_committed() {
  if (has_steps()) enter(State::kCommitted);
}

void Journal::settle() {
  if (!may_have_file_) return;
  if (state_ == State::kPublishing) {
    for (const Move& step : steps_.publish | std::views::reverse) move_back(step);
    enter(State::kSettingAside);
  }
  if (state_ == State::kSettingAside) {
    for (const Move& step : steps_.set_aside | std::views::reverse) move_back(step);
  } else if (!steps_.set_aside.empty()) {
    // The old files must not be deleted before the mark that they may be is on the disk.
    files_.sync(child_location(home_, kFolder));
  }
  for (const std::string& folder : staging_folders_) files_.remove(folder);
  if (!is_committed()) {
    for (const std::string& folder : steps_.new_folders | std::views::reverse) files_.remove_if_empty(folder);
  }
  file_.reset();
  files_.remove(path(state_));
  may_have_file_ = false;
}

std::string Journal::path(State state) const {
  return child_location(child_location(home_, kFolder),
                        id_ + std::string(kStateSuffixes[static_cast<std::size_t>(state)]));
}

std::string Journal::record(char kind, const std::string& first, const std::string& second) const {
  const std::string home = home_.ends_with('/') ? home_ : home_ + "/";
  std::string fields{kind, '\0'};
  for (const std::string& path : {first, second}) {
    fields += (path.starts_with(home) ? std::string(kUnderHome) + path.substr(home.size()) : path) + '\0';
  }
  return fields;
}

void Journal::append(const std::string& records) {
  // A write that failed may have left half a record, so the one after it starts the file afresh.
  std::unique_ptr<OutputFile> file = std::move(file_);
  if (file) {
    file->write(records);
  } else {
    files_.make_directories(child_location(home_, kFolder));
    may_have_file_ = true;
    file = files_.create(path(state_));
    file->write(std::string(kHeader) + records_ + records);
  }
  file_ = std::move(file);
  learn(records);
}

void Journal::learn(std::string_view records) {
  records_ += records;
  const auto full_path = [&](std::string_view path) {
    return path.starts_with(kUnderHome) ? child_location(home_, path.substr(kUnderHome.size()))
                                        : std::string(path);
  };
  while (true) {
    const auto kind = take_field(records), first = take_field(records), second = take_field(records);
    if (!second || kind->empty()) return;
    Move move{full_path(*first), full_path(*second)};
    switch (kind->front()) {
      case kSetAside: steps_.set_aside.push_back(std::move(move)); break;
      case kPublish: steps_.publish.push_back(std::move(move)); break;
      case kNewFolder: steps_.new_folders.push_back(std::move(move.from)); break;
      default:
        // These get deleted whole, so no damage may turn one into any other folder.
        if (file_name(move.from).starts_with(kStagingPrefix))
          staging_folders_.push_back(std::move(move.from));
    }
  }
}

void Journal::enter(State state) {
  if (state == state_) return;
  move({path(state_), path(state)});
  state_ = state;
}

void Journal::move(const Move& move) {
  if (!files_.rename_if_absent(move.from, move.to)) throw in_the_way(move);
}

void Journal::move_back(const Move& move) {
  const std::optional<FileStatus> moved = files_.status(move.to);
  if (!moved) return;
  const std::string origin_folder(parent_location(move.from));
  files_.make_directories(origin_folder);
  if (files_.rename_if_absent(move.to, move.from)) return;
  if (!files_.renames_atomically(origin_folder, std::string(parent_location(move.to)))) {
    return merge_back(*moved, move.from);
  }
  // Another program has taken one of the two names. If ours is the staged file, it must not be lost.
  if (file_name(parent_location(move.to)).starts_with(kStagingPrefix)) throw in_the_way({move.to, move.from});
}

/// For a move that was cut short between copying and deleting.
void Journal::merge_back(const FileStatus& moved, const std::string& origin) {
  if (files_.rename_if_absent(moved.path, origin)) return;
  if (moved.is_directory) {
    for (const FileStatus& entry : files_.list(moved.path)) {
      merge_back(entry, child_location(origin, file_name(entry.path)));
    }
  }
  files_.remove(moved.path);
}

}  // namespace jaldi
