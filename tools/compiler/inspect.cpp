#include "commands.hpp"

#include "format/abi.hpp"
#include "format/envelope.hpp"
#include "format/module.hpp"
#include "support/Names.h"

#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Program.h>

#include <algorithm>

namespace reach::tool {
namespace {

using kernel_list = std::vector<format::kernel>;

llvm::Error read_section(llvm::StringRef bytes, kernel_list& found) {
  while (!(bytes = bytes.ltrim('\0')).empty()) {
    if (const std::string problem = format::decode(bytes, found.emplace_back()); !problem.empty())
      return llvm::createStringError("cannot read a kernel: " + problem);
    bytes = bytes.drop_front(format::open(format::content::kernel, bytes).size);
  }
  return llvm::Error::success();
}

/// An archive may also hold bitcode, or any other file.
bool is_object(llvm::MemoryBufferRef bytes) {
  return llvm::identify_magic(bytes.getBuffer()) == llvm::file_magic::elf_relocatable;
}

llvm::Error read_binary(llvm::MemoryBufferRef bytes, kernel_list& found) {
  auto binary = llvm::object::createBinary(bytes);
  if (!binary)
    return binary.takeError();
  if (const auto* archive = llvm::dyn_cast<llvm::object::Archive>(binary->get())) {
    llvm::Error damaged = llvm::Error::success();
    for (const llvm::object::Archive::Child& member : archive->children(damaged)) {
      auto contents = member.getMemoryBufferRef();
      if (contents && !is_object(*contents))
        continue;
      if (llvm::Error problem = contents ? read_binary(*contents, found) : contents.takeError())
        return problem;
    }
    return damaged;
  }
  const auto* object = llvm::dyn_cast<llvm::object::ObjectFile>(binary->get());
  if (object == nullptr)
    return llvm::createStringError("it is not a program, library or object file");
  for (const llvm::object::SectionRef& section : object->sections()) {
    if (llvm::expectedToOptional(section.getName()) != names::KernelSection)
      continue;
    auto contents = section.getContents();
    if (llvm::Error problem = contents ? read_section(*contents, found) : contents.takeError())
      return problem;
  }
  return llvm::Error::success();
}

llvm::Error read_module(llvm::StringRef bytes, kernel_list& found) {
  format::module contents;
  if (const std::string problem = format::decode(bytes, contents); !problem.empty())
    return llvm::createStringError(problem);
  llvm::outs() << "module for " << contents.host_triple << ", with " << contents.host_code.size()
               << " bytes of host code\n";
  for (const format::host_function& each : contents.host_functions)
    llvm::outs() << "host function " << format::to_string(each) << '\n';
  found = std::move(contents.kernels);
  return llvm::Error::success();
}

llvm::Error extract(const format::kernel& kernel, llvm::StringRef folder) {
  if (const std::error_code code = llvm::sys::fs::create_directories(folder))
    return llvm::createFileError(folder, code);
  for (const format::image& image : kernel.images) {
    if (image.code.empty())
      continue;
    // The names come from the file, so they must not lead out of the folder.
    std::string name = kernel.signature.symbol + "." + image.target;
    std::ranges::replace(name, '/', '_');
    if (const std::error_code code = llvm::sys::writeFileWithEncoding((folder + "/" + name).str(), image.code))
      return llvm::createFileError(folder + "/" + name, code);
  }
  return llvm::Error::success();
}

void print(const format::kernel& kernel) {
  llvm::raw_ostream& out = llvm::outs();
  out << "kernel " << format::to_string(kernel.signature) << "\n  symbol " << kernel.signature.symbol << '\n';
  out << llvm::formatv("  {0} bytes of arguments (the driver passes {1}), {2} of local memory{3}{4}\n",
                       kernel.signature.size, abi::parameter_bytes(kernel.signature.size, kernel.signature.alignment),
                       kernel.local_bytes, kernel.allocates ? ", uses the heap" : "", kernel.prints ? ", prints" : "");
  for (const format::snapshot& variable : kernel.data.snapshots)
    out << "  reads the global " << variable.name << '\n';
  for (const std::string& name : kernel.missing)
    out << "  waits for the device link step to supply " << name << '\n';
  if (kernel.awaits_functions)
    out << "  is finished at launch, with a reach::function\n";
  for (const format::image& image : kernel.images)
    out << "  image " << image.target
        << (image.code.empty() ? ", linked as host code" : llvm::formatv(", {0} bytes", image.code.size()).str())
        << '\n';
  if (!kernel.portable_ir.empty())
    out << "  portable IR, " << kernel.portable_ir.size() << " bytes\n";
}

} // namespace

llvm::Error inspect(arguments given) {
  std::string folder;
  std::vector<llvm::StringRef> files;
  while (!given.empty()) {
    if (!take_option(given, "--extract", folder))
      files.push_back(given.consume_front());
  }
  if (files.size() != 1)
    return llvm::createStringError("'reach inspect' takes one file");
  given = files;
  const auto file = llvm::MemoryBuffer::getFile(given.front());
  if (!file)
    return llvm::createFileError(given.front(), file.getError());
  kernel_list found;
  if (llvm::Error problem = format::find(format::content::module, (*file)->getBuffer()) == 0
                                ? read_module((*file)->getBuffer(), found)
                                : read_binary(**file, found))
    return llvm::createFileError(given.front(), std::move(problem));
  // In a program, a kernel that was waiting also appears as the link step finished it.
  const auto is_superseded = [&](const format::kernel& each) {
    return !each.missing.empty() && llvm::any_of(found, [&](const format::kernel& other) {
      return other.missing.empty() && other.signature.symbol == each.signature.symbol;
    });
  };
  for (const format::kernel& each : found) {
    if (is_superseded(each))
      continue;
    print(each);
    if (llvm::Error problem = folder.empty() ? llvm::Error::success() : extract(each, folder))
      return problem;
  }
  if (found.empty())
    llvm::outs() << "no kernels\n";
  return llvm::Error::success();
}

} // namespace reach::tool
