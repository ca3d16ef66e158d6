#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "runtime/commit/file_changes.h"
#include "runtime/commit/path_locks.h"

namespace jaldi {

class Catalog;
class SessionState;
class StatementListener;

/// One statement's locks and changes. Its files and its records in the metastore change together or not at
/// all, however the process ends, and no other statement sees them in between.
///
/// A statement looks a table up, locks its location, says what is to happen to files(), and commits. Where
/// what it looked up may have changed before it got the lock, it is run again from its start. So it must do
/// nothing that shows before it has all its locks.
class StatementTransaction {
 public:
  /// Runs `work`, perhaps several times, with a transaction in session.transaction(). What it does not commit
  /// is taken back. Locks and journals are kept in `home`, which is the warehouse if empty.
  static void run(SessionState& session, StatementListener& listener, const std::function<void()>& work,
                  std::string home = {});

  /// Until the statement commits or ends, nobody else commits there.
  void lock_to_read(const std::string& location) { lock({LockMode::kRead, location}); }
  /// For adding or replacing files. Others may prepare the same meanwhile.
  void lock_to_write(const std::string& location) { lock({LockMode::kWrite, location}); }
  /// For a change that rests on what is there, or that changes a table's definition. Others may only read.
  void lock_to_alter(const std::string& location) { lock({LockMode::kWriteAlone, location}); }
  /// Whether it has locked anything on, above or under `location` to read it.
  [[nodiscard]] bool reads(const std::string& location) const;
  /// From here on the statement is not run again.
  void pass_point_of_no_return() { may_restart_ = false; }

  FileChanges& files();
  /// Waits for the readers of all that it has locked to write or alter, and then changes the files and runs
  /// `change_catalog`, which may throw to take all back. Further changes can follow, as another commit.
  void commit(const std::function<void()>& change_catalog = {});

  /// The session calls this whenever it hands out the metastore.
  void note_use_of(Catalog& catalog);

 private:
  struct Changes;

  StatementTransaction(SessionState& session, StatementListener& listener, std::string home);
  ~StatementTransaction();

  const std::string& home();
  bool open_locks(bool create_home);
  [[nodiscard]] std::string lock_name(const std::string& location) const;
  void lock(PathLock wanted);
  bool try_take(std::span<const PathLock> wanted, bool give_way);
  void wait_for(std::span<const PathLock> wanted, const std::string& location);
  void lock_to_commit();
  void commit_in_metastore(const std::function<void()>& change_catalog);
  void recover();
  void end_changes() noexcept;

  SessionState& session_;
  StatementListener& listener_;
  StatementTransaction* outer_;
  std::string home_;
  std::string real_home_;
  std::optional<PathLocks> locks_;
  /// The location that each lock's name stands for.
  std::map<std::string, std::string> locations_;
  std::optional<std::int64_t> catalog_revision_;
  bool may_restart_ = true;
  std::unique_ptr<Changes> changes_;
};

}  // namespace jaldi
