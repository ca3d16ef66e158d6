#include <map>
#include <set>

#include "runtime/columns/batch_partitioner.h"
#include "runtime/columns/hash.h"
#include "runtime/io/page_codec.h"
#include "tests/support/rows.h"

namespace jaldi::testing {
namespace {

const Schema& every_type() {
  static const Type type = parse_type(
      "struct<a:void,b:boolean,c:tinyint,d:smallint,e:int,f:bigint,g:decimal(9,2),h:decimal(38,6),i:float,j:"
      "double,"
      "k:string,l:char(5),m:binary,n:date,o:timestamp,p:interval_day_time,q:array<string>,"
      "r:map<int,array<decimal(30,1)>>,s:struct<x:timestamp,y:struct<z:string>>>");
  return type.fields();
}

Rows random_rows(Random& random) {
  const std::uint64_t distinct = random() % 2 == 0 ? 1 + random() % 3 : 500;
  const double null_chance = random() % 2 == 0 ? 0 : 0.3;
  Rows rows(1 + random() % 150);
  for (Row& row : rows) {
    for (const Field& field : every_type())
      row.push_back(random_value(field.type, random, distinct, null_chance));
  }
  return rows;
}

template <typename Check>
void for_random_batches(Check check) {
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Rows rows = random_rows(random);
    check(rows, reencode(batch_of(every_type(), rows), random), random);
  }
}

TEST_CASE("take, slice, compact and flatten keep the rows in every encoding") {
  for_random_batches([](const Rows& rows, const Batch& batch, Random& random) {
    std::vector<RowId> picks;
    Rows picked;
    for (int i = 0; i < 70; ++i) picked.push_back(rows[picks.emplace_back(random() % rows.size())]);
    CHECK(rows_of(take(batch, picks)) == picked);
    CHECK(rows_of(compact(take(batch, picks))) == picked);
    const std::size_t offset = random() % rows.size();
    CHECK(rows_of(slice(batch, offset, rows.size() - offset)) == Rows(rows.begin() + offset, rows.end()));
    for (const Column& column : batch.columns) {
      CHECK(column.flatten().storage() == column.type().storage());
      CHECK(values_of(column.flatten()) == values_of(column));
    }
  });
}

TEST_CASE("a builder joins batches of different encodings and widths") {
  BatchBuilder builder;
  Rows expected;
  for_random_batches([&](const Rows& rows, const Batch& batch, Random&) {
    builder.append(batch);
    expected.insert(expected.end(), rows.begin(), rows.end());
  });
  CHECK(rows_of(builder.build()) == expected);
  CHECK(builder.build().rows == 0);
}

TEST_CASE("compact lets go of what a few rows do not need") {
  const Rows rows(10'000, {Value::string(std::string(100, 'x'))});
  const Batch few = slice(batch_of({{"text", TypeKind::kString}}, rows), 5, 3);
  CHECK(retained_bytes(few) > 1'000'000);
  CHECK(retained_bytes(compact(few)) < 2'000);
}

TEST_CASE("equal keys hash and compare alike in every encoding, and others apart") {
  for_random_batches([](const Rows& rows, const Batch& batch, Random& random) {
    for (const Column& column : batch.columns) {
      std::map<Value, std::uint64_t> hash_of;
      std::set<std::uint64_t> seen;
      const Column other = reencode(column, random);
      for (const Column& encoded : {column, other}) {
        std::vector<std::uint64_t> hashes(rows.size());
        hash_columns({&encoded, 1}, rows.size(), hashes.data());
        for (std::size_t row = 0; row < rows.size(); ++row) {
          CHECK(hash_of.emplace(column.value_at(row), hashes[row]).first->second == hashes[row]);
          seen.insert(hashes[row]);
          CHECK((compare_rows(column, 0, encoded, row) == (column.value_at(0) <=> column.value_at(row))));
        }
      }
      // A struct of a zero and a NULL may hash as NULL does.
      CHECK(seen.size() + (column.type().is_nested() ? 1 : 0) >= hash_of.size());
    }
  });
}

TEST_CASE("a partitioner delivers each row once, in order") {
  for (const std::uint32_t count : {1, 3, 64}) {
    std::vector<Rows> expected(count);
    std::vector<Rows> received(count);
    BatchPartitioner partitioner(count, 20, [&](std::uint32_t partition, const Batch& page) {
      for (const Row& row : rows_of(page)) received[partition].push_back(row);
    });
    for_random_batches([&](const Rows& rows, const Batch& batch, Random& random) {
      std::vector<std::uint32_t> partitions;
      for (const Row& row : rows) expected[partitions.emplace_back(random() % count)].push_back(row);
      partitioner.add(batch, partitions.data());
    });
    partitioner.flush();
    for (std::uint32_t i = 0; i < count; ++i) CHECK(received[i] == expected[i]);
  }
}

TEST_CASE("a page reads back as it was written, and any damage is noticed") {
  for_random_batches([](const Rows& rows, const Batch& batch, Random& random) {
    const Buffer page = encode_page(batch);
    CHECK(rows_of(decode_page(page)) == rows);
    CHECK_THROWS_AS(decode_page(page.slice(0, random() % page.size())), Error);
    page.data<char>()[random() % page.size()] ^= 4;
    CHECK_THROWS_AS(decode_page(page), Error);
  });
  CHECK(decode_page(encode_page({.rows = 7})).rows == 7);
}

TEST_CASE("a string made from padded bytes equals one made exactly") {
  const std::string text = "abcdefghijklmnopqrstuvwxyz";
  for (std::uint32_t size = 0; size < 15; ++size) {
    const StringRef padded = StringRef::from_padded(text.data(), size);
    CHECK(padded == StringRef(text.substr(0, size)));
    CHECK(std::string(padded.view()) == text.substr(0, size));
  }
}

}  // namespace
}  // namespace jaldi::testing
