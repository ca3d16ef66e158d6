#include "planner/session/script_runner.h"

#include <algorithm>

#include "planner/session/commands.h"
#include "planner/session/dag_execution.h"
#include "planner/session/transaction.h"
#include "planner/sql/parser.h"
#include "planner/sql/script.h"
#include "runtime/overloaded.h"

namespace jaldi {
namespace {

constexpr std::size_t kMaxSourceDepth = 32;
constexpr std::size_t kMostCallersShown = 4;

/// Whether all that it changes, it changes by running a DAG.
bool works_through_dag(const ast::Statement& statement) {
  if (const auto* create = std::get_if<ast::CreateTable>(&statement.node)) return create->query != nullptr;
  return std::holds_alternative<ast::QueryPointer>(statement.node) ||
         std::holds_alternative<ast::Insert>(statement.node) ||
         std::holds_alternative<ast::Explain>(statement.node);
}

void run_sql(const std::string& text, const StatementContext& context) {
  const ast::Statement syntax = parse_statement(text, context.session.settings);
  context.session.additions.follow_settings();
  std::optional<Cancellation::Watch> watch;
  if (!works_through_dag(syntax)) watch.emplace(context.session.cancellation);
  with_layout_fallback(context.session, [&] {
    StatementTransaction::run(context.session, context.listener, [&] {
      std::visit([&](const auto& node) { execute(node, context); }, syntax.node);
    });
  });
}

void run_prepared(const command::Execute& call, const StatementContext& context) {
  const std::string text = query_of(call, context.session);
  try {
    run_sql(text, context);
  } catch (const Error& error) {
    // The error's own span points into that text.
    throw Error(error.code(), "in query '" + call.name.text + "': " + error.what(), call.name.span,
                error.hint());
  }
}

}  // namespace

ScriptRunner::ScriptRunner(const SourceText& script, SessionState& session, StatementListener& listener)
    : script_(script),
      session_(session),
      listener_(listener),
      statements_(split_statements(script.text)),
      shown_(mask_secrets(script.text)) {}

ScriptEnd ScriptRunner::run(std::span<const Span> statements) {
  for (const Span statement : statements) {
    const auto start = std::chrono::steady_clock::now();
    Outcome outcome;
    try {
      outcome = run_statement(statement);
    } catch (const Error& error) {
      listener_.on_error(error);
      if (error.code() == ErrorCode::kCancelled) return ScriptEnd::kCancelled;
      continue;
    }
    listener_.on_end(std::chrono::steady_clock::now() - start);
    if (outcome.quits) return ScriptEnd::kQuit;
    const ScriptEnd end = outcome.source ? run_sourced(*outcome.source, statement) : ScriptEnd::kFinished;
    if (end != ScriptEnd::kFinished) return end;
  }
  return ScriptEnd::kFinished;
}

void ScriptRunner::with_text(Span statement, const std::function<void(const std::string&)>& work) {
  std::optional<SubstitutedText> text;
  const auto placed = [&](const Error& error) {
    if (!error.span()) return rendered(error, statement);
    const Span written = text ? text->original_span(*error.span()) : *error.span();
    return rendered(error, {statement.begin + written.begin, statement.begin + written.end});
  };
  session_.renew_call_context();
  session_.warn = [&](const Error& warning) {
    const Error marked(warning.code(), std::string("warning: ") + warning.what(), warning.span(),
                       warning.hint());
    listener_.on_warning(placed(marked).what());
  };
  try {
    session_.cancellation.check();
    text = session_.substituted(script_.text.substr(statement.begin, statement.end - statement.begin));
    if (!split_statements(text->text()).empty()) work(text->text());
  } catch (const Error& error) {
    throw placed(error);
  } catch (const std::bad_alloc&) {
    throw placed(Error(ErrorCode::kOutOfMemory, "out of memory"));
  } catch (const std::exception& error) {
    throw placed(Error(ErrorCode::kInternal, std::string("internal error: ") + error.what()));
  }
}

ScriptRunner::Outcome ScriptRunner::run_statement(Span statement) {
  Outcome outcome;
  with_text(statement, [&](const std::string& text) {
    const StatementContext context{session_, listener_, session_.warn};
    const std::optional<ScriptCommand> found = parse_command(text);
    const auto* prepared = found ? std::get_if<command::Execute>(&*found) : nullptr;
    listener_.on_statement(std::string_view(shown_).substr(statement.begin, statement.end - statement.begin),
                           found && !prepared);
    if (!found) return run_sql(text, context);
    if (prepared) return run_prepared(*prepared, context);
    const Cancellation::Watch watch(session_.cancellation);
    std::visit(Overloaded{[&](const command::Source& source) {
                            outcome.source = {source.path.value, listener_.read_script(source.path.value)};
                          },
                          [&](const command::Quit&) { outcome.quits = true; },
                          [&](const command::Program& program) {
                            session_.check_programs_allowed();
                            listener_.run_program(program.words);
                          },
                          // Functions are read from the metastore whenever they are called.
                          [&](const command::Reload&) { session_.additions.reload(); },
                          [](const command::Execute& /*handled above*/) {},
                          [&](const auto& node) { execute(node, context); }},
               *found);
  });
  return outcome;
}

ScriptEnd ScriptRunner::run_sourced(const SourcedFile& file, Span statement) {
  // This ends the script even where errors are ignored, or a file that sources itself twice would never end.
  if (depth_ == kMaxSourceDepth) {
    throw rendered(
        Error(ErrorCode::kLimit, "SOURCE nests more than " + std::to_string(kMaxSourceDepth) + " deep", {},
              "does a script source itself?"),
        statement);
  }
  const SourceText script{file.name, file.text};
  ScriptRunner inner(script, session_, listener_);
  inner.depth_ = depth_ + 1;
  if (depth_ < kMostCallersShown && !script_.name.empty()) {
    const std::size_t line =
        script_.first_line + std::ranges::count(script_.text.substr(0, statement.begin), '\n');
    inner.callers_ = "\n  sourced from " + std::string(script_.name) + ":" + std::to_string(line);
  }
  inner.callers_ += callers_;
  return inner.run(inner.statements());
}

Error ScriptRunner::rendered(const Error& error, Span span) const {
  const Error placed(error.code(), error.what(), span, error.hint());
  return {error.code(), render_error(placed, {script_.name, shown_, script_.first_line}) + callers_};
}

}  // namespace jaldi
