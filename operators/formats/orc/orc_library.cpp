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

class InputStream final : public orc::InputStream {
 public:
  explicit InputStream(std::unique_ptr<InputFile> file) : file_(std::move(file)) {}

  [[nodiscard]] std::uint64_t getLength() const override { return file_->size(); }
  [[nodiscard]] std::uint64_t getNaturalReadSize() const override { return kTransferBytes; }
  [[nodiscard]] const std::string& getName() const override { return file_->path(); }
  void read(void* out, std::uint64_t bytes, std::uint64_t offset) override {
    if (offset > getLength() || bytes > getLength() - offset) throw orc::ParseError("data lies past its end");
    file_->read_at(offset, bytes, out);
  }

 private:
  std::unique_ptr<InputFile> file_;
};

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

Type struct_from_orc(const orc::Type& type) {
  Schema fields;
  for (std::size_t i = 0; i < type.getSubtypeCount(); ++i) {
    fields.push_back({type.getFieldName(i), from_orc(*type.getSubtype(i))});
  }
  return Type::structure(std::move(fields));
}

Type union_from_orc(const orc::Type& type) {
  Schema fields{{"tag", TypeKind::kTinyInt}};
  for (std::size_t i = 0; i < type.getSubtypeCount(); ++i)
    fields.push_back({"field" + std::to_string(i), from_orc(*type.getSubtype(i))});
  return Type::structure(std::move(fields));
}

std::unique_ptr<orc::Type> struct_to_orc(const Type& type) {
  auto result = orc::createStructType();
  for (const Field& field : type.fields()) result->addStructField(field.name, to_orc(field.type));
  return result;
}

}  // namespace

std::unique_ptr<orc::InputStream> as_orc_stream(std::unique_ptr<InputFile> file) {
  return std::make_unique<InputStream>(std::move(file));
}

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

void call_orc(const std::string& context, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kIo || error.code() == ErrorCode::kFile) throw;
    throw Error(error.code(), context + ": " + error.what());
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::kOutOfMemory, context + ": out of memory");
  } catch (const std::exception& failure) {
    throw Error(ErrorCode::kData, context + ": " + failure.what());
  }
}

Type from_orc(const orc::Type& type) {
  const auto* plain = std::ranges::find(kPlainKinds, type.getKind(), &KindPair::first);
  if (plain != kPlainKinds.end()) return plain->second;
  const auto length = static_cast<int>(type.getMaximumLength());
  switch (type.getKind()) {
    // Other writers allow lengths that Hive does not.
    case orc::CHAR: return length >= 1 && length <= UINT8_MAX ? Type::fixed_char(length) : TypeKind::kString;
    case orc::VARCHAR: return length >= 1 && length <= UINT16_MAX ? Type::varchar(length) : TypeKind::kString;
    case orc::DECIMAL:
      if (type.getPrecision() == 0) return Type::decimal(Type::kMaxPrecision, kUnscaledDecimalScale);
      return Type::decimal(static_cast<int>(type.getPrecision()), static_cast<int>(type.getScale()));
    case orc::LIST: return Type::array(from_orc(*type.getSubtype(0)));
    case orc::MAP: return Type::map(from_orc(*type.getSubtype(0)), from_orc(*type.getSubtype(1)));
    case orc::STRUCT: return struct_from_orc(type);
    case orc::UNION: return union_from_orc(type);
    default: throw Error(ErrorCode::kUnsupported, "the type " + type.toString() + " is not supported");
  }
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
