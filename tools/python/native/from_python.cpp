#include <nanobind/stl/string.h>

#include "operators/expression/cast.h"
#include "operators/expression/coercion.h"
#include "operators/expression/decimal.h"
#include "runtime/columns/column_builder.h"
#include "runtime/text.h"
#include "tools/python/native/values.h"

namespace jaldi::python {
namespace {

using enum TypeKind;

constexpr int kMostNestedLevels = 100;

[[noreturn]] void refuse(nb::handle value, const std::string& wanted) {
  constexpr std::size_t kMostShown = 60;
  std::string shown = nb::repr(value).c_str();
  if (shown.size() > kMostShown) shown = shown.substr(0, kMostShown) + "...";
  throw Error(ErrorCode::kType, "cannot take " + shown + " as " + wanted);
}

bool is_sequence(nb::handle value) {
  return nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
}

class ObjectReader {
 public:
  [[nodiscard]] Type type_of(nb::handle value, int level = 0) const {
    if (level > kMostNestedLevels) throw Error(ErrorCode::kLimit, "a value nests more than 100 deep");
    if (is_sequence(value)) return Type::array(common_type_of(value, level + 1));
    if (!nb::isinstance<nb::dict>(value)) return plain(value).first;
    return Type::map(common_type_of(value.attr("keys")(), level + 1),
                     common_type_of(value.attr("values")(), level + 1));
  }

  [[nodiscard]] Value value_of(nb::handle value, const Type& type) const {
    if (value.is_none()) return {};
    if (type.kind() == kStruct) return Value::list(members_of(value, type.fields()));
    if (type.is_nested()) return elements_of(value, type);
    const auto [own_type, own] = plain(value);
    if (own.is_null() || own_type == type) return own;
    if (own_type.is_integer() && type.is_integer()) {
      const Int128 high_bits = own.as_integer() >> (8 * width_of(type.storage()) - 1);
      if (high_bits != 0 && high_bits != -1) refuse(value, type.to_string());
      return own;
    }
    // A CAST would cut a fraction off, or wrap.
    if (type.is_integer() && own_type != kBoolean) refuse(value, type.to_string());
    Value cast = cast_value(own, own_type, type);
    if (cast.is_null()) refuse(value, type.to_string());
    return cast;
  }

  [[nodiscard]] std::vector<Value> members_of(nb::handle row, const Schema& fields) const {
    std::vector<Value> members;
    const bool is_whole = fields.size() != 1 || !fields[0].type.is_nested() || nb::isinstance<nb::tuple>(row);
    if (is_whole && nb::isinstance<nb::dict>(row)) {
      nb::dict by_name;
      for (const auto [name, member] : nb::borrow<nb::dict>(row))
        by_name[nb::str(name).attr("lower")()] = member;
      for (const Field& field : fields)
        members.push_back(value_of(by_name.attr("pop")(to_lower(field.name), nb::none()), field.type));
      if (by_name.size() == 0) return members;
    } else if (is_whole && is_sequence(row) && nb::len(row) == fields.size()) {
      for (const Field& field : fields) members.push_back(value_of(row[members.size()], field.type));
      return members;
    } else if (fields.size() == 1) {
      return {value_of(row, fields[0].type)};
    }
    refuse(row, Type::structure(fields).to_string());
  }

 private:
  [[nodiscard]] Type common_type_of(nb::handle values, int level) const {
    Type common;
    for (const nb::handle value : values) {
      const std::optional<Type> wider = find_common_type(common, type_of(value, level));
      if (!wider) refuse(value, common.to_string() + ", like the values before it");
      common = *wider;
    }
    return common;
  }

  [[nodiscard]] Value elements_of(nb::handle value, const Type& type) const {
    const bool is_dict = nb::isinstance<nb::dict>(value);
    if (!is_sequence(value) && (!is_dict || type.kind() != kMap)) refuse(value, type.to_string());
    const nb::object members = is_dict ? value.attr("items")() : nb::borrow(value);
    std::vector<Value> elements;
    for (const nb::handle element : members) {
      const Value& added = elements.emplace_back(value_of(element, type.element()));
      if (type.kind() == kMap && (added.is_null() || added.as_list()[0].is_null()))
        refuse(element, "a map's entry");
    }
    return Value::list(std::move(elements));
  }

