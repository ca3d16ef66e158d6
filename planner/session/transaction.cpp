#include "planner/session/transaction.h"

#include <algorithm>
#include <random>
#include <thread>

#include "planner/session/session.h"
#include "planner/session/session_state.h"
#include "runtime/io/paths.h"
#include "runtime/setting_names.h"

// No deadlock can form: a statement that must wait for a lock first gives up all that it has. Only a commit
// waits while it holds some, and then for readers and other commits, who never wait for it in turn.

namespace jaldi {
namespace {

using namespace std::chrono_literals;

/// No std::exception, so that it passes the handlers on its way.
struct RestartStatement {};

/// New readers let a waiting commit go first, but a reader that has stalled must not hold them up for ever.
constexpr auto kGiveWayTime = 10s;
constexpr auto kSilentWaitTime = 5s;
constexpr auto kLongestPause = 20'000us;

// Names that no location has.
PathLock journal_owner(const std::string& id) { return {LockMode::kWriteAlone, "journal " + id}; }
PathLock recovery_turn() { return {LockMode::kWriteAlone, "recovery"}; }

void settle_journal(Journal& journal, bool is_marked, SessionState& session) {
  if (is_marked) journal.mark_committed();
  journal.settle();
  if (is_marked) session.catalog().drop_mark(journal.id());
}

}  // namespace

struct StatementTransaction::Changes {
  Changes(SessionState& session, const std::string& home)
      : journal(session.journal_files(), home), files(session.files(), journal) {}

