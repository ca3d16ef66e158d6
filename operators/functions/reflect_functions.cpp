#include <bit>
#include <charconv>
#include <cmath>

#include "operators/expression/cast.h"
#include "operators/expression/coercion.h"
#include "operators/expression/logic.h"
#include "operators/expression/text_parsing.h"
#include "operators/functions/row_functions.h"
#include "operators/functions/text/byte_encodings.h"
#include "operators/functions/text/transcoder.h"
#include "runtime/text.h"

// There is no JVM, so each Java method that scripts commonly call is spelled in SQL functions. Where the
// method would throw, reflect gives NULL, as in Hive.

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

/// Of the second argument, or else UTF-8; null if that names none.
Transcoder* charset_of(CallRow& row) {
  const auto find = [&]() -> std::unique_ptr<Transcoder> {
    try {
      return std::make_unique<Transcoder>(row.argument_count() == 2 ? row.text(1) : "UTF-8");
    } catch (const Error&) {
      return nullptr;
    }
  };
  return row.prepared(1, row.argument_count() - 1, find).get();
}

void url_decode(CallRow& row) {
  Transcoder* charset = charset_of(row);
  std::string& out = row.buffer();
  std::string bytes;
  for (Text rest = row.text(0); charset && !rest.empty();) {
    const Text plain = rest.substr(0, rest.find('%'));
    out += plain;
    std::replace(out.end() - std::ssize(plain), out.end(), '+', ' ');
    rest.remove_prefix(plain.size());
    for (bytes.clear(); rest.starts_with('%'); rest.remove_prefix(3)) {
      if (rest.size() < 3 || digit_value(rest[1]) >= 16 || digit_value(rest[2]) >= 16) return;
      bytes += static_cast<char>(digit_value(rest[1]) * 16 + digit_value(rest[2]));
    }
    charset->decode(bytes, Transcoder::BadInput::kReplace, out);
  }
  if (charset) row.give_text(out);
}

void url_encode(CallRow& row) {
  const auto is_kept = [](char c) {
    return digit_value(c) < 36 || c == ' ' || c == '.' || c == '-' || c == '*' || c == '_';
  };
  Transcoder* charset = charset_of(row);
  std::string& out = row.buffer();
  std::string bytes;
  for (Text rest = row.text(0); charset && !rest.empty(); bytes.clear()) {
    for (; !rest.empty() && is_kept(rest[0]); rest.remove_prefix(1)) out += rest[0] == ' ' ? '+' : rest[0];
    const Text run(rest.begin(), std::ranges::find_if(rest, is_kept));
    charset->encode(run, Transcoder::BadInput::kReplace, bytes);
    for (const unsigned char byte : bytes) out += {'%', kUpperDigits[byte >> 4], kUpperDigits[byte & 15]};
    rest.remove_prefix(run.size());
  }
  if (charset) row.give_text(out);
}

/// Integer.parseInt and Long.parseLong: (text, base, bits).
void parse_java_integer(CallRow& row) {
  Text text = row.text(0);
  const std::int64_t base = row.integer(1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t value = 0;
  if (base < 2 || base > 36) return;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, static_cast<int>(base));
  if (error == std::errc() && end == text.end() &&
      (row.integer(2) == 64 || static_cast<std::int32_t>(value) == value))
    row.give_integer(value);
}

void bit_count(CallRow& row) { row.give_integer(std::popcount(static_cast<std::uint64_t>(row.integer(0)))); }
void last_index_of(CallRow& row) {
  const std::size_t at = row.text(0).rfind(row.text(1));
  row.give_integer(at == Text::npos ? -1 : std::ranges::count_if(row.text(0).substr(0, at), [](char c) {
    return (c & 0xC0) != 0x80;
  }));
}
void arc_tangent(CallRow& row) { row.give_floating(std::atan2(row.floating(0), row.floating(1))); }
void whole_above(CallRow& row) { row.give_floating(std::ceil(row.floating(0))); }
void whole_below(CallRow& row) { row.give_floating(std::floor(row.floating(0))); }
void whole_nearest(CallRow& row) { row.give_floating(std::nearbyint(row.floating(0))); }

struct JavaMethod {
  /// The classes that have it, by their last names. For reflect2, the value is the first argument.
  Text owners;
  Text name;
  std::size_t arguments;
  /// In prefix form, where a function's name ends in its number of arguments, $1 is the first argument, and
  /// any other word is an integer or, after a quote, a text.
  Text meaning;
};

