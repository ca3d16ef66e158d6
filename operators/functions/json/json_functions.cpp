#include "operators/expression/cast.h"
#include "operators/expression/plain_values.h"
#include "operators/expression/text_parsing.h"
#include "operators/functions/json/json_document.h"
#include "operators/functions/row_functions.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;
using Node = JsonDocument::Node;

void give_node(const JsonDocument& json, Node node, CallRow& row) {
  if (json.is_null(node)) return;
  std::string& buffer = row.buffer();
  const Text text = json.text_of(node, buffer);
  buffer.empty() ? row.give_piece(text) : row.give_text(text);
}

/// A path of get_json_object, with Hive's own rules: what it cannot read in a step, it skips.
class JsonPath {
 public:
  explicit JsonPath(Text path)
      : takes_array_(path == "$" || path.starts_with("$[") || path.starts_with("$.[")),
        takes_object_(path == "$" || (path.starts_with("$.") && !takes_array_)) {
    if (path.size() < 2) return;
    path.remove_prefix(path[1] == '.' ? 2 : 1);
    for (std::size_t end = 0; end != Text::npos; path.remove_prefix(end + 1)) {
      end = path.find('.');
      add_step(path.substr(0, end));
    }
  }

  /// Gives the row what the path finds in a document that is a piece of its first argument.
  void give(const JsonDocument& json, CallRow& row) {
    if (!(json.is_array(0) ? takes_array_ : takes_object_ && json.is_object(0))) return;
    // Most steps only go from an object to a member.
    Node node = 0;
    std::span<const Step> steps = steps_;
    for (; !steps.empty() && steps[0].indexes.empty() && json.is_object(node); steps = steps.subspan(1)) {
      const auto member = json.member(node, steps[0].key);
      if (!member) return;
      node = *member;
    }
    steps.empty() ? give_node(json, node, row) : give_from(json, node, steps, row);
  }

 private:
  static constexpr std::int64_t kEvery = -1;
  struct Step {
    std::string key;
    std::vector<std::int64_t> indexes;
  };

  void give_from(const JsonDocument& json, Node start, std::span<const Step> steps, CallRow& row) {
    found_.clear();
    found_.push_back(start);
    is_list_ = false;
    for (const Step& step : steps) {
      if (!step.key.empty()) follow_key(json, step.key);
      if (!step.indexes.empty()) follow_indexes(json, step.indexes);
      if (found_.empty()) return;
    }
    if (!is_list_) return give_node(json, found_[0], row);
    std::string& buffer = row.buffer();
    for (const Node node : found_) json.append_json(node, buffer += buffer.empty() ? '[' : ',');
    row.give_text(buffer += ']');
  }

  void add_step(Text text) {
    const auto is_in_key = [](unsigned char c) {
      return std::isalnum(c) || std::isspace(c) || c == '_' || c == '-' || c == ':';
    };
    Step step{{text.begin(), std::ranges::find_if_not(text, is_in_key)}};
    if (step.key.empty() && !(steps_.empty() && takes_array_)) takes_array_ = takes_object_ = false;
    for (std::size_t open = 0; (open = text.find('[')) != Text::npos;) {
      text.remove_prefix(open + 1);
      const Text index = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
      if (text.starts_with("*]")) step.indexes.push_back(kEvery);
      if (!index.empty() && text.substr(index.size()).starts_with(']'))
        step.indexes.push_back(parse_integer(index).value_or(INT64_MAX));
    }
    steps_.push_back(std::move(step));
  }

  void add_elements(const JsonDocument& json, Node array, std::int64_t index) {
    std::int64_t count = 0;
    for (Node at = array + 1; json.is_array(array) && at < json.after(array); at = json.after(at)) {
      if (index == kEvery || index == count++) next_.push_back(at);
    }
  }

