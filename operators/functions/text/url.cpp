#include "operators/functions/text/url.h"

#include "operators/expression/text_parsing.h"
#include "operators/functions/row_functions.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using Text = std::string_view;

/// Cuts off what follows the first `mark`, and gives it.
Url::Part take_after(Text& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == Text::npos) return std::nullopt;
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

bool read_authority(Text authority, Url& url) {
  url.authority = authority;
  Text host = authority;
  if (const Url::Part rest = take_after(host, '@')) {
    if (rest->find('@') != Text::npos) return true;
    url.user_info = std::exchange(host, *rest);
  }
  const std::size_t bracket = host.starts_with('[') ? host.find(']') : 0;
  if (bracket == Text::npos) return false;
  const std::size_t colon = host.find(':', bracket);
  url.host = host.substr(0, colon);
  const Text port = colon == Text::npos ? "" : host.substr(colon + 1);
  return port.empty() ||
         (port.find('.') == Text::npos && parse_integer<std::int32_t>(port).value_or(-2) >= -1);
}

void give_part(CallRow& row, Url::Part Url::* part, Url::Part key) {
  const std::optional<Url> url =
      part && (!key || part == &Url::query) ? Url::parse(row.text(0)) : std::nullopt;
  if (!url) return;
  if (const Url::Part found = key ? url->query_value(*key) : (*url).*part)
    part == &Url::protocol ? row.give_text(*found) : row.give_piece(*found);
}

auto part_asked_for(CallRow& row) {
  return row.prepared(1, 1, [&] { return Url::part_named(row.text(1)); });
}

void parse_url(CallRow& row) {
  give_part(row, part_asked_for(row), row.argument_count() == 3 ? Url::Part(row.text(2)) : std::nullopt);
}

/// A column of parse_url_tuple.
void url_part(CallRow& row) {
  constexpr Text kKeyPrefix = "QUERY:";
  const Text name = row.text(1);
  if (name.starts_with(kKeyPrefix)) return give_part(row, &Url::query, name.substr(kKeyPrefix.size()));
  give_part(row, part_asked_for(row), std::nullopt);
}

}  // namespace

std::optional<Url> Url::parse(Text text) {
  text = without_blanks(text);
  if (equals_ignoring_case(text.substr(0, 4), "url:")) text.remove_prefix(4);
  Url url;
  const std::size_t colon = text.find(':');
  for (const Text known : {"http", "https", "ftp", "file", "jar", "mailto"}) {
    if (colon == known.size() && equals_ignoring_case(text.substr(0, colon), known)) url.protocol = known;
  }
  if (!url.protocol) return std::nullopt;
  text.remove_prefix(colon + 1);
  url.ref = take_after(text, '#');
  const char* const end = text.end();
  url.query = take_after(text, '?');
  url.host = text.substr(0, 0);
  if (text.starts_with("//") && !text.starts_with("////")) {
    const Text authority = text.substr(2, text.find('/', 2) - 2);
    if (!read_authority(authority, url)) return std::nullopt;
    text.remove_prefix(2 + authority.size());
  }
  url.path = text;
  url.file = Text(text.begin(), end);
  return url;
}

Url::Part Url::* Url::part_named(Text name) {
  constexpr std::pair<Text, Part Url::*> kParts[] = {
      {"PROTOCOL", &Url::protocol},  {"AUTHORITY", &Url::authority},
      {"USERINFO", &Url::user_info}, {"HOST", &Url::host},
      {"FILE", &Url::file},          {"PATH", &Url::path},
      {"QUERY", &Url::query},        {"REF", &Url::ref}};
  for (const auto& [known, part] : kParts) {
    if (name == known) return part;
  }
  return nullptr;
}

Url::Part Url::query_value(Text key) const {
  for (Part rest = query; rest;) {
    Text pair = *rest;
    rest = take_after(pair, '&');
    if (pair.size() > key.size() && pair[key.size()] == '=' && pair.starts_with(key))
      return pair.substr(key.size() + 1);
  }
  return std::nullopt;
}

void register_url_functions(FunctionRegistry& registry) {
  using enum TypeKind;
  add_row_functions(registry,
                    {{"parse_url",
                      {kString, kString, kString},
                      kString,
                      parse_url,
                      "parse_url(url, part[, key]): the 'HOST', 'PATH', 'QUERY', 'REF', 'PROTOCOL', 'FILE', "
                      "'AUTHORITY' or 'USERINFO', or a key's value in the query.",
                      1},
                     {"url_part", {kString, kString}, kString, url_part}});
}

}  // namespace jaldi