constexpr JavaMethod kStaticMethods[] = {
    {"URLDecoder", "decode", 1, "url_decode/1 $1"},
    {"URLDecoder", "decode", 2, "url_decode/2 $1 $2"},
    {"URLEncoder", "encode", 1, "url_encode/1 $1"},
    {"URLEncoder", "encode", 2, "url_encode/2 $1 $2"},
    {"UUID", "randomUUID", 0, "uuid/0"},
    {"UUID", "nameUUIDFromBytes", 1, "uuid_of_name/1 $1"},
    {"DigestUtils", "md5Hex", 1, "md5/1 $1"},
    {"DigestUtils", "shaHex", 1, "sha1/1 $1"},
    {"DigestUtils", "sha1Hex", 1, "sha1/1 $1"},
    {"DigestUtils", "sha256Hex", 1, "sha2/2 $1 256"},
    {"DigestUtils", "sha384Hex", 1, "sha2/2 $1 384"},
    {"DigestUtils", "sha512Hex", 1, "sha2/2 $1 512"},
    {"Math", "abs", 1, "abs/1 $1"},
    {"Math Integer Long", "max", 2, "greatest/2 $1 $2"},
    {"Math Integer Long", "min", 2, "least/2 $1 $2"},
    {"Math", "floor", 1, "whole_below/1 $1"},
    {"Math", "ceil", 1, "whole_above/1 $1"},
    {"Math", "rint", 1, "whole_nearest/1 $1"},
    {"Math", "round", 1, "+/2 floor/1 $1 udftointeger/1 >=/2 -/2 $1 whole_below/1 $1 '0.5"},
    {"Math", "floorMod", 2, "pmod/2 $1 $2"},
    {"Math", "floorDiv", 2, "div/2 -/2 $1 pmod/2 $1 $2 nullif/2 $2 0"},
    {"Math", "pow", 2, "power/2 $1 $2"},
    {"Math", "sqrt", 1, "if/3 </2 $1 0 udftodouble/1 'NaN sqrt/1 $1"},
    {"Math", "log", 1, "case/5 </2 $1 0 udftodouble/1 'NaN =/2 $1 0 udftodouble/1 '-Infinity ln/1 $1"},
    {"Math", "log10", 1, "case/5 </2 $1 0 udftodouble/1 'NaN =/2 $1 0 udftodouble/1 '-Infinity log10/1 $1"},
    {"Math", "asin", 1, "if/3 >/2 abs/1 $1 1 udftodouble/1 'NaN asin/1 $1"},
    {"Math", "acos", 1, "if/3 >/2 abs/1 $1 1 udftodouble/1 'NaN acos/1 $1"},
    {"Math", "exp", 1, "exp/1 $1"},
    {"Math", "cbrt", 1, "cbrt/1 $1"},
    {"Math", "sin", 1, "sin/1 $1"},
    {"Math", "cos", 1, "cos/1 $1"},
    {"Math", "tan", 1, "tan/1 $1"},
    {"Math", "atan", 1, "atan/1 $1"},
    {"Math", "sinh", 1, "sinh/1 $1"},
    {"Math", "cosh", 1, "cosh/1 $1"},
    {"Math", "tanh", 1, "tanh/1 $1"},
    {"Math", "atan2", 2, "arc_tangent/2 $1 $2"},
    {"Math", "signum", 1, "sign/1 $1"},
    {"Math", "toDegrees", 1, "degrees/1 $1"},
    {"Math", "toRadians", 1, "radians/1 $1"},
    {"Math", "random", 0, "rand/0"},
    {"String", "valueOf", 1, "$1"},
    {"String", "isEmpty", 0, "=/2 0 0"},
    {"Integer Long Double", "toString", 1, "$1"},
    {"Integer Long", "toString", 2, "lower/1 conv/3 $1 10 negative/1 $2"},
    {"Integer", "toHexString", 1, "lower/1 hex/1 &/2 $1 4294967295"},
    {"Integer", "toBinaryString", 1, "bin/1 &/2 $1 4294967295"},
    {"Integer", "toOctalString", 1, "conv/3 &/2 $1 4294967295 10 8"},
    {"Integer", "bitCount", 1, "bit_count/1 &/2 $1 4294967295"},
    {"Long", "toHexString", 1, "lower/1 hex/1 $1"},
    {"Long", "toBinaryString", 1, "bin/1 $1"},
    {"Long", "toOctalString", 1, "conv/3 $1 10 8"},
    {"Long", "bitCount", 1, "bit_count/1 $1"},
    {"Integer", "parseInt", 1, "parse_java_integer/3 $1 10 32"},
    {"Integer", "parseInt", 2, "parse_java_integer/3 $1 $2 32"},
    {"Integer", "valueOf", 1, "parse_java_integer/3 $1 10 32"},
    {"Integer", "valueOf", 2, "parse_java_integer/3 $1 $2 32"},
    {"Long", "parseLong", 1, "parse_java_integer/3 $1 10 64"},
    {"Long", "parseLong", 2, "parse_java_integer/3 $1 $2 64"},
    {"Long", "valueOf", 1, "parse_java_integer/3 $1 10 64"},
    {"Long", "valueOf", 2, "parse_java_integer/3 $1 $2 64"},
    {"Double", "parseDouble", 1, "udftodouble/1 $1"},
};

