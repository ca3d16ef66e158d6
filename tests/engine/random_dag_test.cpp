#include <atomic>
#include <cstdlib>
#include <numeric>
#include <random>
#include <set>

#include "engine/dag_graph.h"
#include "tests/engine/test_dag.h"
#include "tests/support/faulty_file_system.h"

// Each vertex mixes its own salt into the values that it reads and passes them on. What reaches the sinks
// then depends on neither task counts nor timing, and a sequential model can work it out. Only the rows
// that a fickle vertex makes up differ from one attempt to the next; the model takes those of the last.
// Two keys are hot, and a vertex that joins lets the engine split them.

namespace jaldi::testing {
namespace {

using Word = std::uint64_t;

constexpr Word kKeys = 97;
enum ColumnPosition { kKey, kValue, kTask, kDriver, kSequence, kPadding };

enum class Use {
  kPassOn,   // Emitted as it is read.
  kHold,     // Emitted in a last phase.
  kShare,    // A broadcast that a shared phase sums into the salt.
  kAbandon,  // Read until the first batch.
  kIgnore,
  kJoin,  // Summed by key. A sum is added to the later values of its key, or else emitted alone.
};

struct InputPlan {
  std::size_t position;
  std::size_t producer;
  proto::EdgeKind kind;
  bool is_hashed = false;
  bool is_modulo = false;
  Use use;
  std::size_t max_drivers;
};

struct VertexPlan {
  Word salt;
  TaskCount tasks;
  std::size_t own_rows;
  std::size_t emit_rows;
  std::size_t padding;
  std::size_t outputs = 0;
  bool emits_to_each = false;
  bool is_fickle = false;
  bool can_discard = false;
  bool is_doomed = false;
  bool joins = false;
  // In the order of reading.
  std::vector<InputPlan> inputs;
};

Word mix(Word value, Word salt) {
  value = (value ^ salt) * 0x9E3779B97F4A7C15ULL;
  return value ^ (value >> 29);
}

Word key_of(Word value) {
  const Word tenth = (value >> 8) % 10;
  return tenth < 5 ? 0 : tenth < 7 ? 1 : value % kKeys;
}

struct JoinedKeys {
  Word sum_for(Word key) {
    matched.insert(key);
    const auto found = sums.find(key);
    return found == sums.end() ? 0 : found->second;
  }
  void add_unmatched(Word salt, std::vector<Word>& values) const {
    for (const auto& [key, sum] : sums) {
      if (!matched.contains(key)) values.push_back(mix(sum, salt));
    }
  }

  std::map<Word, Word> sums;
  std::set<Word> matched;
};

/// Drops enough rows for diamonds not to multiply them.
bool survives(Word value, const VertexPlan& plan) {
  return value % std::max<Word>(plan.inputs.size(), 2) < 2;
}

/// Deals out a limited number of faults. Thread-safe.
class Saboteur {
 public:
  /// Counts down an attempt's calls to the one that fails.
  using Fuse = std::shared_ptr<std::atomic<std::int64_t>>;

  void arm(std::uint64_t seed, int faults) {
    seed_ = seed;
    faults_ = faults;
  }

  /// Whether to strike now, with a chance of one in `odds`.
  bool strikes(Word odds) { return draw() % odds == 0 && faults_-- > 0; }

  /// Null for most attempts. The others fail here, mid-way, or at their end.
  Fuse light() {
    if (!strikes(8)) return nullptr;
    const Word calls = draw() % 8;
    if (calls == 0) fail();
    return std::make_shared<std::atomic<std::int64_t>>(calls > 5 ? INT64_MAX : calls);
  }
  static void burn(const Fuse& fuse) {
    if (fuse && --*fuse == 0) fail();
  }
  static Demand finish(const Fuse& fuse) {
    if (fuse) fail();
    return Demand::kEnough;
  }

  void tamper_with(FaultyFileSystem& files) {
    files.before = [this](std::string_view, const std::string&) {
      if (strikes(200)) throw Error(ErrorCode::kIo, "a spill failed");
    };
    files.after_scratch_read = [this](std::span<char> bytes) {
      if (strikes(60)) bytes[draw() % bytes.size()] ^= 1;
      return !strikes(60);
    };
  }

 private:
  [[noreturn]] static void fail() { throw Error(ErrorCode::kTransient, "on purpose"); }
  Word draw() { return mix(mix(++draws_, seed_), 1) >> 8; }

