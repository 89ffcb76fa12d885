// reach-ld: the linker, with the device link step. It takes what ld takes, and --reach-linker=PROGRAM.
//
// The real linker runs first, so that it decides which members of static libraries are in the program. The IR of those
// is then in its output. If any kernel is unfinished, it is compiled from that IR and the linker runs again.
#include "link/DeviceLink.h"
#include "support/Installation.h"
#include "support/Names.h"

#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/WithColor.h>

#include <optional>

namespace {

class temporary_file {
public:
  explicit temporary_file(llvm::StringRef extension) {
    // Creating it keeps others from taking the name. If that fails, so does writing to it, which is reported.
    std::ignore = llvm::sys::fs::createTemporaryFile("reach", extension, path_);
    remover_.setFile(path_);
  }
  [[nodiscard]] llvm::StringRef path() const { return path_; }

private:
  llvm::SmallString<128> path_;
  llvm::FileRemover remover_;
};

/// The program's own IR is not for shipping.
llvm::Error remove_exported_ir(llvm::StringRef path) {
  llvm::objcopy::ConfigManager config;
  llvm::cantFail(config.Common.ToRemove.addMatcher(llvm::objcopy::NameOrPattern::create(
      reach::names::ExportSection, llvm::objcopy::MatchStyle::Literal, [](llvm::Error problem) { return problem; })));
  auto permissions = llvm::FilePermissionsApplier::create(path);
  if (!permissions)
    return permissions.takeError();
  auto program = llvm::object::ObjectFile::createObjectFile(path);
  if (!program)
    return program.takeError();
  if (llvm::Error problem = llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
        return llvm::objcopy::executeObjcopyOnBinary(config, *program->getBinary(), out);
      }))
    return problem;
  return permissions->apply(path);
}

class linker {
public:
  explicit linker(llvm::ArrayRef<const char*> words) {
    llvm::SmallVector<const char*> expanded(words);
    llvm::consumeError(
        llvm::cl::ExpansionContext(allocator_, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(expanded));
    for (llvm::StringRef word : expanded) {
      if (word.consume_front("--reach-linker=")) {
        name_ = word;
        continue;
      }
      output_ = !arguments_.empty() && arguments_.back() == "-o" ? word : output_;
      is_final_ = is_final_ && !llvm::is_contained({"-r", "--relocatable", "--version", "--help"}, word);
      arguments_.push_back(word);
    }
  }

  /// Whether it succeeded.
  llvm::Expected<bool> link() {
    const llvm::StringRef beside_clang = llvm::sys::path::parent_path(reach::ClangPath);
    auto found = llvm::sys::findProgramByName(name_, {beside_clang});
    if (!found)
      found = llvm::sys::findProgramByName(name_);
    if (!found)
      return llvm::createStringError("cannot find the linker '" + name_ + "'");
    program_ = *found;

    if (!run({}, {})) {
      // A function that is missing for a kernel is missing for the host too. The device link step says who needs it.
      const temporary_file incomplete("out");
      if (is_final_ && run({}, {"--unresolved-symbols=ignore-all", "-o", incomplete.path()}, /*is_quiet=*/true))
        llvm::consumeError(compile_kernels(incomplete.path()).takeError());
      return false;
    }
    if (!is_final_ || !llvm::sys::fs::is_regular_file(output_))
      return true;
    llvm::FileRemover unfinished(output_);
    llvm::Expected<bool> finished = finish();
    if (finished && *finished)
      unfinished.releaseFile();
    return finished;
  }

private:
  [[nodiscard]] bool run(llvm::ArrayRef<llvm::StringRef> first, llvm::ArrayRef<llvm::StringRef> last,
                         bool is_quiet = false) const {
    llvm::SmallVector<llvm::StringRef> all{program_};
    for (const llvm::ArrayRef<llvm::StringRef> part : {first, llvm::ArrayRef(arguments_), last})
      llvm::append_range(all, part);
    const temporary_file response("txt");
    const std::string reference = ("@" + response.path()).str();
    if (!llvm::sys::commandLineFitsWithinSystemLimits(program_, all)) {
      std::string text;
      llvm::raw_string_ostream out(text);
      for (const llvm::StringRef each : llvm::drop_begin(all)) {
        llvm::sys::printArg(out, each, /*Quote=*/true);
        out << '\n';
      }
      if (!llvm::sys::writeFileWithEncoding(response.path(), text))
        all = {program_, reference};
    }
    const std::optional<llvm::StringRef> sink = is_quiet ? std::optional<llvm::StringRef>("") : std::nullopt;
    return llvm::sys::ExecuteAndWait(program_, all, std::nullopt, {std::nullopt, sink, sink}) == 0;
  }

  /// The object file to add, which may be empty; nothing if the kernels have errors, which it prints.
  llvm::Expected<std::optional<std::string>> compile_kernels(llvm::StringRef path) {
    auto program = llvm::object::ObjectFile::createObjectFile(path);
    if (!program)
      return program.takeError();
    has_ir_ = !reach::exportedIR(*program->getBinary()).empty();
    reach::Problems found;
    llvm::Expected<std::string> object = reach::deviceLink(reach::exportedIR(*program->getBinary()), found);
    if (!object)
      return object.takeError();
    for (const reach::Problem& each : found)
      reach::print(each, llvm::errs());
    return found.empty() ? std::optional(*object) : std::nullopt;
  }

  llvm::Expected<bool> finish() {
    std::optional<std::string> object;
    if (llvm::Error problem = compile_kernels(output_).moveInto(object))
      return problem;
    if (!object)
      return false;
    if (!object->empty()) {
      const temporary_file kernels("o");
      if (const std::error_code code = llvm::sys::writeFileWithEncoding(kernels.path(), *object))
        return llvm::createFileError(kernels.path(), code);
      if (!run({kernels.path()}, {}))
        return false;
    }
    if (llvm::Error problem = has_ir_ ? remove_exported_ir(output_) : llvm::Error::success())
      return problem;
    return true;
  }

  llvm::BumpPtrAllocator allocator_;
  llvm::SmallVector<llvm::StringRef> arguments_;
  llvm::StringRef name_ = "ld.lld";
  llvm::StringRef output_ = "a.out";
  std::string program_;
  bool is_final_ = true;
  bool has_ir_ = false;
};

} // namespace

int main(int count, const char** words) {
  llvm::Expected<bool> succeeded = linker({words + 1, words + count}).link();
  if (succeeded)
    return *succeeded ? 0 : 1;
  llvm::WithColor::error(llvm::errs(), "reach-ld") << llvm::toString(succeeded.takeError()) << '\n';
  return 1;
}
