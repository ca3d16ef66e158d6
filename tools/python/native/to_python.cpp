#include "operators/expression/calendar.h"
#include "operators/expression/value_text.h"
#include "tools/python/native/values.h"

namespace jaldi::python {
namespace {

using enum TypeKind;

nb::object checked(PyObject* made) {
  if (!made) throw nb::python_error();
  return nb::steal(made);
}

class ObjectMaker {
 public:
  /// Of a flat column that is not narrow.
  [[nodiscard]] nb::object at(const Column& flat, std::size_t row) const {
    if (flat.is_null(row)) return nb::none();
    switch (flat.type().kind()) {
      case kVoid: return nb::none();
      case kBoolean: return nb::bool_(flat.values<std::int8_t>()[row] != 0);
      case kTinyInt: return nb::int_(std::int32_t{flat.values<std::int8_t>()[row]});
      case kSmallInt: return nb::int_(flat.values<std::int16_t>()[row]);
      case kInt: return nb::int_(flat.values<std::int32_t>()[row]);
      case kBigInt: return nb::int_(flat.values<std::int64_t>()[row]);
      case kFloat: return nb::float_(double{flat.values<float>()[row]});
      case kDouble: return nb::float_(flat.values<double>()[row]);
      case kString:
      case kVarchar:
      case kChar: return text(flat.values<StringRef>()[row].view());
      case kBinary:
        return nb::bytes(flat.values<StringRef>()[row].data(), flat.values<StringRef>()[row].size());
      case kDecimal: return decimal_(printed(flat, row));
      case kIntervalYearMonth: return printed(flat, row);
      case kDate: return since(epoch_day_, Int128{flat.values<std::int32_t>()[row]} * kNanosPerDay);
      case kTimestamp: return since(epoch_, flat.values<Int128>()[row]);
      case kTimestampLocalTz: return since(utc_epoch_, flat.values<Int128>()[row]);
      case kIntervalDayTime: return duration(flat.values<Int128>()[row]);
      case kArray: return array(flat.child(0), flat.values<ListRange>()[row]);
      case kMap: return map(flat.child(0), flat.values<ListRange>()[row]);
      case kStruct: return structure(flat, row);
    }
    internal_error("a type of no known kind");
  }

 private:
  /// As in Hive, bytes that are no UTF-8 read as U+FFFD.
  static nb::object text(std::string_view bytes) {
    return checked(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
  }

  static nb::object printed(const Column& flat, std::size_t row) {
    std::string digits;
    append_display_text(flat, row, digits);
    return text(digits);
  }

  [[nodiscard]] nb::object duration(Int128 nanos) const {
    const Int128 days = floor_divide(nanos, kNanosPerDay);
    return timedelta_(static_cast<std::int64_t>(days), 0,
                      static_cast<std::int64_t>(nanos - days * kNanosPerDay) / 1000);
  }

  [[nodiscard]] nb::object since(const nb::object& epoch, Int128 nanos) const {
    constexpr std::int64_t kFirstDay = -719'162, kLastDay = 2'932'896;
    if (const Int128 day = floor_divide(nanos, kNanosPerDay); day < kFirstDay || day > kLastDay)
      throw Error(ErrorCode::kData, "Python's dates hold only the years 1 to 9999", {}, "CAST it to STRING");
    return epoch + duration(nanos);
  }

  [[nodiscard]] nb::list array(const Column& elements, ListRange range) const {
    nb::list list;
    for (std::size_t i = range.offset; i < range.offset + range.size; ++i) list.append(at(elements, i));
    return list;
  }

  [[nodiscard]] nb::dict map(const Column& entries, ListRange range) const {
    nb::dict dict;
    for (std::size_t i = range.offset; i < range.offset + range.size; ++i)
      dict[at(entries.child(0), i)] = at(entries.child(1), i);
    return dict;
  }

  [[nodiscard]] nb::dict structure(const Column& flat, std::size_t row) const {
    nb::dict dict;
    for (std::size_t field = 0; field < flat.type().fields().size(); ++field)
      dict[text(flat.type().fields()[field].name)] = at(flat.child(field), row);
    return dict;
  }

  const nb::module_ datetime_ = nb::module_::import_("datetime");
  const nb::object timedelta_ = datetime_.attr("timedelta");
  const nb::object epoch_day_ = datetime_.attr("date")(1970, 1, 1);
  const nb::object epoch_ = datetime_.attr("datetime")(1970, 1, 1);
  const nb::object utc_epoch_ = datetime_.attr("datetime")(1970, 1, 1, 0, 0, 0, 0, datetime_.attr("UTC"));
  const nb::object decimal_ = nb::module_::import_("decimal").attr("Decimal");
};

}  // namespace

nb::list rows_to_python(const Batch& batch) {
  const ObjectMaker maker;
  std::vector<Column> columns;
  for (const Column& column : batch.columns) columns.push_back(column.flatten());
  nb::list rows;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const nb::object tuple = checked(PyTuple_New(std::ssize(columns)));
    for (Py_ssize_t i = 0; i < std::ssize(columns); ++i)
      PyTuple_SetItem(tuple.ptr(), i, maker.at(columns[i], row).release().ptr());
    rows.append(tuple);
  }
  return rows;
}

}  // namespace jaldi::python
