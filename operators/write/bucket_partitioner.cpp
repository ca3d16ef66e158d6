#include "operators/write/bucket_partitioner.h"

#include "operators/operators.pb.h"
#include "operators/write/bucket_hash.h"

namespace jaldi {
namespace {

class HiveBucketPartitioner final : public Partitioner {
 public:
  HiveBucketPartitioner(BucketingVersion version, std::uint32_t buckets)
      : version_(version), buckets_(buckets) {}

  void partition(std::span<const Column> keys, std::size_t rows, std::uint32_t count,
                 std::uint32_t* partitions) override {
    hive_hash(keys, rows, version_, partitions);
    for (std::size_t row = 0; row < rows; ++row) {
      partitions[row] = bucket_of_hash(partitions[row], buckets_) % count;
    }
  }

 private:
  BucketingVersion version_;
  std::uint32_t buckets_;
};

}  // namespace

std::unique_ptr<Partitioner> make_hive_bucket_partitioner(const std::string& payload) {
  proto::HiveBucketPartitioner message;
  if (!message.ParseFromString(payload) || message.buckets() == 0 ||
      (message.version() != 1 && message.version() != 2)) {
    throw Error(ErrorCode::kInvalid,
                "the partitioner hive_bucket needs version 1 or 2 and at least one bucket");
  }
  return std::make_unique<HiveBucketPartitioner>(static_cast<BucketingVersion>(message.version()),
                                                 message.buckets());
}

}  // namespace jaldi