  Journal journal;
  FileChanges files;
  /// Whether the metastore has committed, with the journal's id as its mark.
  bool is_marked = false;
  /// The metastore cannot say, so the journal must stay for a later statement to settle.
  bool is_in_doubt = false;
};

StatementTransaction::StatementTransaction(SessionState& session, StatementListener& listener,
                                           std::string home)
    : session_(session),
      listener_(listener),
      outer_(std::exchange(session.transaction_, this)),
      home_(std::move(home)) {}

StatementTransaction::~StatementTransaction() {
  end_changes();
  session_.transaction_ = outer_;
}

void StatementTransaction::run(SessionState& session, StatementListener& listener,
                               const std::function<void()>& work, std::string home) {
  if (!std::exchange(session.has_recovered_, true)) {
    try {
      StatementTransaction first(session, listener, home);
      if (first.open_locks(false)) first.recover();
    } catch (const Error&) {
      // A statement that needs the warehouse will meet this again, and report it.
    }
  }
  StatementTransaction transaction(session, listener, std::move(home));
  while (true) {
    try {
      return work();
    } catch (const RestartStatement&) {  // NOLINT(bugprone-empty-catch)
    } catch (const Error& error) {
      // A check that failed before any lock may have met a rival's commit between two look-ups.
      const std::optional<std::int64_t> seen = transaction.catalog_revision_;
      const bool is_stale = error.code() == ErrorCode::kInvalid && transaction.may_restart_ && seen &&
                            *seen != session.catalog().revision();
      if (!is_stale) throw;
    }
    transaction.end_changes();
    transaction.catalog_revision_.reset();
  }
}

bool StatementTransaction::reads(const std::string& location) const {
  if (!locks_) return false;
  const std::string name = lock_name(location);
  return std::ranges::any_of(locks_->held(), [&](const PathLock& held) {
    return held.mode == LockMode::kRead && (is_within(held.path, name) || is_within(name, held.path));
  });
}

FileChanges& StatementTransaction::files() {
  if (changes_) return changes_->files;
  open_locks(true);
  auto changes = std::make_unique<Changes>(session_, home());
  wait_for({{journal_owner(changes->journal.id())}}, home());
  changes_ = std::move(changes);
  return changes_->files;
}

void StatementTransaction::commit(const std::function<void()>& change_catalog) {
  pass_point_of_no_return();
  FileChanges& changes = files();
  lock_to_commit();
  changes.apply();
  change_catalog ? commit_in_metastore(change_catalog) : changes_->journal.mark_committed();
  // Deleting the old files takes time, and readers need not wait for that.
  for (const auto& [name, location] : locations_) locks_->release({LockMode::kCommit, name});
  end_changes();
}

void StatementTransaction::commit_in_metastore(const std::function<void()>& change_catalog) {
  const std::string mark = changes_->journal.has_steps() ? changes_->journal.id() : "";
  bool has_asked = false;
  try {
    session_.catalog().change_atomically(mark, [&] {
      change_catalog();
      has_asked = true;
    });
  } catch (const Error&) {
    // A server may have committed, and only its answer be lost.
    changes_->is_in_doubt = has_asked && !mark.empty();
    const bool has_committed = changes_->is_in_doubt && session_.catalog().has_mark(mark);
    changes_->is_in_doubt = false;
    if (!has_committed) throw;
  }
  changes_->is_marked = !mark.empty();
}

void StatementTransaction::note_use_of(Catalog& catalog) {
  if (!catalog_revision_) catalog_revision_ = catalog.revision();
}

const std::string& StatementTransaction::home() {
  if (home_.empty()) home_ = session_.warehouse();
  return home_;
}

/// Without a warehouse there is no writer to keep out, and a query must not make one.
bool StatementTransaction::open_locks(bool create_home) {
  if (locks_) return true;
  if (!session_.files().status(home())) {
    if (!create_home) return false;
    session_.files().make_directories(home());
  }
  real_home_ = session_.files().real_path(home());
  locks_.emplace(real_home_);
  return true;
}

/// The same for processes that reach the warehouse by different paths.
std::string StatementTransaction::lock_name(const std::string& location) const {
  const std::string real = session_.files().real_path(location);
  return is_within(real, real_home_) ? "warehouse" + real.substr(real_home_.size()) : real;
}

void StatementTransaction::lock(PathLock wanted) {
  if (wanted.path.empty() || !open_locks(wanted.mode != LockMode::kRead)) return;
  // Throws if it is out of a client's reach, who then keeps nobody else from it either.
  if (session_.host) session_.files().status(child_location(wanted.path, "."));
  const std::string location = std::exchange(wanted.path, lock_name(wanted.path));
  if (locks_->covers(wanted)) return;
  locations_.emplace(wanted.path, location);
  const bool must_wait = !try_take({{wanted}}, true);
  if (must_wait) {
    std::vector<PathLock> all{wanted};
    if (may_restart_) {
      end_changes();
      all.insert(all.end(), locks_->held().begin(), locks_->held().end());
      locks_->release_all();
    }
    wait_for(all, location);
  }
  recover();
  if (!may_restart_) return;
  if (must_wait || (catalog_revision_ && *catalog_revision_ != session_.catalog().revision())) {
    throw RestartStatement();  // NOLINT(bugprone-std-exception-baseclass)
  }
}

bool StatementTransaction::try_take(std::span<const PathLock> wanted, bool give_way) {
  const auto is_in_the_way = [&](const PathLock& lock) {
    return lock.mode == LockMode::kRead && locks_->is_held_by_another({LockMode::kWaitToCommit, lock.path});
  };
  return !(give_way && std::ranges::any_of(wanted, is_in_the_way)) && locks_->try_take(wanted);
}

void StatementTransaction::wait_for(std::span<const PathLock> wanted, const std::string& location) {
  const auto start = std::chrono::steady_clock::now();
  const std::chrono::seconds timeout(session_.settings.get(settings::kLockTimeout));
  std::chrono::nanoseconds waited{};
  bool has_warned = false;
  for (auto pause = 200us; !try_take(wanted, waited < kGiveWayTime);
       pause = std::min(2 * pause, kLongestPause)) {
    session_.cancellation.check();
    if (waited > timeout) {
      throw Error(ErrorCode::kIo, "another statement is still using '" + location + "'", {},
                  std::string(settings::kLockTimeout.name) + " sets how long to wait");
    }
    if (waited > kSilentWaitTime && !std::exchange(has_warned, true)) {
      listener_.on_warning("warning: waiting for another statement that is using '" + location + "'");
    }
    // Rivals that tried at the same moment must not do so again.
    std::this_thread::sleep_for(pause / 2 + std::random_device()() % pause.count() * 1us);
    waited = std::chrono::steady_clock::now() - start;
  }
}

void StatementTransaction::lock_to_commit() {
  std::vector<PathLock> waiting, committing;
  for (const auto& [name, location] : locations_) {
    locks_->release({LockMode::kRead, name});
    if (!locks_->held().contains({LockMode::kWrite, name}) &&
        !locks_->held().contains({LockMode::kWriteAlone, name})) {
      continue;
    }
    waiting.push_back({LockMode::kWaitToCommit, name});
    committing.push_back({LockMode::kCommit, name});
  }
  if (committing.empty()) return;
  const std::string& location = locations_.at(committing.front().path);
  wait_for(waiting, location);
  wait_for(committing, location);
  for (const PathLock& lock : waiting) locks_->release(lock);
  recover();
}

/// Settles the commits whose processes are gone. Whoever takes a lock does this before it looks at files.
void StatementTransaction::recover() {
  for (const std::string& id : Journal::list_ids(session_.operators_files(), home())) {
    if ((changes_ && id == changes_->journal.id()) || locks_->is_held_by_another(journal_owner(id))) continue;
    wait_for({{recovery_turn()}}, home());
    std::unique_ptr<Journal> journal;
    bool is_marked = false;
    try {
      journal = Journal::read(session_.operators_files(), home(), id);
      is_marked = journal && home() == session_.warehouse() && session_.catalog().has_mark(id);
      if (journal) settle_journal(*journal, is_marked, session_);
    } catch (const Error& error) {
      const auto is_unsettled = [&](const auto& locked) {
        return !journal || journal->unsettles(locked.second);
      };
      if (!is_marked && std::ranges::any_of(locations_, is_unsettled)) {
        throw Error(error.code(),
                    std::string("cannot take back a commit that was cut short: ") + error.what());
      }
    }
    locks_->release(recovery_turn());
  }
}

void StatementTransaction::end_changes() noexcept {
  if (!changes_) return;
  const std::unique_ptr<Changes> changes = std::move(changes_);
  try {
    if (!changes->is_in_doubt) settle_journal(changes->journal, changes->is_marked, session_);
    locks_->release(journal_owner(changes->journal.id()));
  } catch (const std::exception&) {
    // The journal stays, and the next statement settles it. Failing a commit now would invite a second
    // insert.
  }
}

}  // namespace jaldi
