#include <libdeflate.h>
#include <openssl/evp.h>

#include <random>

#include "operators/expression/logic.h"
#include "operators/expression/text_printing.h"
#include "operators/functions/row_functions.h"
#include "operators/functions/text/byte_encodings.h"
#include "operators/write/bucket_hash.h"
#include "runtime/setting_names.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

using enum TypeKind;
using Text = std::string_view;

template <typename T, void (*kFree)(T*)>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;

const unsigned char* bytes_of(Text text) { return reinterpret_cast<const unsigned char*>(text.data()); }

class Digest {
 public:
  /// By OpenSSL's name, such as "SHA256".
  explicit Digest(Text name)
      : method_(EVP_MD_fetch(nullptr, std::string(name).c_str(), nullptr)), context_(EVP_MD_CTX_new()) {
    if (!method_)
      throw Error(ErrorCode::kUnsupported, "the digest '" + std::string(name) + "' is not available");
  }

  /// Valid until the next call.
  Text of(Text data) {
    unsigned size = 0;
    EVP_DigestInit_ex2(context_.get(), method_.get(), nullptr);
    EVP_DigestUpdate(context_.get(), data.data(), data.size());
    EVP_DigestFinal_ex(context_.get(), digest_.data(), &size);
    return {reinterpret_cast<const char*>(digest_.data()), size};
  }

 private:
  Owned<EVP_MD, EVP_MD_free> method_;
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> context_;
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest_{};
};

void give_hex(CallRow& row, Text bytes) {
  std::string& out = row.buffer();
  append_hex(bytes, kLowerDigits, out);
  row.give_text(out);
}

void md5(CallRow& row) {
  give_hex(row, row.prepared(0, 0, [] { return Digest("MD5"); }).of(row.text(0)));
}
void sha1(CallRow& row) {
  give_hex(row, row.prepared(0, 0, [] { return Digest("SHA1"); }).of(row.text(0)));
}

void sha2(CallRow& row) {
  const std::int64_t bits = row.integer(1) == 0 ? 256 : row.integer(1);
  if (bits == 1 || bits == 224 || bits == 256 || bits == 384 || bits == 512)
    give_hex(row, row.prepared(1, 1, [&] { return Digest("SHA" + std::to_string(bits)); }).of(row.text(0)));
}

void crc32(CallRow& row) { row.give_integer(libdeflate_crc32(0, row.text(0).data(), row.text(0).size())); }

/// A CHAR is hashed with its padding.
void masking_hash(CallRow& row) {
  std::string text;
  append_char(row.text(0), row.type(0).kind() == kChar ? row.type(0).length() : 0, text);
  give_hex(row, row.prepared<Digest>(1).of(text));
}