  Word seed_ = 0;
  std::atomic<Word> draws_ = 0;
  std::atomic<int> faults_ = 0;
};

/// What the tasks of one processor share, with the checks on how rows reach them.
class VertexState {
 public:
  VertexState(const VertexPlan& plan, Saboteur& saboteur)
      : plan_(plan), saboteur_(saboteur), salt_(plan.salt) {}

  Script script() {
    Script script{.task = [this](const TaskInfo& task) { return phases(task); }};
    if (plan_.can_discard) script.on_discard = [this](const TaskInfo& task) { tally(task).reset(); };
    const auto fuse = std::make_shared<Saboteur::Fuse>();
    script.shared.push_back(
        stepping([this, fuse](Outputs&) { return *fuse = saboteur_.light(), Demand::kEnough; }));
    for (const InputPlan& input : plan_.inputs) {
      if (input.use != Use::kShare) continue;
      const auto add_to_salt = [this, fuse](const Batch& batch, Outputs&) {
        Saboteur::burn(*fuse);
        for (const Word value : numbers_of(batch, kValue)) salt_ += value;
        return Demand::kMore;
      };
      script.shared.push_back(reading(input.position, add_to_salt, input.max_drivers));
    }
    script.shared.push_back(stepping([fuse](Outputs&) { return Saboteur::finish(*fuse); }));
    return script;
  }

  /// The rows that the tasks have emitted, and their sum.
  [[nodiscard]] std::pair<Word, Word> emitted() const {
    std::pair<Word, Word> total;
    for (const auto& [task, tally] : tallies_) total = {total.first + tally.rows, total.second + tally.sum};
    return total;
  }

  /// What the latest attempt of its task mixes into one of the vertex's own rows.
  [[nodiscard]] Word whim(Word row) const {
    const auto found = tallies_.find(row % task_count_);
    return found == tallies_.end() ? 0 : found->second.whim;
  }

  std::atomic<std::size_t> misrouted_rows = 0;
  std::atomic<std::size_t> disordered_rows = 0;

 private:
  struct Tally {
    void reset() { rows = sum = 0; }

    std::atomic<Word> rows = 0;
    std::atomic<Word> sum = 0;
    Word whim = 0;
  };
  struct Backlog {
    std::mutex mutex;
    std::vector<Word> values;
    JoinedKeys joined;
  };
  // Each driver has its own copy.
  struct Cursor {
    std::int64_t driver = 0;
    std::int64_t sequence = 0;
    std::vector<Word> pending;
    std::map<std::int64_t, std::int64_t> last_sequence;
  };

  Tally& tally(const TaskInfo& task) {
    const std::lock_guard lock(mutex_);
    task_count_ = task.count;
    return tallies_[task.index];
  }

  Phases phases(const TaskInfo& task) {
    if (plan_.is_doomed) throw Error(ErrorCode::kData, "on purpose");
    const Saboteur::Fuse fuse = saboteur_.light();
    const Word whim = tally(task).whim = plan_.is_fickle ? mix(task.attempt, 7) : 0;
    const auto backlog = std::make_shared<Backlog>();
    for (Word row = task.index; row < plan_.own_rows; row += task.count) {
      backlog->values.push_back(mix(row + whim, salt_));
    }
    Phases phases;
    for (const InputPlan& input : plan_.inputs) {
      if (input.use == Use::kShare || input.use == Use::kIgnore) continue;
      const auto push = [this, task, &input, backlog, fuse, cursor = Cursor()](const Batch& batch,
                                                                               Outputs& out) mutable {
        Saboteur::burn(fuse);
        if (cursor.pending.empty()) cursor.pending = accept(batch, input, task, cursor, *backlog);
        if (input.use == Use::kAbandon) return Demand::kEnough;
        if (input.use == Use::kPassOn) emit(cursor.pending, task, cursor, out);
        if (input.use == Use::kHold) {
          const std::lock_guard lock(backlog->mutex);
          for (const Word value : std::exchange(cursor.pending, {})) backlog->values.push_back(value);
        }
        return cursor.pending.empty() ? Demand::kMore : Demand::kAgain;
      };
      phases.push_back(reading(input.position, push, input.max_drivers));
    }
    if (plan_.joins) {
      phases.push_back(stepping([this, backlog](Outputs&) {
        backlog->joined.add_unmatched(salt_, backlog->values);
        return Demand::kEnough;
      }));
    }
    const auto drain = [this, task, backlog, fuse, cursor = Cursor()](Outputs& out) mutable {
      Saboteur::burn(fuse);
      const std::lock_guard lock(backlog->mutex);
      emit(backlog->values, task, cursor, out);
      return backlog->values.empty() ? Demand::kEnough : Demand::kAgain;
    };
    phases.push_back(stepping(drain, kAnyDrivers));
    if (fuse) phases.push_back(stepping([fuse](Outputs&) { return Saboteur::finish(fuse); }));
    return phases;
  }