constexpr JavaMethod kValueMethods[] = {
    {"String", "length", 1, "length/1 $1"},
    {"String", "isEmpty", 1, "=/2 $1 '"},
    {"String", "toUpperCase", 1, "upper/1 $1"},
    {"String", "toLowerCase", 1, "lower/1 $1"},
    {"String", "trim", 1, "regexp_replace/3 $1 '^[\\x00-\\x20]+|[\\x00-\\x20]+\\z '"},
    {"String", "concat", 2, "concat/2 $1 $2"},
    {"String", "contains", 2, ">/2 locate/2 $2 $1 0"},
    {"String", "equals", 2, "=/2 $1 $2"},
    {"String", "equalsIgnoreCase", 2, "=/2 lower/1 $1 lower/1 $2"},
    {"String", "startsWith", 2, "=/2 locate/2 $2 $1 1"},
    {"String", "endsWith", 2, "=/2 locate/2 reverse/1 $2 reverse/1 $1 1"},
    {"String", "indexOf", 2, "-/2 locate/2 $2 $1 1"},
    {"String", "lastIndexOf", 2, "last_index_of/2 $1 $2"},
    {"String", "substring", 2, "substr/2 $1 +/2 $2 1"},
    {"String", "substring", 3, "substr/3 $1 +/2 $2 1 -/2 $3 $2"},
    {"String", "replace", 3, "replace/3 $1 $2 $3"},
    {"String", "replaceAll", 3, "regexp_replace/3 $1 $2 $3"},
    {"String", "replaceFirst", 3, "regexp_replace_first/3 $1 $2 $3"},
    {"String", "matches", 2, "rlike/2 $1 concat/3 '\\A(?: $2 ')\\z"},
    {"String Number Time", "toString", 1, "concat/1 $1"},
    {"Boolean", "toString", 1, "lower/1 $1"},
    {"Number", "byteValue", 1, "udftobyte/1 $1"},
    {"Number", "shortValue", 1, "udftoshort/1 $1"},
    {"Number", "intValue", 1, "udftointeger/1 $1"},
    {"Number", "longValue", 1, "udftolong/1 $1"},
    {"Number", "floatValue", 1, "udftofloat/1 $1"},
    {"Number", "doubleValue", 1, "udftodouble/1 $1"},
    {"Time", "getYear", 1, "year/1 $1"},
    {"Time", "getMonth", 1, "month/1 $1"},
    {"Time", "getDay", 1, "day/1 $1"},
    {"Time", "getHours", 1, "hour/1 $1"},
    {"Time", "getMinutes", 1, "minute/1 $1"},
    {"Time", "getSeconds", 1, "second/1 $1"},
    {"Time", "toEpochMilli", 1, "to_epoch_milli/1 $1"},
};

Expr take_meaning(Text& words, std::span<const Expr> arguments) {
  const Text word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  if (word[0] == '$') return arguments[word[1] - '1'];
  if (word[0] == '\'') return Expr::string(std::string(word.substr(1)));
  if (const auto number = parse_integer(word))
    return Expr::literal(Value::integer(*number), *number > INT32_MAX ? kBigInt : kInt);
  Arguments operands(word.back() - '0');
  for (Expr& operand : operands) operand = take_meaning(words, arguments);
  return fold_if_constant(make_call(word.substr(0, word.size() - 2), std::move(operands)));
}

