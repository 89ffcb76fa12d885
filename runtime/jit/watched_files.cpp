#include "jit/watched_files.hpp"

#include "modules/dependencies.hpp"
#include "support/Installation.h"

#include <llvm/Support/MemoryBuffer.h>

#include <cstring>
#include <optional>

namespace reach::jit {
namespace {

using llvm::vfs::Status;

class open_file final : public llvm::vfs::File {
public:
  open_file(Status described, std::string text) : status_(std::move(described)), text_(std::move(text)) {}

  llvm::ErrorOr<Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t /*size*/,
                                                               bool /*terminated*/, bool /*changing*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text_, name);
  }
  std::error_code close() override { return {}; }

private:
  Status status_;
  std::string text_;
};

} // namespace

std::string real_path_of(llvm::StringRef seen) {
  static const auto& installed = *new std::string(installedPath("include"));
  return seen.consume_front(header_folder) ? installed + seen.str() : seen.str();
}

void watched_files::add(llvm::StringRef path, llvm::StringRef text) {
  added_[path] = {{path,
                   llvm::vfs::getNextVirtualUniqueID(),
                   {},
                   0,
                   0,
                   text.size(),
                   llvm::sys::fs::file_type::regular_file,
                   llvm::sys::fs::all_read},
                  text.str()};
}

void watched_files::watch_identity(const std::string& path, llvm::ArrayRef<format::dependency> others) {
  unhashed_ = path;
  seen_[path] = core::on_identity(path);
  for (const format::dependency& each : others)
    seen_[each.path] = each;
}

std::vector<format::dependency> watched_files::dependencies() const {
  std::vector<format::dependency> all;
  for (const auto& [path, each] : seen_) {
    // What is found in a folder shows that the folder is there.
    const auto inside = seen_.lower_bound(path + '/');
    if (each.found != format::dependency::state::folder || inside == seen_.end() ||
        !inside->first.starts_with(path + '/') || inside->second.found == format::dependency::state::absent)
      all.push_back(each);
  }
  return all;
}

llvm::ErrorOr<Status> watched_files::status(const llvm::Twine& path) {
  if (const auto own = added_.find(path.str()); own != added_.end())
    return own->second.status;
  const std::string real = real_path_of(path.str());
  if (!seen_.contains(real))
    seen_[real] = core::on_existence(real);
  const llvm::ErrorOr<Status> found = ProxyFileSystem::status(real);
  return found ? Status::copyWithNewName(*found, path) : found;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> watched_files::openFileForRead(const llvm::Twine& path) {
  if (const auto own = added_.find(path.str()); own != added_.end())
    return std::make_unique<open_file>(own->second.status, own->second.text);
  const std::string real = real_path_of(path.str());
  if (real == unhashed_)
    return ProxyFileSystem::openFileForRead(real);
  const llvm::ErrorOr<Status> found = status(path);
  if (!found)
    return found.getError();
  // Clang gets the very bytes that are hashed.
  os::file_status before;
  std::optional<std::string> text = os::read_file(real, &before);
  if (!text)
    return llvm::errnoAsErrorCode();
  seen_[real] = core::on_contents(real, before, *text);
  return std::make_unique<open_file>(Status::copyWithNewSize(*found, text->size()), std::move(*text));
}

} // namespace reach::jit
