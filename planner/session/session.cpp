#include "planner/session/session.h"

#include "engine/run_report.h"
#include "operators/functions/function_registry.h"
#include "planner/dag_file/dag_file.pb.h"
#include "planner/session/dag_execution.h"
#include "planner/session/statements.h"
#include "planner/session/transaction.h"
#include "planner/sql/parser.h"
#include "planner/sql/script.h"
#include "planner/sql/substitution.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

SubstitutedText substituted(std::string_view text, const SessionState& session) {
  const bool enabled = session.settings.get(settings::kSubstituteVariables);
  return {text, [&](std::string_view name) { return enabled ? session.variable(name) : std::nullopt; }};
}

/// One statement of a script, which knows where its errors belong in the script as it was written.
class ScriptStatement {
 public:
  ScriptStatement(const SourceText& script, Span span) : script_(script), span_(span) {}

  /// Hands the parsed statement to `work`. Throws any failure as a rendered Error.
  void with_syntax(SessionState& session, StatementListener& listener,
                   const std::function<void(const ast::Statement&)>& work) {
    session.renew_call_context();
    session.warn = [this, &listener](const Error& warning) {
      const Error marked(warning.code(), std::string("warning: ") + warning.what(), warning.span(),
                         warning.hint());
      listener.on_warning(rendered(marked).what());
    };
    try {
      session.cancellation.check();
      text_ = substituted(script_.text.substr(span_.begin, span_.end - span_.begin), session);
      // A statement may consist of a variable that is empty.
      if (!split_statements(text_->text()).empty()) work(parse_statement(text_->text()));
    } catch (const Error& error) {
      throw rendered(error);
    } catch (const std::bad_alloc&) {
      throw rendered(Error(ErrorCode::kOutOfMemory, "out of memory"));
    } catch (const std::exception& error) {
      throw rendered(Error(ErrorCode::kInternal, std::string("internal error: ") + error.what()));
    }
  }

  [[nodiscard]] Error rendered(const Error& error) const {
    Span span = span_;
    if (error.span()) {
      const Span written = text_ ? text_->original_span(*error.span()) : *error.span();
      span = {span_.begin + written.begin, span_.begin + written.end};
    }
    return {error.code(), render_error(Error(error.code(), error.what(), span, error.hint()), script_)};
  }

 private:
  const SourceText& script_;
  Span span_;
  std::optional<SubstitutedText> text_;
};

/// Whether all that it changes, it changes by running a DAG.
bool works_through_dag(const ast::Statement& statement) {
  if (const auto* create = std::get_if<ast::CreateTable>(&statement.node)) return create->query != nullptr;
  return std::holds_alternative<ast::QueryPointer>(statement.node) ||
         std::holds_alternative<ast::Insert>(statement.node) ||
         std::holds_alternative<ast::Explain>(statement.node);
}

void run_statement(ScriptStatement statement, SessionState& session, StatementListener& listener) {
  statement.with_syntax(session, listener, [&](const ast::Statement& syntax) {
    const StatementContext context{session, listener, session.warn};
    std::optional<Cancellation::Watch> watch;
    if (!works_through_dag(syntax)) watch.emplace(session.cancellation);
    with_layout_fallback(session, [&] {
      StatementTransaction::run(session, listener, [&] {
        std::visit([&](const auto& node) { execute(node, context); }, syntax.node);
      });
    });
  });
}

void run_statements(const SourceText& script, std::span<const Span> spans, SessionState& session,
                    StatementListener& listener) {
  session.cancellation.reset();
  listener.on_start();
  for (const Span span : spans) {
    const auto start = std::chrono::steady_clock::now();
    try {
      run_statement({script, span}, session, listener);
    } catch (const Error& error) {
      listener.on_error(error);
      if (error.code() == ErrorCode::kCancelled) return;
      continue;
    }
    listener.on_end(std::chrono::steady_clock::now() - start);
  }
}

}  // namespace

Session::Session(Settings settings) : Session(std::move(settings), FunctionRegistry::builtin()) {}

Session::Session(Settings settings, const FunctionRegistry& functions, std::shared_ptr<FileSystem> files)
    : state_(std::make_unique<SessionState>(std::move(settings), functions, std::move(files))) {}

Session::~Session() = default;

void Session::set(std::string_view name, std::string_view value) { state_->settings.set(name, value); }

void Session::set_variable(std::string name, std::string value) {
  state_->hive_variables[std::move(name)] = std::move(value);
}

std::string Session::substitute(std::string_view text) const { return substituted(text, *state_).text(); }

void Session::use_database(std::string_view name) {
  state_->database = require_database(state_->catalog(), to_lower(name), std::nullopt).name;
}

void Session::run_script(const SourceText& script, StatementListener& listener) {
  run_statements(script, split_statements(script.text), *state_, listener);
}

proto::DagFile Session::plan_script(const SourceText& script, StatementListener& listener) {
  const std::vector<Span> spans = split_statements(script.text);
  std::optional<proto::DagFile> dag;
  if (!spans.empty()) {
    run_statements(script, std::span(spans).first(spans.size() - 1), *state_, listener);
    ScriptStatement(script, spans.back())
        .with_syntax(*state_, listener, [&](const ast::Statement& statement) {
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

const Settings& Session::settings() const { return state_->settings; }

const Resources& Session::resources() { return state_->resources(); }

const FunctionRegistry& Session::functions() const {
  state_->renew_call_context();
  return state_->functions;
}

}  // namespace jaldi
