#include <libdeflate.h>

#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/functions/row_functions.h"

// Checks, and the names under which Hive lists its own casts and operators.

namespace jaldi {
namespace {

using enum TypeKind;

void assert_true(CallRow& row) {
  if (row.is_null(0) || !row.integer(0))
    throw Error(ErrorCode::kData, "assert_true: the condition is not true");
}

std::optional<Type> resolve_assertion(Arguments& arguments) {
  return arguments.size() == 1 && cast_arguments(arguments, std::array{kBoolean}) ? std::optional<Type>(kVoid)
                                                                                  : std::nullopt;
}

void enforce_constraint(CallRow& row) {
  if (!row.integer(0)) throw Error(ErrorCode::kData, "a CHECK or NOT NULL constraint is violated");
  row.give_integer(1);
}

void replica_count(CallRow& row) {
  if (row.integer(0) > INT32_MAX)
    throw Error(ErrorCode::kLimit, "replicate_rows makes at most 2,147,483,647 copies of a row");
  row.give_integer(std::max<std::int64_t>(row.integer(0), 0));
}

void inflate_gzip(CallRow& row) {
  constexpr std::size_t kTrailer = sizeof(std::uint32_t), kMostGrowth = 1032;
  const auto& inflater = row.prepared(0, 0, [] {
    return std::shared_ptr<libdeflate_decompressor>(libdeflate_alloc_decompressor(),
                                                    libdeflate_free_decompressor);
  });
  const std::string_view bytes = row.text(0);
  std::uint32_t size = 0;
  if (bytes.size() >= kTrailer) std::memcpy(&size, bytes.end() - kTrailer, kTrailer);
  std::string& out = row.buffer();
  out.resize(std::min<std::size_t>(size, bytes.size() * kMostGrowth));
  if (libdeflate_gzip_decompress(inflater.get(), bytes.data(), bytes.size(), out.data(), out.size(),
                                 nullptr) != LIBDEFLATE_SUCCESS)
    throw Error(ErrorCode::kData, "deserialize: the message is not gzip in Base64");
  row.give_text(out);
}

Expr rewrite_deserialize(Arguments& arguments) {
  if (arguments.size() != 2) return {};
  const Expr unknown = make_call("concat", {Expr::string("deserialize: unknown format "), arguments[1]});
  const Expr is_gzip = make_call("rlike", {arguments[1], Expr::string("^(?i:gzip)(\\(json-2\\.0\\))?$")});
  const Expr is_plain = make_call("rlike", {arguments[1], Expr::string("^(?i:json-0\\.2)$")});
  return make_call(calls::kCase, {is_gzip, make_call("inflate_gzip", {make_call("unbase64", {arguments[0]})}),
                                  is_plain, make_cast(arguments[0], kString),
                                  make_cast(make_call("fails_with", {unknown}), kString)});
}

Expr rewrite_typeof(Arguments& arguments) {
  return arguments.size() == 1 ? Expr::string(arguments[0].type().in_time_zone("").to_string()) : Expr();
}

/// A constant NULL among the patterns makes it NULL, as in Hive.
template <bool kAll>
Expr rewrite_like_list(Arguments& arguments) {
  if (arguments.size() < 2) return {};
  if (!arguments[0].is_deterministic())
    throw Error(ErrorCode::kUnsupported, "LIKE ANY or ALL of a random value is not supported");
  Arguments tests;
  for (const Expr& pattern : std::span(arguments).subspan(1)) {
    if (pattern.is_literal() && pattern.value().is_null()) return Expr::literal(Value(), kBoolean);
    tests.push_back(make_call(calls::kLike, {arguments[0], pattern}));
  }
  return kAll ? make_and(tests) : make_or(tests);
}

}  // namespace

void register_special_functions(FunctionRegistry& registry) {
  // Not deterministic, so that it is never computed for rows that do not reach it.
  registry.add({.name = "assert_true",
                .resolve = resolve_assertion,
                .kernel = row_by_row(assert_true, false),
                .strict = false,
                .deterministic = false},
               "assert_true(condition): NULL if it is true, and otherwise an error.");
  add_row_functions(registry,
                    {{"enforce_constraint",
                      {kBoolean},
                      kBoolean,
                      enforce_constraint,
                      "enforce_constraint(condition): the condition, or an error if it is false."}});
  add_row_functions(registry, {{"inflate_gzip", {kBinary}, kString, inflate_gzip},
                               {"replica_count", {kBigInt}, kInt, replica_count}});
  registry.add_rewrite("deserialize", rewrite_deserialize,
                       "deserialize(message, format): the text of a metastore message, which is in Base64 if "
                       "its format is 'gzip'.");
  registry.add_rewrite("typeof", rewrite_typeof, "typeof(a): the name of its type.");
  registry.add_rewrite("likeany", rewrite_like_list<false>,
                       "text LIKE ANY (pattern, ...): whether any pattern matches.");
  registry.add_rewrite("likeall", rewrite_like_list<true>,
                       "text LIKE ALL (pattern, ...): whether every pattern matches.");
  registry.add_alias("when", calls::kCase);
  registry.add_alias("is_not_distinct_from", calls::kNullSafeEqual);
  constexpr std::pair<std::string_view, TypeKind> kCasts[] = {
      {"udftoboolean", kBoolean}, {"udftobyte", kTinyInt}, {"udftoshort", kSmallInt}, {"udftointeger", kInt},
      {"udftolong", kBigInt},     {"udftofloat", kFloat},  {"udftodouble", kDouble}};
  for (const auto& [name, kind] : kCasts) {
    registry.add_rewrite(
        name,
        [kind](Arguments& arguments) {
          return arguments.size() == 1 ? make_cast(arguments[0], kind) : Expr();
        },
        std::string(name) + "(a): CAST(a AS " + Type(kind).to_string() + ").");
  }
}

}  // namespace jaldi
