#include "core/os_files.hpp"

#include "core/error.hpp"
#include "core/os.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <memory>

namespace reach::os {
namespace {

file_status describe(const struct stat& found) {
  const std::array<std::uint64_t, 4> identity{found.st_ino, static_cast<std::uint64_t>(found.st_size),
                                              static_cast<std::uint64_t>(found.st_ctim.tv_sec),
                                              static_cast<std::uint64_t>(found.st_ctim.tv_nsec)};
  const std::int64_t now = time(nullptr);
  return {.is_folder = S_ISDIR(found.st_mode),
          .is_private = found.st_uid == geteuid() && (found.st_mode & (S_IWGRP | S_IWOTH)) == 0,
          .size = static_cast<std::uint64_t>(found.st_size),
          .seconds_since_written = now - found.st_mtim.tv_sec,
          .seconds_since_changed = now - found.st_ctim.tv_sec,
          .stamp = {reinterpret_cast<const char*>(identity.data()), sizeof identity}};
}

} // namespace

file::~file() {
  const int problem = errno;
  if (descriptor_ >= 0)
    close(descriptor_);
  errno = problem;
}

bool file::write(std::string_view bytes) const {
  while (descriptor_ >= 0 && !bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    if (written <= 0)
      return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return descriptor_ >= 0;
}

std::string last_problem() { return std::strerror(errno); }

std::optional<file_status> status(const std::string& path) {
  struct stat found{};
  return stat(path.c_str(), &found) == 0 ? std::optional(describe(found)) : std::nullopt;
}

std::optional<std::string> read_file(const std::string& path, file_status* described) {
  constexpr std::size_t largest = std::size_t{1} << 31U;
  const file source(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat found{};
  if (source.descriptor() < 0 || fstat(source.descriptor(), &found) != 0)
    return std::nullopt;
  if (described != nullptr)
    *described = describe(found);
  std::string bytes;
  std::size_t used = 0;
  // A pipe has no size.
  for (auto room = static_cast<std::size_t>(found.st_size) + 1; room <= largest;
       room = used == room ? 2 * room : room) {
    bytes.resize(room);
    const ssize_t got = TEMP_FAILURE_RETRY(read(source.descriptor(), &bytes[used], room - used));
    if (got < 0)
      return std::nullopt;
    if (got == 0) {
      bytes.resize(used);
      return bytes;
    }
    used += static_cast<std::size_t>(got);
  }
  errno = EFBIG;
  return std::nullopt;
}

bool replace_file(const std::string& path, std::string_view bytes, access who) {
  if (struct stat old{}; who == access::usual && stat(path.c_str(), &old) == 0 && !S_ISREG(old.st_mode))
    return file(open(path.c_str(), O_WRONLY | O_CLOEXEC)).write(bytes); // Such as /dev/null, which must stay.
  std::uint64_t unique = 0;
  getrandom(&unique, sizeof unique, 0);
  const std::string partial = core::concat(path, ".", unique, ".partial");
  const file destination(
      open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, who == access::usual ? 0666 : 0600));
  if (destination.write(bytes) && rename(partial.c_str(), path.c_str()) == 0)
    return true;
  const int problem = errno;
  unlink(partial.c_str());
  errno = problem;
  return false;
}

void create_folder(const std::string& path) {
  const std::size_t slash = path.find_last_of('/');
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno == ENOENT && slash != std::string::npos && slash != 0) {
    create_folder(path.substr(0, slash));
    mkdir(path.c_str(), S_IRWXU);
  }
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr)
    names.emplace_back(entry->d_name);
  return names;
}

bool remove_file(const std::string& path) { return unlink(path.c_str()) == 0 || errno == ENOENT; }

void touch(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

std::string expand_home(std::string_view path) {
  const std::string home = environment("HOME");
  return (path == "~" || path.starts_with("~/")) && !home.empty() ? home + std::string(path.substr(1))
                                                                  : std::string(path);
}

} // namespace reach::os
