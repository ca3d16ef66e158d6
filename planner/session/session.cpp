#include "planner/session/session.h"

#include "engine/run_report.h"
#include "operators/functions/function_registry.h"
#include "planner/dag_file/dag_file.pb.h"
#include "planner/session/completion.h"
#include "planner/session/dag_execution.h"
#include "planner/session/script_runner.h"
#include "planner/session/statements.h"
#include "planner/session/transaction.h"
#include "planner/sql/commands.h"
#include "planner/sql/parser.h"
#include "runtime/text.h"

namespace jaldi {

std::string StatementListener::read_script(const std::string& /*path*/) {
  throw Error(ErrorCode::kUnsupported, "SOURCE works only in the jaldi command");
}

void StatementListener::run_program(const std::vector<std::string>& /*words*/) {
  throw Error(ErrorCode::kUnsupported, "a program can be run only by the jaldi command");
}

Session::Session(Settings settings) : Session(std::move(settings), FunctionRegistry::builtin()) {}

Session::Session(Settings settings, const FunctionRegistry& functions, std::shared_ptr<FileSystem> files)
    : state_(std::make_unique<SessionState>(std::move(settings), functions, std::move(files))) {}

Session::Session(SessionHost& host, const std::string& user)
    : state_(std::make_unique<SessionState>(host, user)) {}

Session::~Session() {
  try {
    state_->cancellation.reset();
    if (state_->has_temporary_folder()) drop_temporary_tables(*state_);
  } catch (const std::exception&) {
    // Their files stay, and there is nobody left to tell.
  }
}

void Session::set(std::string_view name, std::string_view value) { state_->settings.set(name, value); }

void Session::unset(std::string_view name) { state_->settings.reset(name); }

void Session::set_variable(std::string name, std::string value) {
  state_->hive_variables[std::move(name)] = std::move(value);
}

std::string Session::substitute(std::string_view text) const { return state_->substituted(text).text(); }

void Session::use_database(std::string_view name) {
  state_->database = require_database(state_->catalog(), to_lower(name), std::nullopt).name;
}

void Session::add_function(UserFunction function) { state_->additions.add_function(std::move(function)); }

ScriptEnd Session::run_script(const SourceText& script, StatementListener& listener) {
  ScriptRunner runner(script, *state_, listener);
  state_->cancellation.reset();
  listener.on_start();
  return runner.run(runner.statements());
}

proto::DagFile Session::plan_script(const SourceText& script, StatementListener& listener) {
  ScriptRunner runner(script, *state_, listener);
  state_->cancellation.reset();
  listener.on_start();
  const std::span statements = runner.statements();
  std::optional<proto::DagFile> dag;
  if (!statements.empty() && runner.run(statements.first(statements.size() - 1)) == ScriptEnd::kFinished) {
    runner.with_text(statements.back(), [&](const std::string& text) {
      if (parse_command(text)) return;
      const ast::Statement statement = parse_statement(text, state_->settings);
      state_->additions.follow_settings();
      StatementTransaction::run(*state_, listener, [&] { dag = plan_statement(statement, *state_); });
    });
  }
  if (dag) return std::move(*dag);
  throw Error(ErrorCode::kInvalid,
              render_error({ErrorCode::kInvalid, "there is no statement to plan"}, script));
}

RunReport Session::run_dag(const proto::DagFile& dag, StatementListener& listener) {
  state_->cancellation.reset();
  listener.on_start();
  return execute_with_own_settings(dag, *state_, listener);
}

void Session::cancel() { state_->cancellation.request(); }

bool Session::is_changing_data() const { return state_->cancellation.is_watching(); }

std::vector<VertexProgress> Session::progress() const { return state_->cancellation.progress(); }

std::vector<std::string> Session::completions(std::string_view statement, std::size_t cursor) {
  return find_completions(statement, cursor, *state_);
}

const std::string& Session::database() const { return state_->database; }

const Settings& Session::settings() const { return state_->settings; }

const Resources& Session::resources() { return state_->resources(); }

Catalog& Session::catalog() { return state_->catalog(); }

const FunctionRegistry& Session::functions() const {
  state_->additions.follow_settings();
  state_->renew_call_context();
  return state_->functions;
}

}  // namespace jaldi
