// The runtime's use of the file system.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reach::os {

/// Owns a descriptor, which may be -1.
class file {
public:
  explicit file(int descriptor) : descriptor_(descriptor) {}
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool write(std::string_view bytes) const;

private:
  int descriptor_;
};

struct file_status {
  bool is_folder = false;
  bool is_private = false; ///< It is this user's, and nobody else can write to it.
  std::uint64_t size = 0;
  std::int64_t seconds_since_written = 0;
  std::int64_t seconds_since_changed = 0; ///< Programs cannot set this one back.
  std::string stamp;                      ///< Changes with any write, if the clock has moved on.
};

/// Why the last of these functions failed.
std::string last_problem();

std::optional<file_status> status(const std::string& path);
/// Also gives the status of the very file that it read.
std::optional<std::string> read_file(const std::string& path, file_status* described = nullptr);

enum class access : bool { usual, owner_only };
/// Readers see the old contents or the new, and a failure keeps the old.
[[nodiscard]] bool replace_file(const std::string& path, std::string_view bytes, access who);
/// With its parents, for this user only.
void create_folder(const std::string& path);
std::vector<std::string> list_folder(const std::string& path);
bool remove_file(const std::string& path);
void touch(const std::string& path);

/// Replaces the "~" of a path that starts with "~/".
std::string expand_home(std::string_view path);

} // namespace reach::os