  std::vector<Word> accept(const Batch& batch, const InputPlan& input, const TaskInfo& task, Cursor& cursor,
                           Backlog& backlog) {
    const std::lock_guard lock(backlog.mutex);
    const Numbers values = numbers_of(batch, kValue);
    const Numbers origins = numbers_of(batch, kTask);
    const Numbers drivers = numbers_of(batch, kDriver);
    const Numbers sequences = numbers_of(batch, kSequence);
    const bool keeps_order = (!plan_.tasks.chooser && !plan_.joins) || input.kind != proto::SCATTER_GATHER;
    std::vector<Word> accepted;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const Word key = key_of(values[row]);
      if (input.kind == proto::ONE_TO_ONE && origins[row] != std::int64_t(task.index)) ++misrouted_rows;
      if (input.is_modulo && key % task.count != task.index) ++misrouted_rows;
      if (input.is_hashed && !plan_.joins && !claim_key(key, task)) ++misrouted_rows;
      const std::int64_t last = std::exchange(cursor.last_sequence[drivers[row]], sequences[row]);
      if (keeps_order && last >= sequences[row]) ++disordered_rows;
      // Every task gets a broadcast row, and one of them keeps it.
      if (input.kind == proto::BROADCAST && key % task.count != task.index) continue;
      if (input.use == Use::kJoin) {
        backlog.joined.sums[key] += values[row];
        continue;
      }
      const Word value = mix(values[row] + backlog.joined.sum_for(key), salt_);
      if (survives(value, plan_)) accepted.push_back(value);
    }
    return accepted;
  }

  bool claim_key(Word key, const TaskInfo& task) {
    std::size_t owner = 0;
    return owners_[key].compare_exchange_strong(owner, task.index + 1) || owner == task.index + 1;
  }

  void emit(std::vector<Word>& values, const TaskInfo& task, Cursor& cursor, Outputs& out) {
    if (cursor.driver == 0) cursor.driver = ++drivers_;
    const std::size_t rows = std::min(plan_.emit_rows, values.size());
    const auto constant = [rows](std::int64_t number) {
      return Column::constant(TypeKind::kBigInt, Value::integer(number), rows);
    };
    Tally& emitted = tally(task);
    const Buffer keys = Buffer::of<Word>(rows);
    const Buffer taken = Buffer::of<Word>(rows);
    for (std::size_t row = 0; row < rows; ++row, values.pop_back()) {
      keys.data<Word>()[row] = key_of(values.back());
      taken.data<Word>()[row] = values.back();
      emitted.sum += values.back();
    }
    emitted.rows += rows;
    const Batch batch{
        {Column::flat(TypeKind::kBigInt, rows, {.values = keys}),
         Column::flat(TypeKind::kBigInt, rows, {.values = taken}), constant(task.index),
         constant(cursor.driver), count_from(cursor.sequence + 1, rows).columns[0],
         Column::constant(TypeKind::kString, Value::string(std::string(plan_.padding, 'x')), rows)},
        rows};
    cursor.sequence += rows;
    if (!plan_.emits_to_each) return out.emit(batch);
    for (std::size_t output = 0; output < plan_.outputs; ++output) out.emit_to(output, batch);
  }