/// No expression if there is no such method.
Expr call_method(std::span<const JavaMethod> methods, const std::string& owner, Text name,
                 std::span<const Expr> arguments) {
  for (JavaMethod method : methods) {
    if (method.name != name || method.arguments != arguments.size() ||
        (" " + std::string(method.owners) + " ").find(" " + owner + " ") == std::string::npos) {
      continue;
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string use = "$" + std::to_string(i + 1);
      if (!arguments[i].is_deterministic() && method.meaning.find(use) != method.meaning.rfind(use))
        throw Error(ErrorCode::kUnsupported,
                    "the Java method " + std::string(name) + " of a random value is not supported");
    }
    return take_meaning(method.meaning, arguments);
  }
  return {};
}

[[noreturn]] void refuse_method(const std::string& owner, const std::string& name, std::size_t arguments) {
  throw Error(ErrorCode::kUnsupported, "the Java method " + owner + "." + name + " with " +
                                           count_of(arguments, "argument") + " is not supported");
}

const std::string& constant_name(const Expr& name) {
  if (is_text_literal(name)) return name.value().as_string();
  throw Error(ErrorCode::kUnsupported, "a Java class or method must be named by a constant");
}

Expr rewrite_reflect(Arguments& arguments) {
  constexpr Text kClasses[] = {
      "java.net.URLDecoder", "java.net.URLEncoder", "java.util.UUID",
      "java.lang.Math",      "java.lang.String",    "java.lang.Integer",
      "java.lang.Long",      "java.lang.Double",    "org.apache.commons.codec.digest.DigestUtils"};
  if (arguments.size() < 2) return {};
  const std::string &owner = constant_name(arguments[0]), &name = constant_name(arguments[1]);
  const std::span<const Expr> passed = std::span(arguments).subspan(2);
  const Expr result = std::ranges::count(kClasses, owner) > 0
                          ? call_method(kStaticMethods, owner.substr(owner.rfind('.') + 1), name, passed)
                          : Expr();
  if (!result) refuse_method(owner, name, passed.size());
  return result.type() == kBoolean ? fold_if_constant(make_call("lower", {result}))
                                   : make_cast(result, kString);
}

Expr rewrite_reflect2(Arguments& arguments) {
  if (arguments.size() < 2) return {};
  const std::string name = constant_name(arguments[1]);
  arguments.erase(arguments.begin() + 1);
  const Type& type = arguments[0].type();
  const std::string owner = type.is_text()          ? "String"
                            : type.is_numeric()     ? "Number"
                            : is_date_or_time(type) ? "Time"
                            : type == kBoolean      ? "Boolean"
                                                    : "Object";
  if (Expr result = call_method(kValueMethods, owner, name, arguments)) return result;
  refuse_method(type.to_string(), name, arguments.size() - 1);
}

}  // namespace

void register_reflect_functions(FunctionRegistry& registry) {
  add_row_functions(registry, {
                                  {"url_decode", {kString, kString}, kString, url_decode, {}, 1},
                                  {"url_encode", {kString, kString}, kString, url_encode, {}, 1},
                                  {"parse_java_integer", {kString, kInt, kInt}, kBigInt, parse_java_integer},
                                  {"bit_count", {kBigInt}, kInt, bit_count},
                                  {"last_index_of", {kString, kString}, kInt, last_index_of},
                                  {"arc_tangent", {kDouble, kDouble}, kDouble, arc_tangent},
                                  {"whole_above", {kDouble}, kDouble, whole_above},
                                  {"whole_below", {kDouble}, kDouble, whole_below},
                                  {"whole_nearest", {kDouble}, kDouble, whole_nearest},
                              });
  registry.add_rewrite(
      "reflect", rewrite_reflect,
      "reflect(class, method, a, ...): as text, what a common static method of URLDecoder, URLEncoder, UUID, "
      "Math, String, Integer, Long, Double or DigestUtils gives.");
  registry.add_alias("java_method", "reflect");
  registry.add_rewrite(
      "reflect2", rewrite_reflect2,
      "reflect2(value, method, a, ...): what a common Java method of a string, number or time gives.");
}

}  // namespace jaldi
