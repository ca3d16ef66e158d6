#include "runtime/io/spill_file.h"

#include "runtime/error.h"
#include "runtime/io/page_codec.h"

namespace jaldi {

SpilledPage SpillFile::write(const Batch& batch) { return write_encoded(encode_page(batch)); }

SpilledPage SpillFile::write_encoded(const Buffer& page) {
  {
    const std::scoped_lock lock(open_mutex_);
    if (!file_) file_ = files_.create_scratch(directory_);
  }
  const std::uint64_t offset = size_.fetch_add(page.size());
  file_->write_at(offset, {page.data<char>(), page.size()});
  return {offset, page.size()};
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
