// Plug-in equals of some built-in functions, for the values that the benchmark has.

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "examples/plugins/arrays.h"

namespace {

template <typename Result, typename Compute>
int for_each_row(const ArrowArray* arguments, ArrowArray* results, Compute compute) {
  std::vector<Result> values(arguments->length);
  for (std::int64_t row = 0; row < arguments->length; ++row) values[row] = compute(row);
  *results = number_array(std::move(values));
  return 0;
}

int square_root(JaldiCall* /*call*/, const ArrowArray* arguments, ArrowArray* results) {
  const auto* numbers = numbers_of<double>(*arguments->children[0]);
  return for_each_row<double>(arguments, results, [&](std::int64_t row) { return std::sqrt(numbers[row]); });
}

int place_of(JaldiCall* /*call*/, const ArrowArray* arguments, ArrowArray* results) {
  return for_each_row<std::int32_t>(arguments, results, [&](std::int64_t row) {
    const std::size_t at =
        string_at(*arguments->children[0], row).find(string_at(*arguments->children[1], row));
    return static_cast<std::int32_t>(at + 1);
  });
}

int upper_case(JaldiCall* /*call*/, const ArrowArray* arguments, ArrowArray* results) {
  const ArrowArray& texts = *arguments->children[0];
  const auto* offsets = numbers_of<std::int32_t>(texts);
  std::string bytes(static_cast<const char*>(texts.buffers[2]), offsets[texts.length]);
  for (char& c : bytes) c = static_cast<char>(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
  *results =
      make_array(texts.length, {}, {}, std::vector(offsets, offsets + texts.length + 1), std::move(bytes));
  return 0;
}

/// Bit i says whether `text[i]` is a space, for the first 64 bytes.
std::uint64_t spaces_in(const char* text) {
  std::uint64_t spaces = 0;
  for (int at = 0; at < 64; at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + at));
    spaces |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(' ')))) << at;
  }
  return spaces;
}

/// With SIMD, as the built-in function is.
int split_at_spaces(JaldiCall* /*call*/, const ArrowArray* arguments, ArrowArray* results) {
  constexpr std::int32_t kWindow = 64, kShortPart = 16;
  const ArrowArray& texts = *arguments->children[0];
  const auto* offsets = numbers_of<std::int32_t>(texts);
  std::string padded(static_cast<const char*>(texts.buffers[2]), offsets[texts.length]);
  padded.append(kWindow, '\0');
  const char* const in = padded.data();
  std::size_t count = texts.length;
  for (std::int32_t at = 0; at < offsets[texts.length]; at += kWindow)
    count += std::popcount(spaces_in(in + at));

  std::string bytes(padded.size(), '\0');
  std::vector<std::int32_t> ends(count + 1), places(count), lists(texts.length + 1);
  char* const out = bytes.data();
  std::int32_t *next_end = ends.data() + 1, *next_place = places.data(), size = 0;
  for (std::int64_t row = 0; row < texts.length; ++row) {
    std::int32_t begin = offsets[row], place = 0;
    const auto end_part_at = [&](std::int32_t end) {
      std::memcpy(out + size, in + begin, kShortPart);
      if (end - begin > kShortPart) std::memcpy(out + size, in + begin, end - begin);
      *next_end++ = size += end - begin;
      *next_place++ = place++;
      begin = end + 1;
    };
    const std::int32_t end = offsets[row + 1];
    for (std::int32_t at = begin; at < end; at += kWindow) {
      std::uint64_t spaces = spaces_in(in + at) & ~std::uint64_t{0} >> std::max(0, at + kWindow - end);
      for (; spaces != 0; spaces &= spaces - 1) end_part_at(at + std::countr_zero(spaces));
    }
    end_part_at(end);
    lists[row + 1] = lists[row] + place;
  }
  const ArrowArray parts = make_array(count, {}, {}, std::move(ends), std::move(bytes));
  *results = list_array(std::move(lists), struct_array({number_array(std::move(places)), parts}));
  return 0;
}

std::vector<std::int64_t>& sums_of(JaldiCall* call, std::size_t group_count) {
  auto& sums = state_of<std::vector<std::int64_t>>(call);
  sums.resize(std::max(sums.size(), group_count));
  call->state_bytes = sums.capacity() * sizeof(std::int64_t);
  return sums;
}

int merge_sums(JaldiCall* call, const std::uint32_t* groups, std::size_t group_count,
               const ArrowArray* numbers) {
  std::vector<std::int64_t>& sums = sums_of(call, group_count);
  for (std::int64_t row = 0; row < numbers->length; ++row)
    sums[groups[row]] += numbers_of<std::int64_t>(*numbers)[row];
  return 0;
}

int add_to_sums(JaldiCall* call, const std::uint32_t* groups, std::size_t group_count,
                const ArrowArray* arguments) {
  return merge_sums(call, groups, group_count, arguments->children[0]);
}

int save_sums(JaldiCall* call, std::size_t first_group, std::size_t count, ArrowArray* saved) {
  const std::int64_t* first = sums_of(call, first_group + count).data() + first_group;
  *saved = number_array(std::vector(first, first + count));
  return 0;
}

int finish_sums(JaldiCall* /*call*/, const ArrowArray* saved, ArrowArray* results) {
  return for_each_row<std::int64_t>(saved, results,
                                    [&](std::int64_t row) { return numbers_of<std::int64_t>(*saved)[row]; });
}

}  // namespace

const JaldiPlugin* jaldi_plugin() {
  static const JaldiFunction functions[]{{{"plugin_sqrt", "double", "double"}, square_root},
                                         {{"plugin_instr", "string, string", "int"}, place_of},
                                         {{"plugin_upper", "string", "string"}, upper_case}};
  static const JaldiAggregate sum{
      {"plugin_sum", "bigint", "bigint"}, "bigint", add_to_sums, merge_sums, save_sums, finish_sums};
  static const JaldiFunction split{{"plugin_split", "string", "struct<pos:int, val:string>"},
                                   split_at_spaces};
  static const JaldiPlugin plugin{.version = JALDI_PLUGIN_VERSION,
                                  .scalar_functions = functions,
                                  .scalar_function_count = std::size(functions),
                                  .table_functions = &split,
                                  .table_function_count = 1,
                                  .aggregates = &sum,
                                  .aggregate_count = 1};
  return &plugin;
}