  const VertexPlan& plan_;
  Saboteur& saboteur_;
  std::atomic<Word> salt_;
  std::mutex mutex_;
  std::map<std::size_t, Tally> tallies_;
  std::size_t task_count_ = 1;
  std::atomic<std::int64_t> drivers_ = 0;
  std::array<std::atomic<std::size_t>, kKeys> owners_{};
};

/// Of the latest processor of each vertex.
using States = std::vector<std::shared_ptr<VertexState>>;

/// The values that each vertex emits if it runs to its end.
std::vector<std::vector<Word>> model(const std::vector<VertexPlan>& plans, const States& states) {
  std::vector<std::vector<Word>> emitted;
  for (const VertexPlan& plan : plans) {
    Word salt = plan.salt;
    for (const InputPlan& input : plan.inputs) {
      if (input.use != Use::kShare) continue;
      for (const Word value : emitted[input.producer]) salt += value;
    }
    std::vector<Word> values;
    for (Word row = 0; row < plan.own_rows; ++row)
      values.push_back(mix(row + states[emitted.size()]->whim(row), salt));
    JoinedKeys joined;
    for (const InputPlan& input : plan.inputs) {
      for (const Word value : emitted[input.producer]) {
        if (input.use == Use::kJoin) joined.sums[key_of(value)] += value;
        if (input.use != Use::kPassOn && input.use != Use::kHold) continue;
        const Word mixed = mix(value + joined.sum_for(key_of(value)), salt);
        if (survives(mixed, plan)) values.push_back(mixed);
      }
    }
    joined.add_unmatched(salt, values);
    emitted.push_back(std::move(values));
  }
  return emitted;
}

struct Totals {
  double failures = 0;
  std::size_t split_keys = 0;
};

class RandomDag {
 public:
  RandomDag(std::uint64_t seed, bool has_faults) : random_(seed), has_faults_(has_faults) {
    for (std::size_t count = 2 + below(7); plans_.size() < count;) plan_vertex();
    states_.resize(plans_.size());
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      const VertexPlan& plan = plans_[index];
      const bool inherits = std::ranges::count(plan.inputs, proto::ONE_TO_ONE, &InputPlan::kind) > 0;
      dag_.scripted_vertex(name_of(index), inherits && below(2) ? 0 : plan.tasks.fixed,
                           [this, index](const VertexContext&) {
                             states_[index] = std::make_shared<VertexState>(plans_[index], saboteur_);
                             return states_[index]->script();
                           });
    }
  }

  void check(Totals& totals) {
    const int faults = has_faults_ ? pick({1, 3, 12}) : 0;
    Resources resources =
        resources_with(1 + below(16), {{"jaldi.batch.rows", pick<const char*>({"4", "32", "2048"})},
                                       {"jaldi.edge.buffer.pages", pick<const char*>({"1", "1", "4"})},
                                       {"jaldi.memory.limit", pick<const char*>({"1K", "200K", "1G", "1G"})},
                                       {"jaldi.spill.force", below(10) == 0 ? "true" : "false"},
                                       {"hive.execution.engine", below(6) == 0 ? "mr" : "tez"},
                                       {"hive.exec.compress.intermediate", below(6) == 0 ? "true" : "false"},
                                       {"tez.am.task.max.failed.attempts", std::to_string(faults + 1)}});
    const auto files = std::make_shared<FaultyFileSystem>();
    resources.files = files;
    saboteur_.arm(random_(), faults);
    saboteur_.tamper_with(*files);
    if (below(16) == 0) {
      check_failure(resources);
    } else {
      const RunReport report = dag_.run(resources);
      check_success(report);
      totals.failures += report.counters.find(kFailedTasks)->second;
      for (const EdgeReport& edge : report.edges) totals.split_keys += edge.split_keys;
    }
    CHECK(files->open_scratch_files == 0);
  }

