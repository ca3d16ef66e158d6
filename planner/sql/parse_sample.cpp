#include <charconv>

#include "planner/sql/grammar.h"

namespace jaldi::grammar {
namespace {

ast::TableSample::Bucket bucket_sample(TokenStream& in) {
  const Span start = in.peek().span;
  ast::TableSample::Bucket bucket{in.whole_number("a bucket's number")};
  in.expect("out of");
  bucket.count = in.whole_number("a number of buckets");
  if (bucket.number == 0 || bucket.number > bucket.count || bucket.count > INT32_MAX) {
    throw Error(ErrorCode::kInvalid, "BUCKET x OUT OF y needs 1 <= x <= y <= 2147483647",
                in.span_from(start));
  }
  if (in.accept("on")) bucket.on = in.list(expression);
  return bucket;
}

ast::TableSample::Percent percent_sample(TokenStream& in) {
  const Token& number = in.next();
  const char* end = number.text.data() + number.text.size();
  double percent = 0;
  const auto parsed = std::from_chars(number.text.data(), end, percent);
  if (parsed.ec != std::errc() || parsed.ptr != end || !(percent >= 0 && percent <= 100)) {
    throw Error(ErrorCode::kInvalid, "a sample's percentage must be from 0 to 100", number.span);
  }
  in.expect("percent");
  return {percent};
}

/// Such as 100M, which the lexer takes for a name.
ast::TableSample::Bytes byte_sample(TokenStream& in) {
  const std::string& text = in.peek().text;
  const char* end = text.data() + text.size();
  std::uint32_t count = 0;
  const auto parsed = std::from_chars(text.data(), end, count);
  const std::size_t unit =
      parsed.ptr + 1 == end ? std::string_view("bkmg").find(*parsed.ptr) : std::string::npos;
  if (in.peek().kind != TokenKind::kWord || parsed.ec != std::errc() || unit == std::string::npos)
    in.fail("BUCKET x OUT OF y, n PERCENT, n ROWS or a size such as 100M");
  in.next();
  return {std::uint64_t{count} << (10 * unit)};
}

}  // namespace

std::optional<ast::TableSample> table_sample(TokenStream& in) {
  const Span start = in.peek().span;
  if (!in.accept("tablesample")) return std::nullopt;
  in.expect("(");
  ast::TableSample sample;
  if (in.accept("bucket")) {
    sample.amount = bucket_sample(in);
  } else if (in.at("percent", 1)) {
    sample.amount = percent_sample(in);
  } else if (in.at("rows", 1)) {
    sample.amount = ast::TableSample::Rows{in.whole_number("a number of rows")};
    in.expect("rows");
  } else {
    sample.amount = byte_sample(in);
  }
  in.expect(")");
  sample.span = in.span_from(start);
  return sample;
}

}  // namespace jaldi::grammar
