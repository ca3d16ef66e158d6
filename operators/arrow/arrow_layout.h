#pragma once

#include <vector>

#include "jaldi/arrow_abi.h"
#include "runtime/types/type.h"

namespace jaldi {

/// What an ArrowSchema says of how arrays hold their values, and the type that those become. Unsigned
/// integers become the next wider type.
struct ArrowLayout {
  enum class Form {
    kNulls,
    kBits,
    kSigned,  ///< Integers, decimals, dates and times.
    kUnsigned,
    kFloating,
    kBytes,  ///< With offsets.
    kFixedBytes,
    kByteViews,
    kLists,  ///< With offsets; maps too.
    kFixedLists,
    kStructs,
  };

  /// Throws kUnsupported, with the reason, if Hive has no type that holds the values.
  static ArrowLayout of(const ArrowSchema& schema);

  Form form = Form::kNulls;
  /// The bytes of a number or an offset, or the size of a fixed string or list.
  std::size_t size = 0;
  Type type;
  /// A time's nanoseconds for each of its units, or a date's milliseconds for each day.
  std::int64_t factor = 1;
  std::vector<ArrowLayout> children;
  /// If it is set, the numbers name entries of a dictionary that is laid out as the only child.
  bool is_dictionary = false;
};

}  // namespace jaldi