 private:
  static std::string name_of(std::size_t vertex) { return "v" + std::to_string(vertex); }
  std::size_t below(std::size_t end) { return random_() % end; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  void plan_vertex() {
    const std::size_t index = plans_.size();
    VertexPlan plan{.salt = random_(),
                    .own_rows = pick<std::size_t>({0, 1, 30, 200}),
                    .emit_rows = pick<std::size_t>({3, 20, 500}),
                    .padding = pick<std::size_t>({0, 20, 900}),
                    .emits_to_each = below(4) == 0,
                    .is_fickle = has_faults_ && below(2),
                    .can_discard = below(4) > 0};
    std::vector<std::size_t> producers;
    for (std::size_t producer = 0; producer < index; ++producer) {
      if (below(index + 2) < 2) producers.push_back(producer);
    }
    plan.tasks.fixed = pick<std::size_t>({1, 1, 2, 3, 7, 20});
    std::optional<proto::EdgeKind> first_kind;
    if (!producers.empty() && below(3) == 0) {
      plan.tasks = plans_[producers[0]].tasks;
      first_kind = proto::ONE_TO_ONE;
    } else if (!producers.empty() && below(3) == 0) {
      plan.tasks = {.chooser = index};
      first_kind = proto::SCATTER_GATHER;
    }
    plan.joins = producers.size() == 2 && first_kind != proto::ONE_TO_ONE && below(3) > 0;
    for (const std::size_t producer : producers) {
      plan.inputs.push_back(plan.joins ? plan_joined_input(plan, producer)
                                       : plan_input(plan, producer, std::exchange(first_kind, std::nullopt)));
    }
    if (!plan.joins) std::ranges::shuffle(plan.inputs, random_);
    plans_.push_back(std::move(plan));
  }

  proto::Edge& add_edge(std::size_t producer, proto::EdgeKind kind) {
    proto::Edge& edge = dag_.edge(name_of(producer), name_of(plans_.size()), kind);
    edge.set_persisted(below(4) < persisted_quarters_);
    ++plans_[producer].outputs;
    return edge;
  }

  InputPlan plan_joined_input(const VertexPlan& plan, std::size_t producer) {
    const bool is_first = plan.inputs.empty();
    proto::Edge& edge = add_edge(producer, proto::SCATTER_GATHER);
    edge.add_keys(kKey);
    if (!is_first) edge.set_hot_rows(proto::Edge::SPLIT);
    return {.position = plan.inputs.size(),
            .producer = producer,
            .kind = proto::SCATTER_GATHER,
            .is_hashed = true,
            .use = is_first ? Use::kJoin : pick({Use::kPassOn, Use::kHold}),
            .max_drivers = pick<std::size_t>({1, kAnyDrivers})};
  }

  InputPlan plan_input(const VertexPlan& plan, std::size_t producer, std::optional<proto::EdgeKind> kind) {
    if (!kind && plans_[producer].tasks == plan.tasks && below(2)) kind = proto::ONE_TO_ONE;
    InputPlan input{.position = plan.inputs.size(),
                    .producer = producer,
                    .kind = kind.value_or(pick({proto::BROADCAST, proto::SCATTER_GATHER})),
                    .use = pick({Use::kPassOn, Use::kPassOn, Use::kPassOn, Use::kPassOn, Use::kHold,
                                 Use::kHold, Use::kAbandon, Use::kIgnore}),
                    .max_drivers = pick<std::size_t>({1, 2, kAnyDrivers})};
    if (input.kind == proto::BROADCAST && below(2)) input.use = Use::kShare;
    proto::Edge& edge = add_edge(producer, input.kind);
    if (input.kind == proto::SCATTER_GATHER && below(5) > 0) {
      edge.add_keys(kKey);
      input.is_modulo = !plan.tasks.chooser && below(3) == 0;
      input.is_hashed = !input.is_modulo;
      if (input.is_modulo) edge.mutable_partitioner()->set_name("modulo");
    }
    return input;
  }

  /// Those before it must all have been released and aborted.
  std::string calls_of_last_processor(std::size_t vertex) {
    constexpr std::string_view kAborted = "release abort ";
    std::string calls = dag_.calls(name_of(vertex));
    while ((calls + " ").starts_with(kAborted)) calls.erase(0, kAborted.size());
    return calls;
  }

  void check_success(const RunReport& report) {
    const auto expected = model(plans_, states_);
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      const VertexState& state = *states_[index];
      const VertexPlan& plan = plans_[index];
      CHECK(state.misrouted_rows == 0);
      CHECK(state.disordered_rows == 0);
      CHECK(calls_of_last_processor(index) == "release commit");
      const auto [rows, sum] = state.emitted();
      CHECK(report.vertices[index].rows_out == rows * (plan.emits_to_each ? plan.outputs : 1));
      if (plan.outputs > 0) continue;
      CHECK(rows == expected[index].size());
      CHECK(sum == std::accumulate(expected[index].begin(), expected[index].end(), Word{0}));
    }
  }

  /// The last vertex is a sink, and so is sure to run.
  void check_failure(const Resources& resources) {
    plans_.back().is_doomed = true;
    CHECK(error_of([&] { dag_.run(resources); }).code() == ErrorCode::kData);
    CHECK(resources.memory->used() == 0);
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      CHECK(calls_of_last_processor(index).empty());
    }
  }

  std::mt19937_64 random_;
  const bool has_faults_;
  const std::size_t persisted_quarters_ = pick<std::size_t>({0, 0, 1, 2, 3});
  Saboteur saboteur_;
  std::vector<VertexPlan> plans_;
  States states_;
  TestDag dag_;
};

/// Returns the failures that a DAG got over, on average.
double check_random_dags(bool has_faults) {
  const char* wanted = std::getenv("JALDI_RANDOM_DAGS");
  const std::uint64_t count = wanted ? std::stoull(wanted) : 200;
  Totals totals;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    RandomDag(seed, has_faults).check(totals);
  }
  CHECK(totals.split_keys > count / 20);
  return totals.failures / count;
}

TEST_CASE("random DAGs match a sequential model") { CHECK(check_random_dags(false) == 0); }

TEST_CASE("random DAGs match it despite failed attempts and lost or damaged pages") {
  CHECK(check_random_dags(true) > 1);
}

}  // namespace
}  // namespace jaldi::testing
