#pragma once

#include <unordered_map>

#include "operators/formats/inference/type_evidence.h"

namespace jaldi {

/// What the JSON values seen at one place, such as in one column, say of its type.
class JsonShape {
 public:
  struct Member;

  /// `is_row` for the objects that are a file's rows, which are never taken for a MAP.
  explicit JsonShape(bool is_row = false);

  /// `json` is text that a scanner has checked.
  void add(std::string_view json);

  /// Values of several kinds give STRING. Objects give a STRUCT, or a MAP if their keys seem to be data.
  [[nodiscard]] Type type(const Conventions& conventions) const;
  /// In the order in which they first appear. Keys that differ only in case are one, unless an object has
  /// both.
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  /// Of the strings here and at any depth below.
  void collect_strings(std::vector<TypeEvidence>& out) const;

 private:
  void add_member(const std::string& key, std::string_view json);
  Member& member_for(const std::string& key);
  JsonShape& element();
  void merge(const JsonShape& other);
  void become_map();

  bool is_row_;
  unsigned kinds_ = 0;
  TypeEvidence strings_ = TypeEvidence::of_strings();
  std::uint64_t objects_ = 0;
  bool is_map_ = false;
  std::vector<Member> members_;
  /// By key as written, and in lower case.
  std::unordered_map<std::string, std::size_t> places_;
  std::unordered_map<std::string, std::size_t> lower_case_places_;
  /// One, once there are an array's members or a map's values.
  std::vector<JsonShape> elements_;
};

struct JsonShape::Member {
  std::string key;
  JsonShape shape;
  /// Which object last had it, and under which spelling.
  std::uint64_t last_object = 0;
  std::string last_key;
};

}  // namespace jaldi
