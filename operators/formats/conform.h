#pragma once

#include "runtime/columns/column.h"

namespace jaldi {

class TimeZone;

/// Where formats differ in how they convert.
struct Conformance {
  /// The fields of structs this deep, counting from 1, match by position.
  int positional_levels = 0;
  /// ORC's reader has conversions of its own, such as TRUE for a boolean and hex digits for bytes.
  bool follows_orc = false;
  /// A number that its new type cannot hold wraps or saturates, as with CAST.
  bool follows_cast = false;
  /// Whose clocks show an instant that is read as another type; null for UTC.
  const TimeZone* zone = nullptr;
};

/// A file's column as the type that the table declares: struct fields match by name in any letter case, and
/// missing ones are NULL; an array of structs can be a map of their first two fields; CHAR is trimmed and
/// VARCHAR cut; a number that its new type cannot hold is NULL; other values convert as CAST does. Free when
/// the types agree. A dictionary stays one, but gets a new base: to share a base, conform it once instead.
/// Throws kType if the types do not convert.
Column conform(const Column& column, const Type& declared, Conformance rules = {});

/// Whether conform() leaves each Value as it is, so that statistics and Bloom filters still hold.
bool keeps_values(const Type& stored, const Type& declared);

}  // namespace jaldi