  static std::pair<Type, Value> exact_number(nb::handle value) {
    const auto digits =
        nb::cast<std::string>(nb::module_::import_("decimal").attr("Decimal")(value).attr("__format__")("f"));
    const std::size_t point = std::min(digits.find('.'), digits.size() - 1);
    const int scale = static_cast<int>(std::min<std::size_t>(digits.size() - 1 - point, Type::kMaxPrecision));
    const Value number =
        cast_value(Value::string(digits), kString, Type::decimal(Type::kMaxPrecision, scale));
    if (number.is_null()) refuse(value, "a DECIMAL of at most 38 digits");
    return {Type::decimal(std::max({count_digits(number.as_integer()), scale, 1}), scale), number};
  }

  /// pandas has nanoseconds too.
  static Value nanos_of(const nb::object& duration) {
    const auto part = [&](const char* name) {
      return Int128{nb::cast<std::int64_t>(nb::getattr(duration, name, nb::int_(0)))};
    };
    return Value::integer(part("days") * kNanosPerDay + part("seconds") * kNanosPerSecond +
                          part("microseconds") * 1000 + part("nanoseconds"));
  }

  [[nodiscard]] std::pair<Type, Value> plain(nb::handle value) const {
    if (value.is_none()) return {};
    if (nb::isinstance<nb::bool_>(value)) return {kBoolean, Value::boolean(value.is(nb::bool_(true)))};
    if (nb::isinstance<nb::str>(value)) {
      Py_ssize_t size = 0;
      const char* bytes = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
      if (!bytes) throw nb::python_error();
      return {kString, Value::string(std::string(bytes, size))};
    }
    if (nb::isinstance<nb::float_>(value)) return {kDouble, Value::floating(PyFloat_AsDouble(value.ptr()))};
    if (nb::isinstance<nb::int_>(value)) {
      std::int64_t number = 0;
      if (!nb::try_cast(value, number)) return exact_number(value);
      return {std::in_range<std::int32_t>(number) ? kInt : kBigInt, Value::integer(number)};
    }
    return rarer(value);
  }

  [[nodiscard]] std::pair<Type, Value> rarer(nb::handle value) const {
    if (nb::isinstance(value, decimal_)) return exact_number(value);
    if (PyBytes_Check(value.ptr()) || PyByteArray_Check(value.ptr()) || PyMemoryView_Check(value.ptr())) {
      const nb::bytes bytes(value);
      return {kBinary, Value::string(std::string(bytes.c_str(), bytes.size()))};
    }
    if (nb::isinstance(value, datetime_.attr("datetime"))) {
      if (nb::cast<bool>(value.attr("__ne__")(value))) return {};  // pandas' NaT
      const bool is_instant = !value.attr("utcoffset")().is_none();
      const nb::object zone = is_instant ? nb::object(datetime_.attr("UTC")) : nb::none();
      return {is_instant ? kTimestampLocalTz : kTimestamp,
              nanos_of(value - datetime_.attr("datetime")(1970, 1, 1, 0, 0, 0, 0, zone))};
    }
    if (nb::isinstance(value, datetime_.attr("date")))
      return {kDate, Value::integer(nanos_of(value - datetime_.attr("date")(1970, 1, 1)).as_integer() /
                                    kNanosPerDay)};
    if (nb::isinstance(value, datetime_.attr("timedelta")))
      return {kIntervalDayTime, nanos_of(nb::borrow(value))};
    if (const nb::object own = helper("frames", "python_value")(value); !own.is(value)) return plain(own);
    refuse(value, "a value of any of Hive's plain types");
  }

  const nb::module_ datetime_ = nb::module_::import_("datetime");
  const nb::object decimal_ = nb::module_::import_("decimal").attr("Decimal");
};

}  // namespace

Column value_from_python(nb::handle value) {
  const ObjectReader reader;
  const Type type = reader.type_of(value);
  return Column::constant(type, reader.value_of(value, type), 1);
}

Column column_from_python(nb::handle values, const Type& type) {
  const ObjectReader reader;
  ColumnBuilder column(type);
  for (const nb::handle value : values) column.append_value(reader.value_of(value, type));
  return column.build();
}

Batch rows_from_python(nb::handle rows, const Schema& schema) {
  const ObjectReader reader;
  ColumnBuilder structs(Type::structure(schema));
  for (const nb::handle row : rows) structs.append_value(Value::list(reader.members_of(row, schema)));
  const Column built = structs.build();
  return {built.parts().children, built.size()};
}

}  // namespace jaldi::python
