#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "operators/expression/expr.h"
#include "runtime/error.h"
#include "runtime/settings.h"

namespace jaldi {

class Column;
class Extensions;
class Format;
struct AggregateCall;
struct KernelInput;

/// What a statement's calls may depend on besides their arguments. Binding writes what a call needs of it
/// into the tree, as literals or in types, so that a bound expression means the same wherever it runs.
struct CallContext {
  Settings settings;
  std::string database;
  std::chrono::system_clock::time_point now = std::chrono::system_clock::now();
  /// Who a server's client says it is; empty for the account of the process.
  std::string user;

  /// The value of hive.local.time.zone, as TimeZone::named reads it; empty for the machine's zone.
  [[nodiscard]] std::string time_zone() const;
};

enum class FunctionKind : std::uint8_t { kScalar, kAggregate, kWindow, kTable };

struct FunctionInfo {
  FunctionKind kind = FunctionKind::kScalar;
  /// "signature: what it gives."
  std::string help;
  /// The name that this one is another spelling of, if any.
  std::string alias_of;
  /// Only bound plans call it, so it is not listed.
  bool is_internal = false;
};

/// The kType error for arguments that no overload of the function takes.
Error no_overload(std::string_view name, std::span<const Expr> arguments, std::string help);

/// Functions and operators, by lower-case name. It binds the scalar ones and the aggregates, and describes
/// those of every kind. It also holds the file formats that a session adds.
class FunctionRegistry {
 public:
  /// Gives another expression for a call. Or it gives none, and the overloads get the arguments as it left
  /// them.
  using Rewrite = std::function<Expr(std::vector<Expr>& arguments)>;
  using ContextRewrite = std::function<Expr(std::vector<Expr>& arguments, const CallContext& context)>;

  using AggregateBinder = std::function<AggregateCall(std::vector<Expr> arguments)>;

  /// Hive's built-in functions. Immutable; a session copies it to add its own.
  static const FunctionRegistry& builtin();

  /// Whether it is a scalar function.
  [[nodiscard]] bool contains(std::string_view name) const;
  [[nodiscard]] bool is_aggregate(std::string_view name) const;
  /// Whether it is a scalar function whose results follow from its arguments.
  [[nodiscard]] bool is_deterministic(std::string_view name) const;
  /// Whether a plug-in or a program has added it.
  [[nodiscard]] bool is_added(std::string_view name) const { return info(name) && !builtin().info(name); }
  /// Null if no function of any kind has the name.
  [[nodiscard]] const FunctionInfo* info(std::string_view name) const;
  /// Sorted, of every kind, and without the internal ones.
  [[nodiscard]] std::vector<std::string> names() const;
  /// The other names of the same function.
  [[nodiscard]] std::vector<std::string> synonyms(std::string_view name) const;

  /// The call, with Hive's implicit casts around its arguments. Throws kUnknownName or kType, without a span.
  [[nodiscard]] Expr call(std::string_view name, std::vector<Expr> arguments) const;
  /// As make_aggregate_call, which knows only the built-in ones.
  [[nodiscard]] AggregateCall aggregate_call(std::string_view name, std::vector<Expr> arguments) const;
  /// A CAST as the user wrote it: make_cast, with the context's time zone and settings.
  [[nodiscard]] Expr cast(Expr value, const Type& type) const;

  // Each of these adds one overload, and a name keeps the first help text that it is given; a name that gets
  // none is internal. A call takes the first rewrite that gives an expression, or else the first overload
  // whose resolver accepts it, or else the fixed signature that needs the least conversion.

  /// A function of one row, as row_kernel.h describes. Its signature is deduced. Defined in families.h.
  template <auto kFunction>
  void add(std::string_view name, std::string_view help = {});
  void add(ScalarFunction function, std::string_view help = {});
  void add_rewrite(std::string_view name, Rewrite rewrite, std::string_view help = {});
  void add_rewrite(std::string_view name, ContextRewrite rewrite, std::string_view help = {});
  /// Another name for all the overloads that `name` has now.
  void add_alias(std::string_view alias, std::string_view name);
  /// Lists a function that is not scalar, and so is bound elsewhere.
  void describe(std::string_view name, FunctionKind kind, std::string_view help);
  void add_aggregate(std::string_view name, AggregateBinder bind);
  void remove(std::string_view name);

  /// Throws kInvalid if a built-in format has the name.
  void add_format(std::string_view name, std::shared_ptr<const Format> format);
  [[nodiscard]] bool has_added_format(std::string_view name) const;
  /// As find_format, which knows only the built-in ones.
  [[nodiscard]] const Format& format(std::string_view name) const;

  CallContext context;
  /// What a program adds besides functions, if anything. It outlives the registry.
  const Extensions* extensions = nullptr;

 private:
  struct Entry {
    FunctionInfo info;
    std::vector<std::shared_ptr<const ScalarFunction>> overloads;
    std::vector<ContextRewrite> rewrites;
    AggregateBinder bind_aggregate;
  };

  void add_signature(std::string_view name, std::span<const TypeKind> parameters, TypeKind result,
                     Column (*kernel)(const KernelInput&), std::string_view help);
  [[nodiscard]] const Entry& find(std::string_view name) const;
  Entry& entry_to_change(std::string_view name, std::string_view help);

  /// Copies of a registry share the entries that they have not changed.
  std::map<std::string, std::shared_ptr<Entry>, std::less<>> entries_;
  std::map<std::string, std::shared_ptr<const Format>> formats_;
};

}  // namespace jaldi
