#include "tools/server/password.h"

#include <absl/strings/escaping.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "planner/sql/script.h"
#include "runtime/io/file_system.h"

namespace jaldi {
namespace {

constexpr std::chrono::milliseconds kPauseAfterWrongPassword{250};

std::string sha256_of(std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

/// False if the file exists.
bool try_generate_password(const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0 && errno == EEXIST) return false;
  const std::string line = absl::BytesToHexString(random_bytes(16)) + "\n";
  const bool is_written = file >= 0 && write(file, line.data(), line.size()) == std::ssize(line);
  const std::string cause = std::strerror(errno);
  if (file >= 0) close(file);
  if (is_written) return true;
  if (file >= 0) unlink(path.c_str());
  throw Error(ErrorCode::kFile, path + ": cannot write a new password: " + cause);
}

}  // namespace

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) != 1)
    throw Error(ErrorCode::kIo, "the system gives no random numbers");
  return bytes;
}

Password::Password(const std::string& path, const std::function<void(const std::string&)>& tell) {
  if (try_generate_password(path)) tell("a new password is in " + path);
  const std::string text = script_text(read_whole_file(*make_local_file_system(), path), path);
  const std::string_view line = std::string_view(text).substr(0, text.find('\n'));
  if (line.empty()) throw Error(ErrorCode::kInvalid, path + ": its first line, the password, is empty");
  digest_ = sha256_of(line);
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && (status.st_mode & S_IROTH) != 0)
    tell("warning: every user of this machine may read " + path);
}

bool Password::accepts(std::string_view offered) const {
  if (CRYPTO_memcmp(sha256_of(offered).data(), digest_.data(), digest_.size()) == 0) return true;
  std::this_thread::sleep_for(kPauseAfterWrongPassword);
  return false;
}

}  // namespace jaldi
