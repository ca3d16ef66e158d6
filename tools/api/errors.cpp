#include "tools/api/errors.h"

#include "runtime/error.h"

namespace jaldi {

static_assert(static_cast<int>(ErrorCode::kTransient) == static_cast<int>(api::ErrorCode::kTransient) &&
              static_cast<int>(ErrorCode::kInternal) == static_cast<int>(api::ErrorCode::kInternal));

api::Error public_error() {
  try {
    throw;
  } catch (const api::Error& error) {
    return error;
  } catch (const Error& error) {
    const Error unplaced(error.code(), error.what(), {}, error.hint());
    return {static_cast<api::ErrorCode>(error.code()), render_error(unplaced, {})};
  } catch (const std::bad_alloc&) {
    return {api::ErrorCode::kOutOfMemory, "out of memory"};
  } catch (const std::exception& error) {
    return {api::ErrorCode::kUserCode, error.what(), std::current_exception()};
  } catch (...) {
    return {api::ErrorCode::kUserCode, "an unknown exception", std::current_exception()};
  }
}

}  // namespace jaldi
