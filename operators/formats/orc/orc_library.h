#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <orc/OrcFile.hh>
#include <string>

#include "runtime/io/file_system.h"
#include "runtime/types/type.h"

// What stands between jaldi and the ORC library: streams, memory, errors and types.

namespace jaldi {

std::unique_ptr<orc::OutputStream> as_orc_stream(std::unique_ptr<OutputFile> file);

/// Counts what the library holds. It throws where the library's own pool would return null, and on the absurd
/// sizes that damage leads to. Thread-safe.
class OrcMemory final : public orc::MemoryPool {
 public:
  char* malloc(std::uint64_t size) override;
  void free(char* block) override;
  [[nodiscard]] std::size_t allocated_bytes() const { return allocated_bytes_; }

 private:
  std::atomic<std::size_t> allocated_bytes_ = 0;
};

/// Throws kUnsupported for a type that ORC lacks.
std::unique_ptr<orc::Type> to_orc(const Type& type);

}  // namespace jaldi
