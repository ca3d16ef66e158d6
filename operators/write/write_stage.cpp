#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "operators/functions/function_registry.h"
#include "operators/operators.pb.h"
#include "operators/pipeline/stages.h"
#include "operators/write/folder_set.h"
#include "runtime/io/paths.h"

namespace jaldi {
namespace {

class WriteOperator final : public Operator {
 public:
  WriteOperator(FolderSet& folders, const FileLayout& layout, const Resources& resources, Counters& counters)
      : folders_(folders), counters_(counters) {
    if (layout.partition_columns.empty() && layout.bucket_columns.empty()) return;
    dealer_.emplace(layout, resources, std::bind_front(&FolderSet::route_for, &folders));
  }

  Demand push(const Batch& input, Emitter& /*out*/) override {
    dealer_ ? dealer_->add(input) : folders_.route_for("", std::nullopt).sink->write(input);
    rows_ += input.rows;
    return Demand::kMore;
  }

  Demand finish(Emitter& /*out*/) override {
    if (dealer_) dealer_->flush();
    counters_.add(kWrittenRows, rows_);
    return Demand::kEnough;
  }

 private:
  FolderSet& folders_;
  Counters& counters_;
  std::uint64_t rows_ = 0;
  std::optional<RowDealer> dealer_;
};

class CloseOperator final : public Operator {
 public:
  explicit CloseOperator(FolderSet& folders) : folders_(folders) {}

  Demand finish(Emitter& /*out*/) override {
    if (!closing_) closing_ = folders_.take_any();
    if (!closing_) return Demand::kEnough;
    if (!closing_->close_some()) closing_.reset();
    return Demand::kAgain;
  }

 private:
  FolderSet& folders_;
  std::unique_ptr<RowSink> closing_;
};

/// Tasks that write to the same files.
struct TaskGroup {
  FolderSet folders;
  std::atomic<std::size_t> tasks_writing;
};

class WriteTask final : public StageTask {
 public:
  WriteTask(TaskGroup& group, const FileLayout& layout, const Resources& resources, Counters& counters)
      : group_(group), layout_(layout), resources_(resources), counters_(counters) {}

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    return std::make_unique<WriteOperator>(group_.folders, layout_, resources_, counters_);
  }

  /// The last task of a group to run out of rows closes its files.
  std::optional<Round> next_output() override {
    if (std::exchange(out_of_rows_, true) || --group_.tasks_writing > 0) return std::nullopt;
    return Round{.make_operator = [this] { return std::make_unique<CloseOperator>(group_.folders); }};
  }

 private:
  TaskGroup& group_;
  const FileLayout& layout_;
  const Resources& resources_;
  Counters& counters_;
  bool out_of_rows_ = false;
};

void check_step(const proto::Write& step, const Schema& input) {
  if (step.path().empty()) throw Error(ErrorCode::kInvalid, "a write needs a path");
  if (step.partition_columns() >= input.size()) {
    throw Error(ErrorCode::kInvalid, "a write needs a column to store besides its partition columns");
  }
  for (const Field& column : std::span(input).last(step.partition_columns())) {
    if (column.type.is_nested()) {
      throw Error(ErrorCode::kType, "the partition column '" + column.name + "' must have a primitive type");
    }
  }
  if (("/" + step.static_partition() + "/").find("/../") != std::string::npos) {
    throw Error(ErrorCode::kInvalid, "a static partition must lie inside the table's folder");
  }
}

FileLayout layout_of(const proto::Write& step, const Schema& input) {
  const auto stored_end = input.end() - step.partition_columns();
  FileLayout layout{.partition_columns = {stored_end, input.end()}, .buckets = step.buckets()};
  for (const std::string& name : step.bucket_column()) {
    const auto column = std::ranges::find(input.begin(), stored_end, name, &Field::name);
    if (column == stored_end)
      throw Error(ErrorCode::kUnknownName, "the bucket column '" + name + "' is not stored");
    layout.bucket_columns.push_back(column - input.begin());
  }
  if (!layout.bucket_columns.empty() && (step.buckets() == 0 || step.bucket_version() > 2)) {
    throw Error(ErrorCode::kInvalid, "bucket_column needs a number of buckets, and version 1 or 2");
  }
  if (step.bucket_version() == 1) layout.bucket_version = BucketingVersion::kJavaHash;
  return layout;
}

class WriteStage final : public Stage {
 public:
  WriteStage(const proto::Write& step, const StageContext& context)
      : step_(step),
        host_(context.host),
        layout_(layout_of(step, context.input)),
        target_{.format = context.host.functions.format(step.format().name()),
                .properties = {step.format().properties().begin(), step.format().properties().end()},
                .schema = {context.input.begin(), context.input.end() - step.partition_columns()},
                .resources = context.vertex.resources,
                .counters = context.vertex.counters,
                .staging = {*context.vertex.resources.files, context.host.file_changes, step.path(),
                            target_.format.file_suffix(target_.properties)},
                .spill_file = context.vertex.resources.make_spill_file(),
                .max_open_files = max_open_files(step.path())} {}

  [[nodiscard]] const Schema& schema() const override { return no_columns_; }

  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override {
    const bool own_files = has_own_files();
    if (own_files && step_.buckets() != 0 && step_.buckets() != task.count) {
      throw Error(ErrorCode::kInvalid, "a write of " + std::to_string(step_.buckets()) +
                                           " buckets needs as many tasks, not " + std::to_string(task.count));
    }
    const auto file_number = own_files ? std::optional<std::uint32_t>(task.index) : std::nullopt;
    const std::lock_guard lock(groups_mutex_);
    std::unique_ptr<TaskGroup>& group = groups_[file_number];
    if (!group) {
      group.reset(
          new TaskGroup{{target_, step_.static_partition(), file_number}, own_files ? 1 : task.count});
    }
    return std::make_unique<WriteTask>(*group, layout_, target_.resources,
                                       task.counters ? *task.counters : target_.counters);
  }

  /// Rows cannot be taken out of files that tasks share. Those are all written again, which is rare, instead
  /// of every write leaving a file for each task.
  bool discard(const TaskInfo& attempt) override {
    if (!has_own_files()) return false;
    groups_.erase(attempt.index);
    target_.staging.discard_files(attempt.index);
    return true;
  }

  void prepare_commit() override {
    for (const auto& [file_number, group] : groups_) {
      if (group->folders.take_any()) internal_error("a write was committed before its tasks had ended");
    }
    if (layout_.partition_columns.empty()) target_.staging.add_folder(step_.static_partition());
    target_.staging.hand_over(step_.overwrite(), [this](const std::string& partition) {
      return partition.empty() || !host_.place_partition ? child_location(step_.path(), partition)
                                                         : host_.place_partition(step_, partition);
    });
  }

  void abort() noexcept override { groups_.clear(); }

 private:
  [[nodiscard]] bool has_own_files() const {
    return layout_.bucket_columns.empty() && (step_.buckets() != 0 || step_.ordered());
  }

  proto::Write step_;
  const PipelineHost& host_;
  FileLayout layout_;
  Schema no_columns_;
  WriteTarget target_;
  std::mutex groups_mutex_;
  std::map<std::optional<std::uint32_t>, std::unique_ptr<TaskGroup>> groups_;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Write& step, const StageContext& context) {
  check_step(step, context.input);
  return std::make_unique<WriteStage>(step, context);
}

}  // namespace jaldi
