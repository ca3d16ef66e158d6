#include "operators/write/folder_set.h"

#include "runtime/io/paths.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {

FileRoute FolderSet::route_for(const std::string& dynamic_partition, std::optional<std::uint32_t> bucket) {
  const std::string folder =
      static_partition_.empty() ? dynamic_partition : child_location(static_partition_, dynamic_partition);
  const std::lock_guard lock(mutex_);
  if (const auto found = routes_.find({folder, bucket}); found != routes_.end()) return found->second;
  const auto next = routes_.lower_bound({folder, std::nullopt});
  if (next == routes_.end() || next->first.first != folder) count_partition();
  return routes_[{folder, bucket}] =
             add_writer(std::make_unique<FolderWriter>(target_, folder, bucket ? bucket : file_number_));
}

std::unique_ptr<RowSink> FolderSet::take_any() {
  const std::lock_guard lock(mutex_);
  if (sinks_.empty()) return nullptr;
  std::unique_ptr<RowSink> sink = std::move(sinks_.front());
  sinks_.pop_front();
  return sink;
}

FileRoute FolderSet::add_writer(std::unique_ptr<FolderWriter> writer) {
  if (sinks_.empty() || sinks_.size() < target_.max_open_files)
    return {sinks_.emplace_back(std::move(writer)).get()};
  if (bundle_ == nullptr) {
    auto bundle = std::make_unique<FolderBundle>(target_);
    bundle_ = bundle.get();
    sinks_.push_back(std::move(bundle));
  }
  const FileRoute route{bundle_, bundle_->add_member(std::move(writer))};
  if (*route.member + 1 == FolderBundle::kMostMembers) bundle_ = nullptr;
  return route;
}

void FolderSet::count_partition() {
  const auto limit = target_.resources.settings.get(settings::kMaxDynamicPartitions);
  if (++partitions_ <= std::max<std::int64_t>(limit, 1)) return;
  throw Error(ErrorCode::kLimit, "the write makes more than " + count_of(limit, "partition"), {},
              "check that the partition columns come last, or raise " +
                  std::string(settings::kMaxDynamicPartitions.name));
}

}  // namespace jaldi
