#pragma once

#include <memory>
#include <string>

#include "engine/processor.h"

namespace jaldi {

/// Sends a row to Hive's bucket of its keys, modulo the partition count. `payload` is a serialised
/// proto::HiveBucketPartitioner; throws kInvalid if it is not, or has no buckets or an unknown version.
std::unique_ptr<Partitioner> make_hive_bucket_partitioner(const std::string& payload);

}  // namespace jaldi
