#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/io/file_system.h"

namespace jaldi {

/// One commit's steps, each written down before it is taken, so that another process can finish the commit or
/// take it back. Its file is made by the first step. Not thread-safe.
class Journal {
 public:
  static constexpr std::string_view kFolder = ".jaldi-journal";

  struct Move {
    std::string from;
    std::string to;
  };

  /// The steps of a commit, in this order. No path is named twice in one list of moves.
  struct Steps {
    /// Into staging folders.
    std::vector<Move> set_aside;
    std::vector<std::string> new_folders;
    std::vector<Move> publish;
  };

  /// A new one, to be kept in a hidden folder of `home`. Paths under `home` stay valid if that is moved.
  Journal(FileSystem& files, std::string home);

  /// Those that are kept in `home`, their owners alive or not.
  static std::vector<std::string> list_ids(FileSystem& files, const std::string& home);
  /// Null if it is gone.
  static std::unique_ptr<Journal> read(FileSystem& files, const std::string& home, const std::string& id);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] bool has_steps() const { return !records_.empty(); }
  [[nodiscard]] bool is_committed() const { return state_ == State::kCommitted; }
  /// Whether it names anything on, above or under `path` that may be half changed.
  [[nodiscard]] bool unsettles(const std::string& path) const;

  /// Makes and returns a hidden folder in `parent` that goes when the commit ends, after `new_folders`.
  std::string make_staging_folder(const std::string& parent, std::span<const std::string> new_folders);
  /// Call it at most once. If files are set aside, the steps are synced first, as a power cut could lose
  /// them.
  void carry_out(Steps steps);
  /// From here on there is no way back.
  void mark_committed();
  /// Takes the steps back unless they are committed, and leaves nothing behind. If it throws, or the process
  /// ends meanwhile, it can be run again on what read() gives.
  void settle();

 private:
  enum class State { kSettingAside, kPublishing, kCommitted };

  [[nodiscard]] std::string path(State state) const;
  [[nodiscard]] std::string record(char kind, const std::string& first, const std::string& second = {}) const;
  void append(const std::string& records);
  void learn(std::string_view records);
  void enter(State state);
  void move(const Move& move);
  void move_back(const Move& move);
  void merge_back(const FileStatus& moved, const std::string& origin);

  FileSystem& files_;
  std::string home_;
  std::string id_;
  State state_ = State::kSettingAside;
  std::unique_ptr<OutputFile> file_;
  bool may_have_file_ = false;
  /// What has been written whole, and what that says.
  std::string records_;
  std::vector<std::string> staging_folders_;
  Steps steps_;
};

}  // namespace jaldi
