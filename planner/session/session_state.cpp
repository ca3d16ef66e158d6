#include "planner/session/session_state.h"

#include "engine/dag_run.h"
#include "operators/functions/function_registry.h"
#include "planner/catalog/location.h"
#include "planner/session/java_functions.h"
#include "planner/session/session_host.h"
#include "planner/session/transaction.h"
#include "runtime/environment.h"
#include "runtime/hive_settings.h"
#include "runtime/io/routing_file_system.h"
#include "runtime/io/scratch_folder.h"
#include "runtime/io/uri.h"
#include "runtime/io/warm_files.h"
#include "runtime/setting_names.h"

namespace jaldi {
namespace {

std::optional<std::string> find_variable(const SessionState::Variables& variables, std::string_view name) {
  const auto found = variables.find(name);
  return found == variables.end() ? std::nullopt : std::optional(found->second);
}

bool size_the_same(const Settings& left, const Settings& right) {
  return std::ranges::all_of(std::array{settings::kThreads, settings::kMemoryLimit, settings::kWarmCacheSize},
                             [&](auto setting) { return left.get(setting) == right.get(setting); });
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
      system_properties(java_properties()),
      operators_files_(with_warm_files(make_routing_file_system(settings, std::move(files)),
                                       [this] { return resources_ ? resources_->warm_cache() : nullptr; })) {}

SessionState::SessionState(SessionHost& shared, const std::string& user)
    : SessionState(shared.resources.settings, shared.functions, shared.resources.files) {
  host = &shared;
  client_ = user;
  system_properties["user.name"] = user;
  if (!sees_environment()) {
    for (const char* name : {"user.home", "user.dir", "java.io.tmpdir"}) system_properties.erase(name);
  }
  ConfinedFileSystem::Bounds bounds = shared.bounds;
  const auto confine = [&] {
    auto confined = std::make_shared<ConfinedFileSystem>(operators_files_, bounds);
    confinements_.push_back(confined.get());
    return confined;
  };
  journal_files_ = confine();
  // A journal tells whoever finds it to move files.
  bounds.private_names.emplace_back(Journal::kFolder);
  files_ = confine();
  resources_ = shared.resources;
  resources_->files = files_;
}

bool SessionState::sees_environment() const {
  return !host || settings.get(settings::kServerShowsEnvironment);
}

Catalog& SessionState::catalog() {
  const std::string folder = warehouse();
  if (std::string identity = metastore_identity(settings, folder); identity != catalog_identity_) {
    catalog_.emplace(open_metastore(settings, folder));
    catalog_identity_ = std::move(identity);
    PrivateFolder::remove_abandoned(scratch_directory(settings));
  }
  if (transaction_) transaction_->note_use_of(*catalog_);
  return *catalog_;
}

StatementTransaction& SessionState::transaction() {
  if (!transaction_) internal_error("no statement is running");
  return *transaction_;
}

BindContext SessionState::bind_context() {
  // Planning reads footers, which are then kept too.
  if (resources_ || runs_warm(settings)) resources();
  BindContext context{catalog(), files(), functions, settings, database, warn};
  context.lock_to_read = [this](const std::string& location) { transaction().lock_to_read(location); };
  context.resolve_declared_function = [this](const std::string& name) {
    return resolve_declared_function(name, *this);
  };
  context.macros = macros;
  context.added_files = added_files;
  context.added_archives = added_archives;
  return context;
}

void SessionState::check_programs_allowed() const {
  if (initial_settings.get(settings::kPrograms) && settings.get(settings::kPrograms)) return;
  throw Error(ErrorCode::kUnsupported, "programs and plug-ins may not run, since " +
                                           std::string(settings::kPrograms.name) +
                                           " is false or was when the session began");
}

PrivateFolder& SessionState::temporary_folder() {
  if (temporary_folder_) return *temporary_folder_;
  temporary_folder_.emplace(scratch_directory(settings));
  for (ConfinedFileSystem* confined : confinements_) confined->add_root(temporary_folder_->path());
  return *temporary_folder_;
}

const Resources& SessionState::resources() {
  make_scratch_folders(settings);
  if (resources_ && size_the_same(resources_->settings, settings)) {
    resources_->settings = settings;
  } else {
    resources_ = Resources::from(settings);
    resources_->files = files_;
  }
  return *resources_;
}

std::string warehouse_folder(const Settings& settings) {
  const std::string written = settings.get(settings::kWarehouse);
  const std::string place =
      physical_location(written.starts_with('/') ? qualified_location(written, settings) : written, settings);
  if (!Uri::parse(place)) return absolute_location(place);
  throw Error(ErrorCode::kUnsupported,
              "the warehouse '" + place + "' must be a local folder, since it holds the metastore", {},
              "give --warehouse a folder, and a database or a table its LOCATION on S3");
}

SubstitutedText SessionState::substituted(std::string_view text) const {
  const bool enabled = settings.get(settings::kSubstituteVariables);
  return {text, [&](std::string_view name) { return enabled ? variable(name) : std::nullopt; }};
}

std::optional<std::string> SessionState::variable(std::string_view name) const {
  if (take_prefix(name, "hiveconf:")) {
    if (host && is_secret(name) && initial_settings.is_set(name)) return std::nullopt;
    const std::optional<std::string> value = settings.text(name);
    return value ? value : std::optional<std::string>(hive_default(name));
  }
  if (take_prefix(name, "env:")) return sees_environment() ? environment_variable(name) : std::nullopt;
  if (take_prefix(name, "system:")) return find_variable(system_properties, name);
  take_prefix(name, "hivevar:");
  return find_variable(hive_variables, name);
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace jaldi
