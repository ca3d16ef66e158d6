#pragma once

#include "operators/formats/format.h"

namespace jaldi {

/// A format whose every file has these rows, whatever its bytes. It cannot write.
std::shared_ptr<const Format> make_memory_format(Schema schema, std::vector<Batch> batches);

}  // namespace jaldi
