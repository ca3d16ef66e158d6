#include "tools/server/status_page.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <format>

#include "engine/display_text.h"
#include "runtime/memory/warm_cache.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

namespace jaldi {
namespace {

constexpr std::size_t kListedCharacters = 160;
constexpr const char* kStyle =
    "body{font:15px system-ui,sans-serif;margin:2em;color:#222}table{border-collapse:collapse}"
    "th,td{text-align:left;padding:.3em .8em;border-bottom:1px solid #ddd;white-space:nowrap}"
    "td:last-child{white-space:normal}pre{background:#f4f4f4;padding:1em;white-space:pre-wrap}img{max-width:"
    "100%}";

std::string html_text(std::string_view text) {
  return absl::StrReplaceAll(valid_utf8(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

/// The cells are HTML.
std::string html_row(std::initializer_list<std::string> cells, std::string_view tag = "td") {
  std::string row = "<tr>";
  for (const std::string& cell : cells) row += std::format("<{0}>{1}</{0}>", tag, cell);
  return row + "</tr>\n";
}

std::string seconds_text(std::chrono::duration<double> time) { return std::format("{:.3f} s", time.count()); }

StatusPage html_page(const std::string& title, const std::string& body, bool refreshes) {
  return {"text/html",
          std::format("<!doctype html>\n<html "
                      "lang=en><title>{0}</title>{1}<style>{2}</style>\n<h1>{0}</h1>\n{3}</html>\n",
                      title, refreshes ? "<meta http-equiv=refresh content=2>" : "", kStyle, body)};
}

std::string queries_table(const std::string& rows) {
  if (rows.empty()) return "<p>None.</p>\n";
  return "<table>" + html_row({"Query", "User", "State", "Started, UTC", "Time", "Rows", "Text"}, "th") +
         rows + "</table>\n";
}

std::string query_row(const QueryRecord& query) {
  return html_row({std::format("<a href=/query/{0}>{0}</a>", query.number), html_text(query.user),
                   query.state,
                   std::format("{:%F %T}", std::chrono::floor<std::chrono::seconds>(query.start)),
                   seconds_text(query.end.value_or(std::chrono::system_clock::now()) - query.start),
                   format_count(query.rows),
                   "<code>" + html_text(first_characters(query.text, kListedCharacters)) + "</code>"});
}

StatusPage overview_page(ServerState& server) {
  std::string running, ended;
  server.history.visit([&](const QueryRecord& query) { (query.end ? ended : running) += query_row(query); });
  const Resources& resources = server.host.resources;
  return html_page(
      "jaldi",
      std::format("<p>{}. Of {} of memory, queries hold {} and the cache {}.</p>\n"
                  "<h2>Running</h2>\n{}<h2>Recent</h2>\n{}",
                  count_of(resources.pool->size(), "thread"), format_bytes(resources.memory->limit()),
                  format_bytes(resources.memory->used()), format_bytes(resources.memory->cache().bytes()),
                  queries_table(running), queries_table(ended)),
      true);
}

std::string vertices_table(std::span<const VertexProgress> vertices) {
  constexpr std::array kStatusNames{"waiting", "running", "done"};
  std::string rows = html_row({"Vertex", "State", "Tasks", "Rows in", "Rows out", "Busy", "Counters"}, "th");
  for (const VertexProgress& vertex : vertices) {
    std::vector<std::string> counters;
    for (const auto& [name, count] : vertex.counters) counters.push_back(name + "=" + std::to_string(count));
    rows += html_row({html_text(vertex.name), kStatusNames[static_cast<std::size_t>(vertex.status)],
                      std::format("{} of {}", vertex.finished_tasks, vertex.tasks),
                      format_count(vertex.rows_in), format_count(vertex.rows_out),
                      seconds_text(vertex.busy_time), html_text(join(counters, ", "))});
  }
  return "<table>" + rows + "</table>\n";
}

StatusPage query_page(const QueryRecord& query) {
  std::string body = "<p><a href=/>All queries</a></p>\n" + queries_table(query_row(query));
  body += "<pre>" + html_text(query.text) + "</pre>\n";
  if (!query.error.empty()) body += "<h2>Error</h2>\n<pre>" + html_text(query.error) + "</pre>\n";
  if (!query.vertices.empty()) body += "<h2>Vertices</h2>\n" + vertices_table(query.vertices);
  if (!query.drawing.empty())
    body += std::format("<h2>DAG</h2>\n<img alt=\"The DAG\" src=/query/{}.svg>\n", query.number);
  return html_page("Query " + std::to_string(query.number), body, !query.end);
}

}  // namespace

std::optional<StatusPage> status_page(std::string_view path, ServerState& server) {
  if (path == "/") return overview_page(server);
  const bool is_drawing = absl::ConsumeSuffix(&path, ".svg");
  std::uint64_t number = 0;
  if (!absl::ConsumePrefix(&path, "/query/") || !absl::SimpleAtoi(path, &number)) return std::nullopt;
  std::optional<QueryRecord> query;
  server.history.change(number, [&](const QueryRecord& found) { query = found; });
  if (!query || (is_drawing && query->drawing.empty())) return std::nullopt;
  return is_drawing ? StatusPage{"image/svg+xml", server.draw(query->drawing)} : query_page(*query);
}

}  // namespace jaldi
