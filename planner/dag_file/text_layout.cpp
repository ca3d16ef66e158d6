#include "planner/dag_file/text_layout.h"

#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <vector>

#include "planner/dag_file/written_text.h"

namespace jaldi {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr std::size_t kLineWidth = 110;
constexpr std::size_t kMostIndent = 60;

/// A field with its value, or a nested message with its fields.
struct Item {
  std::string head;
  bool is_message = false;
  std::vector<Item> fields;
  /// On one line.
  std::size_t width = 0;
  /// What follows the colon, unless it is a message.
  std::string value;
};

/// Unlike the library's, it leaves single quotes alone, which SQL is full of.
std::string quote(const std::string& text, bool is_binary) {
  std::string quoted = "\"";
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    const bool starts_variable = text.compare(index, 2, "${") == 0;
    if (byte == '\n' || byte == '\t') {
      quoted += byte == '\n' ? "\\n" : "\\t";
    } else if (byte < ' ' || byte == 0x7F || (is_binary && byte > 0x7F) || starts_variable) {
      quoted += '\\';
      for (const int shift : {6, 3, 0}) quoted += static_cast<char>('0' + ((byte >> shift) & 7));
    } else {
      if (byte == '"' || byte == '\\') quoted += '\\';
      quoted += text[index];
    }
  }
  return quoted + "\"";
}

std::string value_of(const Message& message, const FieldDescriptor* field, int index) {
  const auto& reflection = *message.GetReflection();
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    return quote(index < 0 ? reflection.GetString(message, field)
                           : reflection.GetRepeatedString(message, field, index),
                 field->type() == FieldDescriptor::TYPE_BYTES);
  }
  std::string text;
  google::protobuf::TextFormat::PrintFieldValueToString(message, field, index, &text);
  return text;
}

Item plain_item(const FieldDescriptor* field, const std::string& value) {
  const std::string head = std::string(field->name()) + ": " + value;
  return {.head = head, .width = head.size(), .value = value};
}

Item scalar_item(const Message& message, const FieldDescriptor* field) {
  const int count = field->is_repeated() ? message.GetReflection()->FieldSize(message, field) : 1;
  std::string values = value_of(message, field, field->is_repeated() ? 0 : -1);
  for (int index = 1; index < count; ++index) values += ", " + value_of(message, field, index);
  return plain_item(field, count > 1 ? "[" + values + "]" : values);
}

std::vector<Item> items_of(const Message& message);

/// The plain value that may stand for a message with these fields; empty if there is none.
std::string short_form(const Message& message, const FieldDescriptor* field,
                       const std::vector<Item>& fields) {
  const auto& type = *message.GetDescriptor();
  if (field->is_map()) {
    const auto text = [&](int index) {
      return message.GetReflection()->GetString(message, type.field(index));
    };
    return text(0).find('=') == std::string::npos ? quote(text(0) + "=" + text(1), false) : "";
  }
  const FieldDescriptor* first = short_field(type);
  if (!first || fields.size() != 1 || !fields[0].head.starts_with(std::string(first->name()) + ":"))
    return "";
  const std::string& value = fields[0].value;
  // A list there would be one of messages, and a bare word is only read as an enum's value at once.
  const bool is_word = std::isalpha(static_cast<unsigned char>(value[0])) && !first->enum_type();
  return (field->is_repeated() && value[0] == '[') || is_word ? "" : value;
}

Item message_item(const Message& message, const FieldDescriptor* field) {
  Item item{std::string(field->name()), true, items_of(message), field->name().size() + 4};
  if (const std::string value = short_form(message, field, item.fields); !value.empty())
    return plain_item(field, value);
  for (const Item& child : item.fields) item.width += child.width + 1;
  return item;
}

std::vector<Item> items_of(const Message& message) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  std::vector<Item> items;
  for (const FieldDescriptor* field : fields) {
    if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) {
      items.push_back(scalar_item(message, field));
    } else if (!field->is_repeated()) {
      items.push_back(message_item(reflection.GetMessage(message, field), field));
    } else {
      const int count = reflection.FieldSize(message, field);
      for (int index = 0; index < count; ++index) {
        items.push_back(message_item(reflection.GetRepeatedMessage(message, field, index), field));
      }
      if (!field->is_map()) continue;
      std::ranges::sort(items.end() - count, items.end(), {}, [](const Item& entry) {
        return entry.is_message ? entry.fields.at(0).head : entry.head;
      });
    }
  }
  return items;
}

void write_flat(const Item& item, std::string& out) {
  out += item.head;
  if (!item.is_message) return;
  out += " {";
  for (const Item& field : item.fields) write_flat(field, out += ' ');
  out += item.fields.empty() ? "}" : " }";
}

void write_block(const Item& item, std::size_t indent, std::string& out, bool may_be_flat = true) {
  const std::string margin(std::min(indent, kMostIndent), ' ');
  out += margin;
  // A message that only wraps another shares its lines.
  const Item* inner = &item;
  while (inner->fields.size() == 1 && inner->fields[0].is_message) inner = &inner->fields[0];
  if (inner->fields.size() <= 1 || (may_be_flat && indent + item.width <= kLineWidth)) {
    write_flat(item, out);
  } else {
    std::string closing = "}";
    for (const Item* outer = &item; outer != inner; outer = &outer->fields[0]) {
      out += outer->head + " { ";
      closing += " }";
    }
    out += inner->head + " {\n";
    for (const Item& field : inner->fields) write_block(field, indent + 2, out);
    out += margin + closing;
  }
  out += '\n';
}

}  // namespace

std::string lay_out_text(const Message& message) {
  std::string text;
  bool follows_block = false;
  for (const Item& item : items_of(message)) {
    const bool is_block = item.head == "vertex";
    if (!text.empty() && (is_block || follows_block)) text += '\n';
    write_block(item, 0, text, !is_block);
    follows_block = is_block;
  }
  return text;
}

}  // namespace jaldi