std::optional<Type> resolve_masking_hash(Arguments& arguments) {
  if (arguments.size() != 2 || !arguments[0].type().is_text() || arguments[1].type() != kString)
    return std::nullopt;
  const TypeKind kind = arguments[0].type().kind();
  return kind == kChar ? Type::fixed_char(255) : kind == kVarchar ? Type::varchar(65'535) : kString;
}

Expr rewrite_masking_hash(Arguments& arguments, const CallContext& context) {
  if (arguments.size() != 1 || arguments[0].type().is_nested()) return {};
  if (!arguments[0].type().is_text()) return Expr::literal(Value(), arguments[0].type());
  arguments.push_back(
      Expr::string(to_lower(context.settings.get(settings::kMaskingHash)) == "sha512" ? "SHA512" : "SHA256"));
  return {};
}

/// As Java's default for AES: each block alone, with PKCS #5 padding.
template <bool kEncrypts>
void aes(CallRow& row) {
  constexpr std::size_t kBlock = 16;
  const Text data = row.text(0), key = row.text(1);
  if (key.size() != 16 && key.size() != 24 && key.size() != 32) return;
  if (!kEncrypts && data.empty()) return row.give_text({});
  const auto& context = row.prepared(1, 1, [&] {
    Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> made(EVP_CIPHER_CTX_new());
    const auto cipher = key.size() == 16   ? EVP_aes_128_ecb
                        : key.size() == 24 ? EVP_aes_192_ecb
                                           : EVP_aes_256_ecb;
    EVP_CipherInit_ex(made.get(), cipher(), nullptr, bytes_of(key), nullptr, kEncrypts);
    return made;
  });
  std::string& out = row.buffer();
  out.resize(data.size() + 2 * kBlock);
  auto* const room = reinterpret_cast<unsigned char*>(out.data());
  int size = 0, last_size = 0;
  if (EVP_CipherInit_ex(context.get(), nullptr, nullptr, nullptr, nullptr, kEncrypts) &&
      EVP_CipherUpdate(context.get(), room, &size, bytes_of(data), static_cast<int>(data.size())) &&
      EVP_CipherFinal_ex(context.get(), room + size, &last_size)) {
    row.give_text(Text(out).substr(0, size + last_size));
  }
}

template <BucketingVersion kVersion>
Column hash_values(const KernelInput& input) {
  const Buffer hashes = Buffer::zeroed(input.rows * sizeof(std::uint32_t));
  hive_hash(input.arguments, input.rows, kVersion, hashes.data<std::uint32_t>());
  return Column::flat(kInt, input.rows, {.values = hashes});
}

std::optional<Type> resolve_hash(Arguments& /*arguments*/) { return kInt; }

/// A BINARY is hashed by its bytes, as a STRING is.
std::optional<Type> resolve_murmur_hash(Arguments& arguments) {
  for (Expr& argument : arguments) {
    if (argument.type() == kBinary) argument = make_cast(argument, kString);
  }
  return kInt;
}

void random_uuid(CallRow& row) {
  auto& random = row.prepared(0, 0, [] {
    std::random_device device;
    std::seed_seq seeds{device(), device(), device(), device(), device(), device()};
    return std::mt19937_64(seeds);
  });
  const std::array words{random(), random()};
  std::string& out = row.buffer();
  append_uuid({reinterpret_cast<const char*>(words.data()), sizeof words}, 4, out);
  row.give_text(out);
}

void uuid_of_name(CallRow& row) {
  std::string& out = row.buffer();
  append_uuid(std::string(row.prepared(0, 0, [] { return Digest("MD5"); }).of(row.text(0))), 3, out);
  row.give_text(out);
}

}  // namespace

void register_hash_functions(FunctionRegistry& registry) {
  add_row_functions(
      registry,
      {
          {"md5", {kString}, kString, md5, "md5(bytes): the MD5 digest, in hexadecimal."},
          {"sha1", {kString}, kString, sha1, "sha1(bytes): the SHA-1 digest, in hexadecimal."},
          {"sha2",
           {kString, kInt},
           kString,
           sha2,
           "sha2(bytes, bits): the SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal."},
          {"crc32", {kString}, kBigInt, crc32, "crc32(bytes): the CRC-32 checksum."},
          {"aes_encrypt",
           {kString, kString},
           kBinary,
           aes<true>,
           "aes_encrypt(bytes, key): the bytes encrypted in ECB mode; NULL unless the key has 16, 24 or 32 "
           "bytes."},
          {"aes_decrypt",
           {kString, kString},
           kBinary,
           aes<false>,
           "aes_decrypt(bytes, key): what aes_encrypt was given; NULL if that fails."},
          {"uuid_of_name", {kString}, kString, uuid_of_name},
      });
  registry.add_alias("sha", "sha1");
  add_row_function(
      registry, "mask_hash", resolve_masking_hash, masking_hash,
      "mask_hash(text): the digest that hive.masking.algo names, in hexadecimal; NULL for other types.");
  registry.add_rewrite("mask_hash", rewrite_masking_hash);
  registry.add({.name = "hash",
                .resolve = resolve_hash,
                .kernel = hash_values<BucketingVersion::kJavaHash>,
                .strict = false},
               "hash(a, ...): the hash that tables of bucketing_version 1 use.");
  registry.add({.name = "murmur_hash",
                .resolve = resolve_murmur_hash,
                .kernel = hash_values<BucketingVersion::kMurmur>,
                .strict = false},
               "murmur_hash(a, ...): the hash that tables of bucketing_version 2 use.");
  registry.add({.name = "uuid", .result = kString, .kernel = row_by_row(random_uuid), .deterministic = false},
               "uuid(): a random UUID, as text.");
}

}  // namespace jaldi
