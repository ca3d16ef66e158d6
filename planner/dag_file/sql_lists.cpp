#include "planner/dag_file/sql_lists.h"

#include <utf8_validity.h>

#include "operators/expression/expr_proto.h"
#include "operators/expression/expr_text.h"
#include "planner/sql/grammar.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr std::size_t kLongestJoinedText = 90;

/// The tokens that are one of `wanted`, outside all brackets and CASE expressions.
std::vector<Token> outermost(std::string_view sql, std::initializer_list<std::string_view> wanted) {
  std::vector<Token> found;
  int depth = 0;
  for (TokenStream in(sql); in.peek().kind != TokenKind::kEnd; in.next()) {
    depth += in.at_any({"(", "[", "case"}) - in.at_any({")", "]", "end"});
    if (depth == 0 && in.at_any(wanted)) found.push_back(in.peek());
  }
  return found;
}

std::vector<Span> parts_between(std::string_view sql, std::initializer_list<std::string_view> separators) {
  std::vector<Span> parts(1);
  for (const Token& separator : outermost(sql, separators)) {
    parts.back().end = separator.span.begin;
    parts.push_back({separator.span.end});
  }
  parts.back().end = sql.size();
  return parts;
}

template <typename Element>
std::vector<Span> parts_of(std::string_view sql) {
  if constexpr (std::is_same_v<Element, proto::Field>) {
    // The commas of map<int,int> are in no brackets that the lexer knows.
    TokenStream in(sql);
    auto parts = in.list([](TokenStream& column) {
      const Span start = column.any_name("a column's name").span;
      grammar::data_type(column);
      return column.span_from(start);
    });
    if (in.peek().kind != TokenKind::kEnd) in.fail("a comma");
    return parts;
  }
  return std::is_same_v<Element, proto::HashJoin::Key> ? parts_between(sql, {",", "and"})
                                                       : parts_between(sql, {","});
}

// Each of these fills a message from one part. The texts that they leave keep their offsets.

void read_part(const std::string& sql, proto::Expression& expression) { expression.set_sql(sql); }

void read_part(const std::string& sql, proto::Field& column) {
  TokenStream in(sql);
  column.set_name(in.any_name("a column's name").text);
  column.set_type(grammar::data_type(in).to_string());
}

void read_part(const std::string& sql, proto::Sort::Key& key) {
  TokenStream in(sql);
  const ast::OrderItem item = grammar::order_item(in);
  if (in.peek().kind != TokenKind::kEnd) in.fail("the end of the sort key");
  const std::vector<Token> tokens = tokenize(sql);
  std::size_t end = tokens.size() - 1 - (item.nulls_first ? 2 : 0);
  const Token& last = tokens[end - 1];
  end -= end > 1 && last.kind == TokenKind::kWord && (last.text == "asc" || last.text == "desc");
  key.mutable_value()->set_sql(sql.substr(0, tokens[end - 1].span.end));
  key.set_descending(item.descending);
  key.set_nulls_first(item.nulls_first.value_or(item.descending));
}

void read_part(const std::string& sql, proto::HashJoin::Key& key) {
  const std::vector<Token> signs = outermost(sql, {"=", "==", "<=>"});
  const std::vector<Token> others = outermost(sql, {"<", "<=", ">", ">=", "<>", "!=", "or"});
  if (signs.size() > 1 || !others.empty()) {
    throw Error(ErrorCode::kInvalid, "a join key must be one equality",
                (others.empty() ? signs : others).back().span, "put any other test in the join's condition");
  }
  const Span sign = signs.empty() ? Span{} : signs[0].span;
  key.mutable_probe()->set_sql(signs.empty() ? sql : sql.substr(0, sign.begin));
  key.mutable_build()->set_sql(std::string(sign.end, ' ') + sql.substr(sign.end));
  if (!signs.empty() && signs[0].text == "<=>") key.set_null_safe(true);
}

// What cannot stand beside the text, which would overrule it in silence.

