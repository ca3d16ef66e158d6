#include "operators/formats/json/json_shape.h"

#include "operators/expression/text_parsing.h"
#include "operators/functions/json/json_scanner.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

enum Kind : unsigned {
  kTruth = 1 << 0,
  kInteger = 1 << 1,
  kLongInteger = 1 << 2,
  kFraction = 1 << 3,
  kText = 1 << 4,
  kArray = 1 << 5,
  kObject = 1 << 6,
};

constexpr std::size_t kMostStructFields = 200;
constexpr std::size_t kMostColumns = 10'000;

Kind kind_of_number(std::string_view json) {
  if (json.find_first_not_of("-0123456789") != std::string_view::npos) return kFraction;
  return parse_integer(json)                           ? kInteger
         : parse_decimal(json, Type::kMaxPrecision, 0) ? kLongInteger
                                                       : kFraction;
}

/// Whether a type's text can hold it.
bool is_field_name(std::string_view key) {
  return !key.empty() && trim(key) == key && key.find_first_of(":`<>,") == std::string_view::npos;
}

}  // namespace

JsonShape::JsonShape(bool is_row) : is_row_(is_row) {}

void JsonShape::add(std::string_view json) {
  switch (json[0]) {
    case 'n': return;
    case 't':
    case 'f': kinds_ |= kTruth; return;
    case '"': kinds_ |= kText; return strings_.add(json.substr(1, json.size() - 2));
    case '[':
      kinds_ |= kArray;
      return for_each_json_member(
          json, [&](std::string_view /*key*/, std::string_view value) { element().add(value); });
    case '{':
      kinds_ |= kObject;
      ++objects_;
      return for_each_json_member(json, [&](std::string_view key, std::string_view value) {
        add_member(json_string_value(key), value);
      });
    default: kinds_ |= kind_of_number(json);
  }
}

void JsonShape::add_member(const std::string& key, std::string_view json) {
  if (is_map_) return element().add(json);
  member_for(key).shape.add(json);
  if (is_row_ && members_.size() > kMostColumns) {
    throw Error(ErrorCode::kLimit,
                "the JSON objects have more than " + format_count(kMostColumns) + " different keys");
  }
  if (!is_row_ && (members_.size() > kMostStructFields || lower_case_places_.size() < members_.size() ||
                   !is_field_name(key)))
    become_map();
}

JsonShape::Member& JsonShape::member_for(const std::string& key) {
  auto known = places_.find(key);
  if (known == places_.end()) {
    known = places_.emplace(key, lower_case_places_.try_emplace(to_lower(key), members_.size()).first->second)
                .first;
  }
  std::size_t& place = known->second;
  if (place < members_.size() && members_[place].last_object == objects_ && members_[place].last_key != key) {
    // The spelling that came first keeps the member.
    if (members_[place].key == key) {
      places_[members_[place].last_key] = members_.size();
      members_.push_back({members_[place].last_key, members_[place].shape});
    } else {
      place = members_.size();
    }
  }
  if (place == members_.size()) members_.push_back({key, JsonShape()});
  Member& member = members_[place];
  member.last_object = objects_;
  member.last_key = key;
  return member;
}

JsonShape& JsonShape::element() { return elements_.empty() ? elements_.emplace_back() : elements_[0]; }

void JsonShape::merge(const JsonShape& other) {
  kinds_ |= other.kinds_;
  strings_.merge(other.strings_);
  if (!other.elements_.empty()) element().merge(other.elements_[0]);
  ++objects_;
  for (const Member& member : other.members_) member_for(member.key).shape.merge(member.shape);
  if (is_map_ || other.is_map_ || members_.size() > kMostStructFields) become_map();
}

void JsonShape::become_map() {
  is_map_ = true;
  for (const Member& member : members_) element().merge(member.shape);
  members_.clear();
  places_.clear();
  lower_case_places_.clear();
}

Type JsonShape::type(const Conventions& conventions) const {
  const auto element_type = [&] {
    return elements_.empty() ? Type(TypeKind::kString) : elements_[0].type(conventions);
  };
  if (kinds_ == kTruth) return TypeKind::kBoolean;
  if (kinds_ == kText) return strings_.type(conventions);
  if (kinds_ == kArray) return Type::array(element_type());
  if (kinds_ == kObject && members_.empty()) return Type::map(TypeKind::kString, element_type());
  if (kinds_ == kObject) {
    Schema fields;
    for (const Member& member : members_)
      fields.push_back({to_lower(member.key), member.shape.type(conventions)});
    return Type::structure(std::move(fields));
  }
  if (kinds_ == 0 || (kinds_ & ~(kInteger | kLongInteger | kFraction)) != 0) return TypeKind::kString;
  if ((kinds_ & kFraction) != 0) return TypeKind::kDouble;
  return kinds_ == kInteger ? TypeKind::kBigInt : Type::decimal(Type::kMaxPrecision, 0);
}

void JsonShape::collect_strings(std::vector<TypeEvidence>& out) const {
  if (kinds_ == kText) out.push_back(strings_);
  for (const Member& member : members_) member.shape.collect_strings(out);
  for (const JsonShape& shape : elements_) shape.collect_strings(out);
}

}  // namespace jaldi
