#pragma once

#include <doctest/doctest.h>

#include <random>
#include <string>
#include <vector>

#include "runtime/columns/batch.h"

// Rows as plain values, which is how tests write their inputs and models.

namespace jaldi::testing {

using Row = std::vector<Value>;
using Rows = std::vector<Row>;
using Random = std::mt19937_64;

Batch batch_of(const Schema& schema, const Rows& rows);
/// Cut into batches of at most `batch_rows`.
std::vector<Batch> batches_of(const Schema& schema, const Rows& rows, std::size_t batch_rows);

std::vector<Value> values_of(const Column& column);
Rows rows_of(const Batch& batch);
Rows rows_of(const std::vector<Batch>& batches);
Rows sorted(Rows rows);

/// One of about `distinct` values of any type, extremes among them, or NULL with the given chance.
Value random_value(const Type& type, Random& random, std::uint64_t distinct = 1000, double null_chance = 0.1);

/// The same rows in some encoding and width that can hold them.
Column reencode(const Column& column, Random& random);
Batch reencode(const Batch& batch, Random& random);

std::string to_string(const Value& value);
std::string to_string(const Rows& rows);

}  // namespace jaldi::testing

template <>
struct doctest::StringMaker<jaldi::Value> {
  static String convert(const jaldi::Value& value) { return jaldi::testing::to_string(value).c_str(); }
};

template <>
struct doctest::StringMaker<jaldi::testing::Row> {
  static String convert(const jaldi::testing::Row& row) {
    return jaldi::testing::to_string(jaldi::Value::list(row)).c_str();
  }
};

template <>
struct doctest::StringMaker<jaldi::testing::Rows> {
  static String convert(const jaldi::testing::Rows& rows) { return jaldi::testing::to_string(rows).c_str(); }
};
