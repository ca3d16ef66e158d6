#include "operators/join/job.h"

#include <atomic>
#include <numeric>

namespace jaldi {
namespace {

constexpr std::size_t kBlockItems = std::size_t{1} << 16;

struct SharedJob {
  Job job;
  std::atomic<std::size_t> next_piece = 0;
};

class JobWorker final : public Operator {
 public:
  explicit JobWorker(std::shared_ptr<SharedJob> shared) : shared_(std::move(shared)) {}

  Demand finish(Emitter& /*out*/) override {
    const std::size_t piece = shared_->next_piece++;
    if (piece >= shared_->job.pieces) return Demand::kEnough;
    shared_->job.run(piece);
    return Demand::kAgain;
  }

 private:
  std::shared_ptr<SharedJob> shared_;
};

}  // namespace

void JobSequence::add_step(std::function<void()> step) {
  add([step = std::move(step)] {
    step();
    return Job{};
  });
}

Job JobSequence::take_job() {
  const auto make_job = std::move(waiting_.front());
  waiting_.pop_front();
  return make_job();
}

std::optional<Round> JobSequence::next_round() {
  while (!waiting_.empty()) {
    Job job = take_job();
    if (job.pieces == 1) job.run(0);
    if (job.pieces <= 1) continue;
    auto shared = std::make_shared<SharedJob>(std::move(job));
    return Round{.max_drivers = shared->job.pieces,
                 .make_operator = [shared] { return std::make_unique<JobWorker>(shared); }};
  }
  return std::nullopt;
}

bool JobSequence::run_piece() {
  while (next_piece_ == current_.pieces) {
    if (waiting_.empty()) return false;
    current_ = take_job();
    next_piece_ = 0;
  }
  current_.run(next_piece_++);
  return true;
}

Job job_over_blocks(std::size_t count, std::function<void(std::size_t, std::size_t)> run) {
  return {(count + kBlockItems - 1) / kBlockItems, [count, run = std::move(run)](std::size_t block) {
            run(block * kBlockItems, std::min(count, (block + 1) * kBlockItems));
          }};
}

void add_prefix_sum(JobSequence& jobs, std::function<std::size_t()> count,
                    std::function<std::size_t(std::size_t, std::size_t)> weight,
                    std::function<void(std::size_t, std::size_t, std::size_t)> assign) {
  auto sums = std::make_shared<std::vector<std::size_t>>();
  jobs.add([=] {
    sums->resize(count() / kBlockItems + 1);
    return job_over_blocks(count(), [=](std::size_t begin, std::size_t end) {
      (*sums)[begin / kBlockItems] = weight(begin, end);
    });
  });
  jobs.add([=] {
    std::exclusive_scan(sums->begin(), sums->end(), sums->begin(), std::size_t{0});
    return job_over_blocks(count(), [=](std::size_t begin, std::size_t end) {
      assign(begin, end, (*sums)[begin / kBlockItems]);
    });
  });
}

}  // namespace jaldi
