#include "engine/processor.h"

namespace jaldi {

Demand Driver::push(const Batch& /*input*/, Outputs& /*out*/) {
  throw Error(ErrorCode::kInvalid, "a phase has an input, but its driver does not take batches");
}

}  // namespace jaldi
