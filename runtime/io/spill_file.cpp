#include "runtime/io/spill_file.h"

#include "runtime/error.h"
#include "runtime/io/page_codec.h"
#include "runtime/setting_names.h"

namespace jaldi {

SpilledPage SpillFile::write(const Batch& batch) { return write_encoded(encode_page(batch)); }

SpilledPage SpillFile::write_encoded(const Buffer& page) try {
  {
    const std::scoped_lock lock(open_mutex_);
    if (!file_) file_ = files_.create_scratch(directory_);
  }
  const std::uint64_t offset = size_.fetch_add(page.size());
  file_->write_at(offset, {page.data<char>(), page.size()});
  return {offset, page.size()};
} catch (const Error& error) {
  if (error.code() != ErrorCode::kFile) throw;
  throw Error(error.code(),
              "rows that do not fit in memory cannot be spilled to " + directory_ + " (" +
                  std::string(settings::kScratchDirectory.name) + "): " + error.what(),
              {},
              "make room there, name another folder, or raise " + std::string(settings::kMemoryLimit.name));
}

Batch SpillFile::read(const SpilledPage& page) const {
  const Buffer bytes = Buffer::allocate(page.bytes);
  try {
    file_->read_at(page.offset, page.bytes, bytes.data());
    return decode_page(bytes);
  } catch (const Error& error) {
    throw Error(ErrorCode::kIo, error.what());
  }
}

}  // namespace jaldi
