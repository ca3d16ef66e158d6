#include "planner/session/completion.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "planner/session/session.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::string_view kCompletedKeywords =
    "add all alter analyze and archive array as asc between bigint binary boolean buckets by cascade case "
    "cast cluster "
    "clustered columns comment create cross cube current database databases data date decimal delete "
    "delimited desc "
    "describe directory distinct distribute double drop else end except exists exit explain extended "
    "external false "
    "fields file float following format formatted from full function functions group grouping having if in "
    "inner inpath "
    "insert int intersect interval into is jar join lateral left like limit list load local location map "
    "msck not null "
    "offset on or orc order outer over overwrite parquet partition partitioned partitions preceding quit "
    "rename repair "
    "replace reset right rlike rollup row rows select semi serde set show smallint sort sorted source stored "
    "string "
    "struct table tables tablesample tblproperties temporary terminated textfile then timestamp tinyint true "
    "truncate "
    "unbounded union use using values varchar view views when where window with";

/// A statement may name far more words than it does tables, and each is a look-up.
constexpr std::size_t kMostWordsLookedUp = 500;

using Completions = std::vector<std::string>;

bool is_completed_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

std::vector<std::string> dotted_words(std::string_view text) {
  std::vector<std::string> words;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_completed_character(text[at])) continue;
    if (at == 0 || !is_completed_character(text[at - 1])) words.emplace_back();
    words.back() += text[at];
  }
  return words;
}

/// Those of the tables that the statement names anywhere.
Completions columns_in(std::string_view statement, SessionState& session) {
  const std::vector<std::string> words = dotted_words(to_lower(statement));
  Completions columns;
  for (const std::string& word : words | std::views::take(kMostWordsLookedUp)) {
    const std::size_t dot = word.find('.');
    const std::optional<Table> table = session.catalog().find_table(
        dot == std::string::npos ? session.database : word.substr(0, dot), word.substr(dot + 1));
    if (!table) continue;
    for (const Field& column : table->columns) columns.push_back(column.name);
    for (const Field& column : table->partition_columns) columns.push_back(column.name);
  }
  return columns;
}

Completions setting_names(const SessionState& session) {
  Completions names;
  for (const SettingInfo& setting : known_settings()) names.emplace_back(setting.name);
  for (const auto& [name, value] : session.settings.overrides()) names.push_back(name);
  return names;
}

Completions candidates(std::string_view statement, std::string_view word, const std::string& previous,
                       SessionState& session) {
  if (previous == "set" || previous == "reset") return setting_names(session);
  Catalog& catalog = session.catalog();
  if (previous == "use" || previous == "database") return catalog.database_names();
  if (const std::size_t dot = word.rfind('.'); dot != std::string_view::npos) {
    Completions names = catalog.table_names(to_lower(word.substr(0, dot)));
    if (names.empty()) names = columns_in(statement, session);
    for (std::string& name : names) name.insert(0, word.substr(0, dot + 1));
    return names;
  }
  Completions names = catalog.table_names(session.database);
  for (const std::string& database : catalog.database_names()) names.push_back(database + ".");
  if (previous == "from" || previous == "join" || previous == "table") return names;
  std::ranges::move(columns_in(statement, session), std::back_inserter(names));
  for (const std::string& function : session.functions.names()) names.push_back(function + "(");
  for (const std::string& keyword : dotted_words(kCompletedKeywords)) {
    std::erase(names, keyword + "(");
    names.push_back(word == to_lower(word) ? keyword : to_upper(keyword));
  }
  return names;
}

}  // namespace

std::string_view word_to_complete(std::string_view text) {
  return text.substr(text.rend() - std::find_if_not(text.rbegin(), text.rend(), is_completed_character));
}

std::vector<std::string> find_completions(std::string_view statement, std::size_t cursor,
                                          SessionState& session) {
  const std::string_view word = word_to_complete(statement.substr(0, cursor));
  const std::vector<std::string> before = dotted_words(to_lower(statement.substr(0, cursor - word.size())));
  std::set<std::string> found;
  for (const std::string& name : candidates(statement, word, before.empty() ? "" : before.back(), session)) {
    if (equals_ignoring_case(std::string_view(name).substr(0, word.size()), word))
      found.insert(std::string(word) + name.substr(word.size()));
  }
  return {found.begin(), found.end()};
}

}  // namespace jaldi