bool clashes(const proto::Expression& expression, std::size_t parts) {
  return parts > 1 && !expression.name().empty();
}
bool clashes(const proto::Field& column, std::size_t /*parts*/) {
  return !column.name().empty() || !column.type().empty();
}
bool clashes(const proto::Sort::Key& key, std::size_t /*parts*/) {
  return key.has_value() || key.descending() || key.nulls_first();
}
bool clashes(const proto::HashJoin::Key& key, std::size_t /*parts*/) {
  return key.has_probe() || key.has_build();
}

// The text for a message, or "" if it has parts that SQL does not say.

std::string text_of(const proto::Expression& expression) {
  return expression.name().empty() ? expression.sql() : "";
}
std::string text_of(const proto::Field& column) { return quote_name(column.name()) + " " + column.type(); }

std::string text_of(const proto::Sort::Key& key) { return key.value().sql() + direction_text(key); }

std::string text_of(const proto::HashJoin::Key& key) {
  return key.probe().sql() + (key.null_safe() ? " <=> " : " = ") + key.build().sql();
}

void trim_sql(proto::Expression& expression) { expression.set_sql(std::string(trim(expression.sql()))); }

template <typename Element>
bool reads_back(const std::string& text, const Element& element) {
  try {
    Element read;
    if (text.empty() || parts_of<Element>(text).size() != 1) return false;
    read_part(text, read);
    if constexpr (std::is_same_v<Element, proto::HashJoin::Key>) {
      trim_sql(*read.mutable_probe());
      trim_sql(*read.mutable_build());
    }
    return read.SerializeAsString() == element.SerializeAsString();
  } catch (const Error&) {
    return false;
  }
}

template <typename Element>
void join_texts(Repeated<Element>& list, std::size_t longest) {
  Repeated<Element> joined;
  bool may_extend = false;
  for (Element& element : list) {
    const std::string text = text_of(element);
    const bool has_text = reads_back(text, element);
    if (has_text && may_extend && joined.rbegin()->sql().size() + text.size() < longest) {
      *joined.rbegin()->mutable_sql() += ", " + text;
    } else if (has_text) {
      joined.Add()->set_sql(text);
    } else {
      joined.Add(std::move(element));
    }
    may_extend = has_text;
  }
  list.Swap(&joined);
}

/// Calls `action` with the field's elements if they are of a type that has SQL text.
template <typename Action>
bool with_sql_list(Message& message, const FieldDescriptor& field, const Action& action) {
  const auto try_type = [&]<typename Element>(const Element& /*type*/) {
    if (!field.is_repeated() || field.message_type() != Element::descriptor()) return false;
    const auto elements = message.GetReflection()->GetMutableRepeatedFieldRef<Element>(&message, &field);
    Repeated<Element> list;
    for (int index = 0; index < elements.size(); ++index) {
      list.Add()->Swap(
          static_cast<Element*>(message.GetReflection()->MutableRepeatedMessage(&message, &field, index)));
    }
    action(list);
    elements.Clear();
    for (Element& element : list)
      static_cast<Element*>(message.GetReflection()->AddMessage(&message, &field))->Swap(&element);
    return true;
  };
  return try_type(proto::Expression::default_instance()) || try_type(proto::Field::default_instance()) ||
         try_type(proto::Sort::Key::default_instance()) || try_type(proto::HashJoin::Key::default_instance());
}

std::vector<const FieldDescriptor*> fields_in(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

/// Calls `action` with each position of a field's values, which is -1 for a field that is not repeated.
void for_each_position(const Message& message, const FieldDescriptor& field,
                       const std::function<void(int)>& action) {
  if (!field.is_repeated()) return action(-1);
  for (int index = 0; index < message.GetReflection()->FieldSize(message, &field); ++index) action(index);
}

Message& member(Message& message, const FieldDescriptor& field, int index) {
  const auto& reflection = *message.GetReflection();
  return *(index < 0 ? reflection.MutableMessage(&message, &field)
                     : reflection.MutableRepeatedMessage(&message, &field, index));
}

bool is_utf8(const Message& message, const FieldDescriptor& field, int index) {
  const auto& reflection = *message.GetReflection();
  return utf8_range::IsStructurallyValid(index < 0 ? reflection.GetString(message, &field)
                                                   : reflection.GetRepeatedString(message, &field, index));
}

Error shifted(const Error& error, Span part) {
  const Span span =
      error.span() ? Span{part.begin + error.span()->begin, part.begin + error.span()->end} : part;
  return {error.code(), error.what(), span, error.hint()};
}

}  // namespace

