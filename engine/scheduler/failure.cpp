#include "engine/scheduler/failure.h"

#include <new>

#include "runtime/error.h"

namespace jaldi {

void rethrow_as_error(const std::string& culprit) {
  try {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::kOutOfMemory, culprit + " ran out of memory");
  } catch (const std::exception& exception) {
    throw Error(ErrorCode::kInternal, culprit + " failed: " + exception.what());
  } catch (...) {
    throw Error(ErrorCode::kInternal, culprit + " failed with an unknown exception");
  }
}

}  // namespace jaldi
