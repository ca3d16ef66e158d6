#include "runtime/columns/string_arena.h"

namespace jaldi {

void StringArena::reserve(std::size_t bytes) {
  if (bytes <= room_ && next_ != nullptr) return;
  blocks_.push_back(Buffer::allocate(bytes));
  next_ = blocks_.back().data<char>();
  room_ = bytes;
  allocated_bytes_ += bytes;
}

// Blocks grow with the total and without bound, because each column made from them lists them all.
void StringArena::add_block(std::size_t at_least) {
  constexpr std::size_t kFirstBlock = 256;
  constexpr std::size_t kDoublingEnds = 8 << 10;
  reserve(std::max({at_least, kFirstBlock, std::min(allocated_bytes_, kDoublingEnds), allocated_bytes_ / 4}));
}

}  // namespace jaldi