  /// In an array or a list, it gathers that member of each object, and the elements of those that are arrays.
  void follow_key(const JsonDocument& json, Text key) {
    if (!is_list_ && json.is_object(found_[0])) {
      const auto member = json.member(found_[0], key);
      return member ? void(found_[0] = *member) : found_.clear();
    }
    if (!std::exchange(is_list_, true)) {
      add_elements(json, found_[0], kEvery);
      advance();
    }
    for (const Node node : found_) {
      const auto member = json.is_object(node) ? json.member(node, key) : std::nullopt;
      if (member && !json.is_null(*member))
        json.is_array(*member) ? add_elements(json, *member, kEvery) : next_.push_back(*member);
    }
    advance();
  }

  void follow_indexes(const JsonDocument& json, std::span<const std::int64_t> indexes) {
    for (const std::int64_t index : indexes) {
      if (!std::exchange(is_list_, false)) {
        for (const Node node : found_) add_elements(json, node, index);
      } else if (index == kEvery) {
        continue;
      } else if (index < std::ssize(found_)) {
        next_.push_back(found_[index]);
      }
      advance();
    }
    is_list_ = found_.size() > 1;
  }

  void advance() {
    found_.swap(next_);
    next_.clear();
  }

  bool takes_array_;
  bool takes_object_;
  std::vector<Step> steps_;
  /// One node, or the members of a list that the path made.
  std::vector<Node> found_;
  bool is_list_ = false;
  std::vector<Node> next_;
};

/// Each text's tokens, as an array of BIGINTs that is empty if the text is malformed.
Column tokenize(const KernelInput& input) {
  static_assert(sizeof(JsonToken) == sizeof(std::int64_t));
  const ColumnView<StringRef> texts(input.arguments[0]);
  constexpr std::size_t kUsualTokens = 32;
  Buffer tokens = Buffer::of<JsonToken>(input.rows * kUsualTokens);
  std::uint32_t count = 0;
  const auto text_at = [&](std::size_t row) {
    return texts[row].view().substr(0, texts.is_valid(row) ? Text::npos : 0);
  };
  // A text is indexed one turn ahead, since reading bits that were just stored stalls.
  std::array<Scratch<std::uint64_t>, 2> rooms;
  std::array<JsonIndex, 2> indexes{JsonIndex(text_at(0), rooms[0])};
  FlatParts lists{.values = Buffer::of<ListRange>(input.rows)};
  for (std::size_t row = 0; row < input.rows; ++row) {
    if (const std::size_t next = row + 1; next < input.rows)
      indexes[next % 2] = JsonIndex(text_at(next), rooms[next % 2]);
    const Text text = text_at(row);
    if (const std::size_t bytes = (count + text.size()) * sizeof(JsonToken); bytes > tokens.size())
      tokens.grow(bytes, count * sizeof(JsonToken));
    const ListRange range{count, read_json_tokens(text, indexes[row % 2], tokens.data<JsonToken>() + count)};
    lists.values.data<ListRange>()[row] = range;
    count += range.size;
  }
  lists.children = {Column::flat(kBigInt, count, {.values = tokens})};
  return Column::flat(input.type, input.rows, std::move(lists));
}

/// The function gets the tokens of its first argument as a third, which several calls may have shared.
Kernel with_tokens(RowFunction function) {
  return [kernel = row_by_row(function)](const KernelInput& input) {
    if (input.arguments.size() == 3) return kernel(input);
    const std::array arguments{input.arguments[0], input.arguments[1],
                               tokenize({input.arguments, Type::array(kBigInt), input.rows})};
    return kernel({arguments, input.type, input.rows});
  };
}

/// Null if the text is malformed.
const JsonToken* tokens_of(const CallRow& row) {
  const Column& lists = row.column(2).base();
  const ListRange range = lists.values<ListRange>()[row.column(2).is_flat() ? row.index() : 0];
  return range.size > 0 ? lists.child(0).values<JsonToken>() + range.offset : nullptr;
}

void get_json_object(CallRow& row) {
  if (const JsonToken* tokens = tokens_of(row))
    row.prepared<JsonPath>(1).give({row.text(0).data(), tokens}, row);
}

