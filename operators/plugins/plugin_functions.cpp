#include "operators/plugins/plugin_functions.h"

#include "operators/formats/conform.h"
#include "operators/plugins/plugin_call.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

/// Parted at the commas that no type encloses.
std::vector<std::string> parameter_types(std::string_view list) {
  std::vector<std::string> types(trim(list).empty() ? 0 : 1);
  int depth = 0;
  for (const char c : trim(list)) {
    depth += (c == '<' || c == '(') - (c == '>' || c == ')');
    c == ',' && depth == 0 ? void(types.emplace_back()) : types.back().push_back(c);
  }
  return types;
}

std::string culprit_of(const JaldiSignature& signature) {
  return "function '" + std::string(signature.name) + "'";
}

/// Calls `read`, and names the function if that throws.
template <typename Read>
auto reading_types(const JaldiSignature& signature, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(ErrorCode::kInvalid, "in the types of " + culprit_of(signature) + ": " + error.what());
  }
}

UserFunction declared(const JaldiSignature& signature, FunctionKind kind, bool is_complete) {
  if (!signature.name) throw Error(ErrorCode::kInvalid, "a function has no name");
  if (!signature.result || !is_complete)
    throw Error(ErrorCode::kInvalid, culprit_of(signature) + " lacks a type or a callback");
  UserFunction function{.name = signature.name,
                        .help = signature.help ? signature.help : "",
                        .kind = kind,
                        .deterministic = (signature.flags & JALDI_VOLATILE) == 0,
                        .takes_nulls = (signature.flags & JALDI_TAKES_NULLS) != 0};
  reading_types(signature, [&] {
    if (signature.parameters) function.set_parameters(parameter_types(signature.parameters));
    function.result = parse_type(signature.result);
  });
  return function;
}

class PluginAccumulator final : public Accumulator {
 public:
  PluginAccumulator(const JaldiAggregate& aggregate, Type saved_type, const Schema& arguments)
      : aggregate_(aggregate),
        saved_type_(std::move(saved_type)),
        call_(culprit_of(aggregate.signature), arguments) {}

  [[nodiscard]] Type state_type() const override { return saved_type_; }

  void add(const GroupedRows& rows, std::span<const Column> arguments) override {
    const Batch batch{{arguments.begin(), arguments.end()}, rows.rows};
    call_.run(aggregate_.add, rows.groups, rows.group_count, export_batch(batch).get());
  }

  void merge(const GroupedRows& rows, const Column& states) override {
    call_.run(aggregate_.merge, rows.groups, rows.group_count, export_column(states).get());
  }

  Column states(GroupRange range) override {
    const Column saved = call_.fetch(plugin_layout(saved_type_), aggregate_.save, range.first, range.count);
    if (saved.size() != range.count) call_.fail("it saved another number of states than it was asked for");
    return conform(saved, saved_type_).flatten();
  }

  [[nodiscard]] std::size_t allocated_bytes() const override { return call_.state_bytes(); }

 private:
  const JaldiAggregate& aggregate_;
  Type saved_type_;
  PluginCall call_;
};

}  // namespace

UserFunction plugin_function(const JaldiFunction& function, FunctionKind kind) {
  UserFunction result = declared(function.signature, kind, function.compute != nullptr);
  const auto layout = std::make_shared<const ArrowLayout>(
      plugin_layout(kind == FunctionKind::kTable ? Type::array(result.result) : result.result));
  result.make_compute = [&function, layout](const Schema& arguments) {
    const auto call = std::make_shared<PluginCall>(culprit_of(function.signature), arguments);
    return [&function, layout, call](const Batch& rows) {
      return call->fetch(*layout, function.compute, export_batch(rows).get());
    };
  };
  return result;
}

UserFunction plugin_function(const JaldiAggregate& aggregate) {
  UserFunction result = declared(
      aggregate.signature, FunctionKind::kAggregate,
      aggregate.saved_type && aggregate.add && aggregate.merge && aggregate.save && aggregate.finish);
  const Type saved_type =
      reading_types(aggregate.signature, [&] { return parse_type(aggregate.saved_type); });
  result.make_accumulator = [&aggregate, saved_type](const Schema& arguments) {
    return std::make_unique<PluginAccumulator>(aggregate, saved_type, arguments);
  };
  result.make_compute = [&aggregate, type = result.result](const Schema& states) {
    return [&aggregate, type, states](const Batch& saved) {
      PluginCall call(culprit_of(aggregate.signature), states);
      return call.fetch(plugin_layout(type), aggregate.finish, export_column(saved.columns[0]).get());
    };
  };
  return result;
}

}  // namespace jaldi
