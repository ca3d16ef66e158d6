#pragma once

#include "jaldi/batch.h"
#include "runtime/columns/batch.h"

namespace jaldi {

using SharedSchema = std::shared_ptr<const Schema>;

struct api::Batch::Data {
  SharedSchema schema;
  jaldi::Batch rows;
};

api::Batch public_batch(SharedSchema schema, Batch rows);
std::vector<api::Column> public_columns(const Schema& schema);

}  // namespace jaldi
