#include "planner/session/session_state.h"

#include <cstdlib>

#include "engine/dag_run.h"
#include "operators/functions/function_registry.h"
#include "planner/catalog/location.h"
#include "planner/session/transaction.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

std::optional<std::string> environment_variable(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::string> find_variable(const SessionState::Variables& variables, std::string_view name) {
  const auto found = variables.find(name);
  return found == variables.end() ? std::nullopt : std::optional(found->second);
}

/// Those of Java's own properties that scripts use.
std::optional<std::string> java_property(std::string_view name) {
  if (name == "user.name") return environment_variable("USER");
  if (name == "user.home") return environment_variable("HOME");
  if (name == "user.dir") return absolute_location(".");
  if (name == "java.io.tmpdir") return environment_variable("TMPDIR").value_or("/tmp");
  return std::nullopt;
}

bool size_the_same(const Settings& left, const Settings& right) {
  return left.get(settings::kThreads) == right.get(settings::kThreads) &&
         left.get(settings::kMemoryLimit) == right.get(settings::kMemoryLimit);
}

Error cancelled() { return {ErrorCode::kCancelled, "cancelled"}; }

}  // namespace

void Cancellation::request() {
  const std::lock_guard lock(mutex_);
  requested_ = true;
  if (run_) run_->cancel();
}

void Cancellation::reset() {
  const std::lock_guard lock(mutex_);
  requested_ = false;
  last_progress_.clear();
}

void Cancellation::check() {
  const std::lock_guard lock(mutex_);
  if (requested_) throw cancelled();
}

bool Cancellation::is_watching() {
  const std::lock_guard lock(mutex_);
  return is_watching_;
}

std::vector<VertexProgress> Cancellation::progress() {
  const std::lock_guard lock(mutex_);
  return run_ ? run_->progress() : last_progress_;
}

Cancellation::Watch::Watch(Cancellation& cancellation, DagRun* run) : cancellation_(cancellation) {
  const std::lock_guard lock(cancellation.mutex_);
  if (cancellation.requested_) throw cancelled();
  cancellation.is_watching_ = true;
  cancellation.run_ = run;
}

Cancellation::Watch::~Watch() {
  const std::lock_guard lock(cancellation_.mutex_);
  if (cancellation_.run_) cancellation_.last_progress_ = cancellation_.run_->progress();
  cancellation_.is_watching_ = false;
  cancellation_.run_ = nullptr;
}

SessionState::SessionState(Settings initial, const FunctionRegistry& known_functions,
                           std::shared_ptr<FileSystem> files)
    : functions(known_functions),
      initial_settings(initial),
      settings(std::move(initial)),
      files_(std::move(files)) {}

Catalog& SessionState::catalog() {
  if (const std::string folder = warehouse(); folder != catalog_warehouse_) {
    catalog_ = make_sqlite_catalog(folder);
    catalog_warehouse_ = folder;
  }
  if (transaction_) transaction_->note_use_of(*catalog_);
  return *catalog_;
}

StatementTransaction& SessionState::transaction() {
  if (!transaction_) internal_error("no statement is running");
  return *transaction_;
}

BindContext SessionState::bind_context() {
  BindContext context{catalog(), files(), functions, settings, database, warn};
  context.lock_to_read = [this](const std::string& location) { transaction().lock_to_read(location); };
  return context;
}

const Resources& SessionState::resources() {
  if (resources_ && size_the_same(resources_->settings, settings)) {
    resources_->settings = settings;
  } else {
    resources_ = Resources::from(settings);
    resources_->files = files_;
  }
  return *resources_;
}

std::string SessionState::warehouse() const { return absolute_location(settings.get(settings::kWarehouse)); }

std::optional<std::string> SessionState::variable(std::string_view name) const {
  if (take_prefix(name, "hiveconf:")) return settings.text(name);
  if (take_prefix(name, "env:")) return environment_variable(name);
  if (take_prefix(name, "system:")) {
    const std::optional<std::string> value = find_variable(system_properties, name);
    return value ? value : java_property(name);
  }
  take_prefix(name, "hivevar:");
  return find_variable(hive_variables, name);
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace jaldi
