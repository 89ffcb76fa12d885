#include "support/Lld.h"

#include <lld/Common/Driver.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace reach {

Expected<std::string> linkSharedObject(StringRef Object) {
  return linkSharedObject(Object, [](const char* Input, const char* Output) {
    return std::vector<std::string>{"-shared", "--no-undefined", Input, "-o", Output};
  });
}

Expected<std::string> linkSharedObject(StringRef Object, LinkCommand MakeCommand) {
  SmallString<128> Input;
  SmallString<128> Output;
  int Descriptor = -1;
  if (const std::error_code Code = sys::fs::createTemporaryFile("reach", "o", Descriptor, Input))
    return createStringError(Code, "cannot create a temporary file: " + Code.message());
  const FileRemover InputRemover(Input);
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  Out << Object;
  Out.close();
  const std::error_code Code = Out.has_error() ? Out.error() : sys::fs::createTemporaryFile("reach", "so", Output);
  Out.clear_error();
  if (Code)
    return createStringError(Code, "cannot write a temporary file: " + Code.message());
  const FileRemover OutputRemover(Output);

  const std::vector<std::string> Command = MakeCommand(Input.c_str(), Output.c_str());
  SmallVector<const char*> Arguments{"ld.lld", "--threads=1"};
  for (const std::string& Each : Command)
    Arguments.push_back(Each.c_str());
  std::string Errors;
  raw_string_ostream ErrorStream(Errors);
  static std::mutex OneAtATime;
  if (const std::scoped_lock Lock(OneAtATime);
      lld::lldMain(Arguments, nulls(), ErrorStream, {{lld::Gnu, &lld::elf::link}}).retCode != 0)
    return createStringError(StringRef(Errors).trim());
  const auto Linked = MemoryBuffer::getFile(Output);
  if (!Linked)
    return errorCodeToError(Linked.getError());
  return (*Linked)->getBuffer().str();
}

} // namespace reach
