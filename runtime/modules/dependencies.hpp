// Whether the files that something was built from are as they were. libreach-jit has this code too.
#pragma once

#include "core/os_files.hpp"
#include "format/jit.hpp"

#include <cstdint>

namespace reach::core {

/// A 128-bit hash, in hexadecimal.
std::string digest(std::string_view bytes);

/// On these contents, which were read after the status was.
format::dependency on_contents(std::string path, const os::file_status& before, std::string_view contents);
/// On this very file, for one too large to read each time.
format::dependency on_identity(const std::string& path);
/// Only on what kind of thing is at the path, if anything.
format::dependency on_existence(const std::string& path);

enum class freshness : std::uint8_t { outdated, current, restamped };

/// Where only a file's stamp has changed, it takes the new one.
freshness revalidate(std::vector<format::dependency>& dependencies);

} // namespace reach::core
