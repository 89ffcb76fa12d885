#pragma once

#include "format/jit.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace reach::jit {

/// Clang sees Reach's headers here wherever they are installed, so the precompiled prelude survives a move.
inline constexpr llvm::StringLiteral header_folder = "/reach/include";

std::string real_path_of(llvm::StringRef seen);

/// The file system as the JIT's Clang sees it. It notes everything that is looked for, found or not.
class watched_files final : public llvm::vfs::ProxyFileSystem {
public:
  watched_files() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  /// Makes a file of this text, which hides any real one of that spelling.
  void add(llvm::StringRef path, llvm::StringRef text);
  /// For a file that is too large to hash. It comes with these other dependencies.
  void watch_identity(const std::string& path, llvm::ArrayRef<format::dependency> others);
  /// With their real paths.
  [[nodiscard]] std::vector<format::dependency> dependencies() const;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  bool exists(const llvm::Twine& path) override { return static_cast<bool>(status(path)); }

private:
  struct memory_file {
    llvm::vfs::Status status;
    std::string text;
  };

  llvm::StringMap<memory_file> added_;
  std::string unhashed_;
  std::map<std::string, format::dependency> seen_;
};

} // namespace reach::jit