void SqlLists::take_apart(proto::DagFile& file) { visit(file); }

void SqlLists::visit(Message& message) {
  for (const FieldDescriptor* field : fields_in(message)) {
    for_each_position(message, *field, [&](int index) {
      path_.push_back({std::string(field->name()), index});
      if (field->message_type()) visit(member(message, *field, index));
      if (field->type() == FieldDescriptor::TYPE_STRING && !is_utf8(message, *field, index)) {
        throw FieldError(path_, "this text is not UTF-8");
      }
      path_.pop_back();
    });
    take_apart(message, *field);
  }
}

void SqlLists::take_apart(Message& message, const FieldDescriptor& field) {
  with_sql_list(message, field, [&]<typename Element>(Repeated<Element>& list) {
    Repeated<Element> parts;
    FieldPath path = path_;
    path.push_back({std::string(field.name())});
    for (int index = 0; index < list.size(); ++index) {
      const auto add = [&](std::optional<Span> span) {
        path.back().index = parts.size();
        const std::string key = path_text(path);
        path.back().index = index;
        if (span || index != parts.size()) origins_[key] = {path, span};
        return parts.Add();
      };
      if (list[index].sql().empty()) {
        add(std::nullopt)->Swap(&list[index]);
        continue;
      }
      const std::string sql = list[index].sql();
      Span part{0, static_cast<std::uint32_t>(sql.size())};
      try {
        const std::vector<Span> spans = parts_of<Element>(sql);
        if (clashes(list[index], spans.size()))
          throw Error(ErrorCode::kInvalid, "this text stands for the fields beside it");
        list[index].clear_sql();
        for (const Span span : spans) {
          part = span;
          read_part(sql.substr(span.begin, span.end - span.begin), *add(span) = list[index]);
        }
      } catch (const Error& error) {
        path.back().index = index;
        path.push_back({"sql"});
        throw FieldError(shifted(error, part), path);
      }
    }
    list.Swap(&parts);
  });
}

FieldError SqlLists::as_written(const FieldError& error) const {
  const FieldPath& path = error.path();
  for (auto end = path.end(); end != path.begin(); --end) {
    const auto found = origins_.find(path_text({path.begin(), end}));
    if (found == origins_.end()) continue;
    FieldPath written = found->second.path;
    if (!found->second.span || (end != path.end() && end->field == "type")) {
      written.insert(written.end(), end, path.end());
      return {error, written};
    }
    written.push_back({"sql"});
    return {shifted(error, *found->second.span), written};
  }
  return error;
}

void join_sql_lists(Message& message) {
  for (const FieldDescriptor* field : fields_in(message)) {
    // Conditions are easier to read one by one.
    const std::size_t longest = field->name() == "filter" ? 0 : kLongestJoinedText;
    if (!field->message_type() || field->is_map()) continue;
    if (with_sql_list(message, *field, [&](auto& list) { join_texts(list, longest); })) continue;
    for_each_position(message, *field, [&](int index) { join_sql_lists(member(message, *field, index)); });
  }
}

Schema parse_columns(std::string_view sql) {
  Repeated<proto::Field> columns;
  for (const Span part : parts_of<proto::Field>(sql)) {
    read_part(std::string(sql.substr(part.begin, part.end - part.begin)), *columns.Add());
  }
  return from_proto(columns);
}

std::string direction_text(const proto::Sort::Key& key) {
  std::string text = key.descending() ? " DESC" : "";
  // Hive's default is that NULL is largest.
  if (key.nulls_first() != key.descending()) text += key.nulls_first() ? " NULLS FIRST" : " NULLS LAST";
  return text;
}

}  // namespace jaldi
