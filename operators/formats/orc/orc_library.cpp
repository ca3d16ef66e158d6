#include "operators/formats/orc/orc_library.h"

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr std::uint64_t kTransferBytes = 256 << 10;
constexpr std::uint64_t kMaxAllocation = 2ULL << 30;

/// The library needs time zone files even for UTC, and finds those installed beside it only in an activated
/// environment. TZDIR is its one other way; it is set before main() because setenv is not thread-safe.
[[gnu::constructor]] void point_library_at_its_time_zones() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&orc::getDefaultPool), &library) == 0) return;
  const std::string path = library.dli_fname;
  const std::string zones = path.substr(0, path.rfind('/')) + "/../share/zoneinfo";
  if (access((zones + "/GMT").c_str(), R_OK) == 0) setenv("TZDIR", zones.c_str(), /*replace=*/0);
}

class OutputStream final : public orc::OutputStream {
 public:
  explicit OutputStream(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  [[nodiscard]] std::uint64_t getLength() const override { return length_; }
  [[nodiscard]] std::uint64_t getNaturalWriteSize() const override { return kTransferBytes; }
  [[nodiscard]] const std::string& getName() const override { return name_; }
  void write(const void* data, std::size_t bytes) override {
    file_->write({static_cast<const char*>(data), bytes});
    length_ += bytes;
  }
  void flush() override {}
  void close() override { file_->close(); }

 private:
  std::unique_ptr<OutputFile> file_;
  std::string name_;
  std::uint64_t length_ = 0;
};

using KindPair = std::pair<orc::TypeKind, TypeKind>;
constexpr std::array<KindPair, 12> kPlainKinds{{
    {orc::BOOLEAN, TypeKind::kBoolean},
    {orc::BYTE, TypeKind::kTinyInt},
    {orc::SHORT, TypeKind::kSmallInt},
    {orc::INT, TypeKind::kInt},
    {orc::LONG, TypeKind::kBigInt},
    {orc::FLOAT, TypeKind::kFloat},
    {orc::DOUBLE, TypeKind::kDouble},
    {orc::STRING, TypeKind::kString},
    {orc::BINARY, TypeKind::kBinary},
    {orc::DATE, TypeKind::kDate},
    {orc::TIMESTAMP, TypeKind::kTimestamp},
    {orc::TIMESTAMP_INSTANT, TypeKind::kTimestampLocalTz},
}};

std::unique_ptr<orc::Type> struct_to_orc(const Type& type) {
  auto result = orc::createStructType();
  for (const Field& field : type.fields()) result->addStructField(field.name, to_orc(field.type));
  return result;
}

}  // namespace

std::unique_ptr<orc::OutputStream> as_orc_stream(std::unique_ptr<OutputFile> file) {
  return std::make_unique<OutputStream>(std::move(file));
}

char* OrcMemory::malloc(std::uint64_t size) {
  if (size > kMaxAllocation) throw Error(ErrorCode::kData, "it asks for a block of " + format_bytes(size));
  void* block = std::malloc(std::max<std::uint64_t>(size, 1));
  if (block == nullptr) throw std::bad_alloc();
  allocated_bytes_ += malloc_usable_size(block);
  return static_cast<char*>(block);
}

void OrcMemory::free(char* block) {
  allocated_bytes_ -= malloc_usable_size(block);
  std::free(block);
}

std::unique_ptr<orc::Type> to_orc(const Type& type) {
  const auto* plain = std::ranges::find(kPlainKinds, type.kind(), &KindPair::second);
  if (plain != kPlainKinds.end()) return orc::createPrimitiveType(plain->first);
  switch (type.kind()) {
    case TypeKind::kChar: return orc::createCharType(orc::CHAR, type.length());
    case TypeKind::kVarchar: return orc::createCharType(orc::VARCHAR, type.length());
    case TypeKind::kDecimal: return orc::createDecimalType(type.precision(), type.scale());
    case TypeKind::kArray: return orc::createListType(to_orc(type.element()));
    case TypeKind::kMap:
      return orc::createMapType(to_orc(type.element().fields()[0].type),
                                to_orc(type.element().fields()[1].type));
    case TypeKind::kStruct: return struct_to_orc(type);
    default: throw Error(ErrorCode::kUnsupported, "ORC cannot hold the type " + type.to_string());
  }
}

}  // namespace jaldi
