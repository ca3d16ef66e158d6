#include <atomic>
#include <map>
#include <mutex>

#include "operators/operators.pb.h"
#include "operators/pipeline/stages.h"
#include "operators/write/folder_writer.h"
#include "operators/write/partition_splitter.h"

namespace jaldi {
namespace {

/// The folders that one task writes, or that all do if it does not matter which of them writes a row.
/// Thread-safe.
class FolderSet {
 public:
  FolderSet(WriteTarget& target, std::string static_partition, std::optional<std::uint32_t> file_number)
      : target_(target), static_partition_(std::move(static_partition)), file_number_(file_number) {}

  FolderWriter& writer_for(const std::string& dynamic_partition) {
    const char* slash = static_partition_.empty() || dynamic_partition.empty() ? "" : "/";
    const std::string folder = static_partition_ + slash + dynamic_partition;
    const std::lock_guard lock(mutex_);
    std::unique_ptr<FolderWriter>& writer = writers_[folder];
    if (!writer) writer = std::make_unique<FolderWriter>(target_, folder, file_number_);
    return *writer;
  }

  /// Null once none is left.
  std::unique_ptr<FolderWriter> take_any() {
    const std::lock_guard lock(mutex_);
    return writers_.empty() ? nullptr : std::move(writers_.extract(writers_.begin()).mapped());
  }

 private:
  WriteTarget& target_;
  std::string static_partition_;
  std::optional<std::uint32_t> file_number_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<FolderWriter>> writers_;
};

class WriteOperator final : public Operator {
 public:
  WriteOperator(FolderSet& folders, const Schema& partition_columns)
      : folders_(folders), key_count_(partition_columns.size()), splitter_(partition_columns) {}

  Demand push(const Batch& input, Emitter& /*out*/) override {
    if (key_count_ == 0) {
      folders_.writer_for("").write(input);
      return Demand::kMore;
    }
    const std::span<const Column> keys = std::span(input.columns).last(key_count_);
    const Batch stored{{input.columns.data(), keys.data()}, input.rows};
    for (const PartitionSplitter::Partition* partition : splitter_.split(keys, input.rows)) {
      if (partition->id == writers_.size()) writers_.push_back(&folders_.writer_for(partition->folder));
      if (partition->rows.size() == input.rows) {
        writers_[partition->id]->write(stored);
      } else {
        writers_[partition->id]->write(stored, partition->rows);
      }
    }
    return Demand::kMore;
  }

 private:
  FolderSet& folders_;
  std::size_t key_count_;
  PartitionSplitter splitter_;
  /// By partition id.
  std::vector<FolderWriter*> writers_;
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
  std::unique_ptr<FolderWriter> closing_;
};

/// Tasks that write to the same files.
struct TaskGroup {
  FolderSet folders;
  std::atomic<std::size_t> tasks_writing;
};

class WriteTask final : public StageTask {
 public:
  WriteTask(TaskGroup& group, const Schema& partition_columns)
      : group_(group), partition_columns_(partition_columns) {}

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    return std::make_unique<WriteOperator>(group_.folders, partition_columns_);
  }

  /// The last task of a group to run out of rows closes its files.
  std::optional<Round> next_output() override {
    if (std::exchange(out_of_rows_, true) || --group_.tasks_writing > 0) return std::nullopt;
    return Round{.make_operator = [this] { return std::make_unique<CloseOperator>(group_.folders); }};
  }

 private:
  TaskGroup& group_;
  const Schema& partition_columns_;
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

std::string file_suffix_of(const proto::FileFormat& format) {
  return find_format(format.name()).file_suffix({format.properties().begin(), format.properties().end()});
}

class WriteStage final : public Stage {
 public:
  WriteStage(const proto::Write& step, const StageContext& context)
      : step_(step),
        host_(context.host),
        partition_columns_(context.input.end() - step.partition_columns(), context.input.end()),
        target_{.format = find_format(step.format().name()),
                .properties = {step.format().properties().begin(), step.format().properties().end()},
                .schema = {context.input.begin(), context.input.end() - step.partition_columns()},
                .resources = context.vertex.resources,
                .counters = context.vertex.counters,
                .staging = {*context.vertex.resources.files, context.host.file_changes, step.path(),
                            file_suffix_of(step.format())},
                .spill_file = context.vertex.resources.make_spill_file()} {}

  [[nodiscard]] const Schema& schema() const override { return no_columns_; }

  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override {
    if (step_.buckets() != 0 && step_.buckets() != task.count) {
      throw Error(ErrorCode::kInvalid, "a write of " + std::to_string(step_.buckets()) +
                                           " buckets needs as many tasks, not " + std::to_string(task.count));
    }
    const bool own_files = has_own_files();
    const auto file_number = own_files ? std::optional<std::uint32_t>(task.index) : std::nullopt;
    const std::lock_guard lock(groups_mutex_);
    std::unique_ptr<TaskGroup>& group = groups_[file_number];
    if (!group) {
      group.reset(
          new TaskGroup{{target_, step_.static_partition(), file_number}, own_files ? 1 : task.count});
    }
    return std::make_unique<WriteTask>(*group, partition_columns_);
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
    if (partition_columns_.empty()) target_.staging.add_folder(step_.static_partition());
    for (const std::string& folder : target_.staging.hand_over(step_.overwrite())) {
      if (!folder.empty() && host_.on_partition_written) {
        host_.on_partition_written(target_.staging.path_of(folder), folder);
      }
    }
  }

  void abort() noexcept override { groups_.clear(); }

 private:
  [[nodiscard]] bool has_own_files() const { return step_.buckets() != 0 || step_.ordered(); }

  proto::Write step_;
  const PipelineHost& host_;
  Schema partition_columns_;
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
