#include <utility>

#include "operators/operators.pb.h"
#include "operators/pipeline/stages.h"
#include "operators/script/script_folder.h"
#include "operators/script/script_lines.h"
#include "operators/script/script_process.h"

namespace jaldi {
namespace {

struct ScriptFormats {
  ScriptFormat input;
  ScriptFormat output;
};

/// Never waits for the script to read while the script waits for it to, since each call does both.
class ScriptOperator final : public Operator {
 public:
  /// With `ends_process`, no other operator sends it rows after this one.
  ScriptOperator(const ScriptFormats& formats, const ScriptLaunch& launch,
                 std::shared_ptr<ScriptProcess> process, bool ends_process)
      : formats_(formats),
        source_name_("output of " + launch.command + " (a part)"),
        batch_rows_(launch.resources.batch_rows()),
        process_(std::move(process)),
        ends_process_(ends_process),
        encoder_(formats.input) {}

  Demand push(const Batch& input, Emitter& out) override {
    if (emit_printed(out)) return Demand::kAgain;
    if (has_ended_ && is_sent_ && has_unsent_) return Demand::kEnough;
    if (!std::exchange(is_sent_, true)) process_->send(encoder_.encode(input));
    advance();
    if (has_unsent_) return Demand::kAgain;
    is_sent_ = false;
    return Demand::kMore;
  }

  Demand finish(Emitter& out) override {
    if (emit_printed(out)) return Demand::kAgain;
    if (!ends_process_ || has_ended_) return Demand::kEnough;
    process_->end_input();
    advance();
    return Demand::kAgain;
  }

 private:
  void advance() {
    const ScriptProcess::Progress progress = process_->advance();
    if (!progress.lines.empty()) printed_.emplace(formats_.output, progress.lines, source_name_);
    has_unsent_ = progress.has_unsent;
    has_ended_ = progress.has_ended;
  }

  bool emit_printed(Emitter& out) {
    Batch rows = printed_ ? printed_->next(batch_rows_) : Batch();
    if (rows.rows == 0) {
      printed_.reset();
      return false;
    }
    out.emit(std::move(rows));
    return true;
  }

  const ScriptFormats& formats_;
  std::string source_name_;
  std::size_t batch_rows_;
  std::shared_ptr<ScriptProcess> process_;
  bool ends_process_;
  LineEncoder encoder_;
  std::optional<LineDecoder> printed_;
  /// Whether the process has been given the batch in hand.
  bool is_sent_ = false;
  bool has_unsent_ = false;
  bool has_ended_ = false;
};

class ScriptTask final : public StageTask {
 public:
  ScriptTask(const ScriptFormats& formats, ScriptLaunch launch, bool is_parallel)
      : formats_(formats), launch_(std::move(launch)) {
    if (!is_parallel) shared_ = std::make_shared<ScriptProcess>(launch_);
  }

  std::unique_ptr<Operator> make_operator(bool /*sole_driver*/) override {
    return std::make_unique<ScriptOperator>(
        formats_, launch_, shared_ ? shared_ : std::make_shared<ScriptProcess>(launch_), !shared_);
  }

  std::optional<Round> next_output() override {
    if (!shared_) return std::nullopt;
    return Round{.max_drivers = 1, .make_operator = [this, process = std::move(shared_)] {
                   return std::make_unique<ScriptOperator>(formats_, launch_, process, true);
                 }};
  }

 private:
  const ScriptFormats& formats_;
  ScriptLaunch launch_;
  std::shared_ptr<ScriptProcess> shared_;
};

class FolderFiller final : public Operator {
 public:
  explicit FolderFiller(ScriptFolder& folder) : folder_(folder) {}
  Demand finish(Emitter& /*out*/) override {
    return folder_.fill_further() ? Demand::kAgain : Demand::kEnough;
  }

 private:
  ScriptFolder& folder_;
};

class ScriptStage final : public Stage {
 public:
  ScriptStage(const proto::Script& step, const StageContext& context)
      : command_(step.command()),
        is_parallel_(step.parallel()),
        vertex_(context.vertex),
        host_(context.host),
        formats_{ScriptFormat::of_input(step, context.input, vertex_.resources.settings),
                 ScriptFormat::of_output(step, vertex_.resources.settings)},
        folder_({step.file().begin(), step.file().end()}, {step.archive().begin(), step.archive().end()},
                vertex_.resources),
        id_(vertex_.name + "_" + std::to_string(context.position)) {}

  [[nodiscard]] const Schema& schema() const override { return formats_.output.schema; }

  std::optional<Round> next_shared_preparation() override {
    if (std::exchange(is_prepared_, true)) return std::nullopt;
    return Round{.max_drivers = 1,
                 .make_operator = [this] { return std::make_unique<FolderFiller>(folder_); }};
  }

  std::unique_ptr<StageTask> make_task(const TaskInfo& task) override {
    return std::make_unique<ScriptTask>(
        formats_, ScriptLaunch{command_, folder_.path(), id_, task, vertex_.resources, host_}, is_parallel_);
  }

 private:
  std::string command_;
  bool is_parallel_;
  const VertexContext& vertex_;
  const PipelineHost& host_;
  ScriptFormats formats_;
  ScriptFolder folder_;
  std::string id_;
  bool is_prepared_ = false;
};

}  // namespace

std::unique_ptr<Stage> make_stage(const proto::Script& step, const StageContext& context) {
  if (command_words(step.command()).empty()) throw Error(ErrorCode::kInvalid, "a script needs a command");
  return std::make_unique<ScriptStage>(step, context);
}

}  // namespace jaldi
