#include "engine/input_reads.h"

#include <mutex>
#include <utility>

#include "runtime/sort/external_sort.h"

namespace jaldi {
namespace {

template <typename Worker, typename Read>
Phase phase_of(Read& read, std::optional<std::size_t> input, std::size_t max_drivers) {
  return {input, max_drivers, [&read] { return std::make_unique<Worker>(read); }};
}

class ConcatenatedRead final : public Task {
 public:
  ConcatenatedRead(const GatheredInput& input, Phase phase) : edges_(input.edges), phase_(std::move(phase)) {}

  std::optional<Phase> next_phase() override {
    if (next_edge_ < edges_.size() && !has_enough_) {
      return phase_of<Pusher>(*this, edges_[next_edge_++], phase_.max_drivers);
    }
    if (std::exchange(is_finishing_, true)) return std::nullopt;
    if (idle_.empty()) idle_.push_back(phase_.make_driver());
    return phase_of<Finisher>(*this, std::nullopt, idle_.size());
  }

 private:
  /// Borrows one of the phase's drivers for the length of one edge.
  struct Pusher final : Driver {
    explicit Pusher(ConcatenatedRead& read) : read(read) {}

    Demand push(const Batch& input, Outputs& out) override {
      if (!driver) driver = read.take_idle();
      if (!driver) driver = read.phase_.make_driver();
      const Demand demand = driver->push(input, out);
      if (demand == Demand::kEnough) read.has_enough_ = true;
      return demand;
    }

    Demand finish(Outputs& /*out*/) override {
      const std::scoped_lock lock(read.mutex_);
      if (driver) read.idle_.push_back(std::move(driver));
      return Demand::kEnough;
    }

    ConcatenatedRead& read;
    std::unique_ptr<Driver> driver;
  };

  struct Finisher final : Driver {
    explicit Finisher(ConcatenatedRead& read) : read(read) {}

    Demand finish(Outputs& out) override {
      if (!driver) driver = read.take_idle();
      if (!driver) return Demand::kEnough;
      if (driver->finish(out) != Demand::kAgain) driver.reset();
      return Demand::kAgain;
    }

    ConcatenatedRead& read;
    std::unique_ptr<Driver> driver;
  };

  std::unique_ptr<Driver> take_idle() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Driver> driver = std::move(idle_.back());
    idle_.pop_back();
    return driver;
  }

  const std::vector<std::size_t>& edges_;
  Phase phase_;
  std::size_t next_edge_ = 0;
  bool is_finishing_ = false;
  std::atomic<bool> has_enough_ = false;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Driver>> idle_;
};

class SortedRead final : public Task {
 public:
  SortedRead(const GatheredInput& input, Phase phase, const VertexContext& vertex)
      : input_(input), phase_(std::move(phase)), vertex_(vertex) {}

  std::optional<Phase> next_phase() override {
    if (next_edge_ < input_.edges.size())
      return phase_of<Collector>(*this, input_.edges[next_edge_++], SIZE_MAX);
    if (is_feeding_) return std::nullopt;
    if (const std::size_t workers = sort_ ? sort_->start_pass() : 0) {
      return phase_of<Merger>(*sort_, std::nullopt, workers);
    }
    is_feeding_ = true;
    return phase_of<Feeder>(*this, std::nullopt, 1);
  }

 private:
  struct Collector final : Driver {
    explicit Collector(SortedRead& read) : read(read) {}

    Demand push(const Batch& input, Outputs& /*out*/) override {
      if (!writer) writer.emplace(read.sort_for(input).make_writer());
      writer->add(input);
      return Demand::kMore;
    }

    Demand finish(Outputs& /*out*/) override {
      if (writer) writer->flush();
      return Demand::kEnough;
    }

    SortedRead& read;
    std::optional<RunWriter> writer;
  };

  struct Merger final : Driver {
    explicit Merger(ExternalSort& sort) : worker(sort) {}
    Demand finish(Outputs& /*out*/) override { return worker.step() ? Demand::kAgain : Demand::kEnough; }

    ExternalSort::PassWorker worker;
  };

  struct Feeder final : Driver {
    explicit Feeder(SortedRead& read) : sort(read.sort_), driver(read.phase_.make_driver()) {}

    Demand finish(Outputs& out) override {
      if (sort && demand == Demand::kMore) batch = sort->read();
      if (demand == Demand::kEnough || batch.rows == 0) {
        sort.reset();
        return driver->finish(out);
      }
      demand = driver->push(batch, out);
      return Demand::kAgain;
    }

    std::optional<ExternalSort>& sort;
    std::unique_ptr<Driver> driver;
    Batch batch;
    Demand demand = Demand::kMore;
  };

  ExternalSort& sort_for(const Batch& rows) {
    const std::scoped_lock lock(mutex_);
    if (sort_) return *sort_;
    std::vector<SortKey> keys = input_.sort;
    for (SortKey& key : keys) {
      if (key.column >= rows.columns.size()) {
        throw Error(ErrorCode::kInvalid, "the rows of '" + input_.name + "' have no column " +
                                             std::to_string(key.column) + " to sort by");
      }
      key.type = rows.columns[key.column].type();
    }
    return sort_.emplace(order_.emplace(std::move(keys)), SIZE_MAX, vertex_.resources, vertex_.counters);
  }

  const GatheredInput& input_;
  Phase phase_;
  const VertexContext& vertex_;
  std::size_t next_edge_ = 0;
  bool is_feeding_ = false;
  std::mutex mutex_;
  std::optional<RowOrder> order_;
  /// From the first row to the last.
  std::optional<ExternalSort> sort_;
};

}  // namespace

std::unique_ptr<Task> read_concatenated(const GatheredInput& input, Phase phase) {
  return std::make_unique<ConcatenatedRead>(input, std::move(phase));
}

std::unique_ptr<Task> read_sorted(const GatheredInput& input, Phase phase, const VertexContext& vertex) {
  return std::make_unique<SortedRead>(input, std::move(phase), vertex);
}

}  // namespace jaldi
