#pragma once

#include <map>
#include <orc/Vector.hh>

#include "operators/formats/conform.h"

namespace jaldi {

/// Turns the library's tight, lazily decoded vectors of one column of one stripe into columns that own their
/// bytes. Dictionary columns share their base.
class OrcVectorConverter {
 public:
  /// `stored` is the type in the file; `hybrid_calendar` says that its old dates are Julian.
  OrcVectorConverter(Type stored, Type declared, bool hybrid_calendar, Conformance rules);

  /// `rows` are as for SplitReader::read.
  Column convert(const orc::ColumnVectorBatch& vector, std::size_t size, RowIds rows);

 private:
  /// Both hold the dictionary's entries; the second, made on demand, has a NULL after them.
  struct Bases {
    Column plain;
    Column nullable;
  };

  Column convert_stored(const orc::ColumnVectorBatch& vector, std::size_t size, const Type& type);
  Column convert_encoded(const orc::ColumnVectorBatch& vector, std::size_t size, const Type& stored,
                         const Type& wanted);
  Column convert_list(const orc::ColumnVectorBatch& vector, std::size_t size, const Type& type);
  Column convert_union(const orc::UnionVectorBatch& vector, std::size_t size, const Type& type);

  Type stored_;
  Type declared_;
  bool hybrid_calendar_;
  Conformance rules_;
  std::map<std::shared_ptr<orc::StringDictionary>, Bases> dictionaries_;
};

}  // namespace jaldi