void json_member(CallRow& row) {
  const JsonToken* tokens = tokens_of(row);
  const JsonDocument json(row.text(0).data(), tokens);
  if (!tokens || !json.is_object(0)) return;
  if (const auto member = json.member(0, row.text(1))) give_node(json, *member, row);
}

Value json_value(const JsonDocument& json, Node node, const Type& type);

Value json_struct(const JsonDocument& json, Node object, const Type& type) {
  std::vector<Value> members(type.fields().size());
  for (Node at = object + 1; at < json.after(object); at = json.after(at + 1)) {
    std::string buffer;
    const Text key = json.text_of(at, buffer);
    const auto field = std::ranges::find_if(
        type.fields(), [&](const Field& f) { return equals_ignoring_case(f.name, key); });
    if (field == type.fields().end())
      throw Error(ErrorCode::kData,
                  "json_read: " + type.to_string() + " has no field '" + std::string(key) + "'");
    members[field - type.fields().begin()] = json_value(json, at + 1, field->type);
  }
  return Value::list(std::move(members));
}

Value json_value(const JsonDocument& json, Node node, const Type& type) {
  if (json.is_null(node)) return {};
  if (json.is_array(node) != (type.kind() == kArray) ||
      json.is_object(node) != (type.kind() == kMap || type.kind() == kStruct))
    throw Error(ErrorCode::kData, "json_read: a value in the text is no " + type.to_string());
  if (type.kind() == kStruct) return json_struct(json, node, type);
  std::string buffer;
  if (type.is_numeric()) return parse_value(trim(json.text_of(node, buffer)), type);
  if (!type.is_nested())
    return cast_value(Value::string(std::string(json.text_of(node, buffer))), kString, type);
  std::vector<Value> members;
  for (Node at = node + 1; at < json.after(node); at = json.after(at)) {
    if (type.kind() == kArray) {
      members.push_back(json_value(json, at, type.element()));
    } else {
      Value key = json_value(json, at++, type.element().fields()[0].type);
      members.push_back(Value::list({std::move(key), json_value(json, at, type.element().fields()[1].type)}));
    }
  }
  return Value::list(std::move(members));
}

void json_read(CallRow& row) {
  if (trim(row.text(0)).empty()) return;
  const JsonToken* tokens = tokens_of(row);
  if (!tokens) {
    constexpr std::size_t kMostShown = 80;
    throw Error(ErrorCode::kData,
                "json_read: this is not JSON: " + std::string(row.text(0).substr(0, kMostShown)));
  }
  row.give_value(json_value({row.text(0).data(), tokens}, 0, row.result_type()));
}

std::optional<Type> resolve_json_read(Arguments& arguments) {
  if (arguments.size() != 2 || !is_text_literal(arguments[1]) ||
      !cast_arguments(arguments, std::array{kString, kString}))
    return std::nullopt;
  return parse_type(to_lower(arguments[1].value().as_string()));
}

}  // namespace

void register_json_functions(FunctionRegistry& registry) {
  const auto tokens =
      std::make_shared<const ScalarFunction>(ScalarFunction{.name = "json_tokens", .kernel = tokenize});
  const auto reading_tokens = [&](std::string name, RowFunction function) {
    return ScalarFunction{.name = std::move(name),
                          .parameters = {kString, kString},
                          .result = kString,
                          .kernel = with_tokens(function),
                          .shared_work = tokens,
                          .shared_type = Type::array(kBigInt)};
  };
  registry.add(reading_tokens("json_member", json_member));
  registry.add(
      reading_tokens("get_json_object", get_json_object),
      "get_json_object(json, path): what a path such as '$.a[0].b' or '$.a[*]' finds, as text; NULL if the "
      "JSON is malformed.");
  registry.add({.name = "json_read", .resolve = resolve_json_read, .kernel = with_tokens(json_read)},
               "json_read(json, type): the value of a type, such as 'struct<a:int>', that the JSON spells.");
}

}  // namespace jaldi
