#include "operators/functions/text/byte_encodings.h"

#include <bit>

#include "operators/functions/row_functions.h"
#include "operators/functions/text/transcoder.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

constexpr Text kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void hex_of_bytes(CallRow& row) {
  std::string& out = row.buffer();
  append_hex(row.text(0), kUpperDigits, out);
  row.give_text(out);
}

template <unsigned kBase>
void digits_of_integer(CallRow& row) {
  std::string& out = row.buffer();
  append_in_base(row.integer(0), kBase, kUpperDigits, out);
  row.give_text(out);
}

void unhex(CallRow& row) {
  const Text digits = row.text(0);
  std::string& out = row.buffer();
  out.resize((digits.size() + 1) / 2);
  for (std::size_t i = 0, place = digits.size() % 2; i < digits.size(); ++i, ++place) {
    const int value = digit_value(digits[i]);
    if (value >= 16) return;
    out[place / 2] = static_cast<char>(out[place / 2] << 4 | value);
  }
  row.give_text(out);
}

/// The number is unsigned and stops at the largest of 64 bits, unless the new base is negative.
void convert_base(CallRow& row) {
  Text digits = row.text(0);
  const std::int64_t from = row.integer(1), to = row.integer(2);
  if (digits.empty() || from < 2 || from > 36 || std::abs(to) < 2 || std::abs(to) > 36) return;
  const bool has_minus = digits.starts_with('-');
  std::uint64_t value = 0;
  for (digits.remove_prefix(has_minus); !digits.empty() && digit_value(digits[0]) < from;
       digits.remove_prefix(1))
    value = static_cast<std::uint64_t>(
        std::min<Int128>(Int128{value} * from + digit_value(digits[0]), UINT64_MAX));
  const bool has_top_bit = value >> 63;
  if (to > 0 && has_minus) value = has_top_bit ? UINT64_MAX : -value;
  std::string& out = row.buffer();
  if (to < 0 && (has_minus || has_top_bit)) out += '-';
  append_in_base(to < 0 && has_top_bit ? -value : value, std::abs(to), kUpperDigits, out);
  row.give_text(out);
}

void base64(CallRow& row) {
  const Text bytes = row.text(0);
  std::string& out = row.buffer();
  out.resize((bytes.size() + 2) / 3 * 4);
  char* next = out.data();
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, bytes.data() + at, sizeof bits);
    bits = __builtin_bswap32(bits) & ~(~0U >> 8 * std::min<std::size_t>(bytes.size() - at, 3));
    for (const int shift : {26, 20, 14, 8}) *next++ = kBase64Digits[bits >> shift & 63];
  }
  std::fill(out.end() - (3 - bytes.size() % 3) % 3, out.end(), '=');
  row.give_text(out);
}

/// Takes the digits for URLs too, skips what is no digit, and stops at padding.
void unbase64(CallRow& row) {
  static constexpr auto kValues = [] {
    std::array<std::int8_t, 256> values{};
    values.fill(-1);
    for (std::int8_t i = 0; i < 64; ++i) values[kBase64Digits[i]] = i;
    values['-'] = 62;
    values['_'] = 63;
    return values;
  }();
  const Text digits = row.text(0).substr(0, row.text(0).find('='));
  std::string& out = row.buffer();
  out.resize(digits.size());
  char* next = out.data();
  std::uint32_t bits = 0, count = 0;
  for (const unsigned char c : digits) {
    if (kValues[c] < 0) continue;
    bits = bits << 6 | kValues[c];
    if ((count += 6) >= 8) *next++ = static_cast<char>(bits >> (count -= 8));
  }
  row.give_text({out.data(), next});
}

template <void (Transcoder::*kConvert)(Text, Transcoder::BadInput, std::string&)>
void transcode(CallRow& row) {
  std::string& out = row.buffer();
  (row.prepared<Transcoder>(1).*kConvert)(row.text(0), Transcoder::BadInput::kFail, out);
  row.give_text(out);
}

}  // namespace

void append_hex(Text bytes, Text digits, std::string& out) {
  out.resize(out.size() + 2 * bytes.size());
  char* next = out.data() + out.size() - 2 * bytes.size();
  for (const unsigned char byte : bytes) {
    *next++ = digits[byte >> 4];
    *next++ = digits[byte & 15];
  }
}

void append_in_base(std::uint64_t value, unsigned base, Text digits, std::string& out) {
  std::array<char, 64> room;
  char* first = room.end();
  const int shift = std::has_single_bit(base) ? std::countr_zero(base) : 0;
  do {
    const std::uint64_t higher = shift > 0 ? value >> shift : value / base;
    *--first = digits[value - higher * base];
    value = higher;
  } while (value != 0);
  out.append(first, room.end() - first);
}

void append_uuid(std::string bytes, int version, std::string& out) {
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | version << 4);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  std::size_t at = 0;
  for (const std::size_t size : {4, 2, 2, 2, 6}) {
    if (at > 0) out += '-';
    append_hex(Text(bytes).substr(std::exchange(at, at + size), size), kLowerDigits, out);
  }
}

void register_byte_encodings(FunctionRegistry& registry) {
  add_row_functions(
      registry,
      {
          {"hex",
           {kBigInt},
           kString,
           digits_of_integer<16>,
           "hex(a): an integer, or the bytes of a text, in hexadecimal."},
          {"hex", {kString}, kString, hex_of_bytes},
          {"unhex",
           {kString},
           kBinary,
           unhex,
           "unhex(text): the bytes that hexadecimal digits spell; NULL for any other character."},
          {"bin", {kBigInt}, kString, digits_of_integer<2>, "bin(n): an integer in binary."},
          {"conv",
           {kString, kInt, kInt},
           kString,
           convert_base,
           "conv(digits, from, to): a number in another base, from 2 to 36. It is signed if the new base is "
           "negative."},
          {"base64", {kString}, kString, base64, "base64(bytes): the bytes in Base64, on one line."},
          {"unbase64", {kString}, kBinary, unbase64, "unbase64(text): the bytes that Base64 spells."},
          {"encode",
           {kString, kString},
           kBinary,
           transcode<&Transcoder::encode>,
           "encode(text, charset): the text's bytes in an encoding such as 'UTF-16' or 'ISO-8859-1'."},
          {"decode",
           {kBinary, kString},
           kString,
           transcode<&Transcoder::decode>,
           "decode(bytes, charset): the text that the bytes spell in an encoding."},
      });
}

}  // namespace jaldi
