#include "legalize/Unsupported.h"

#include "legalize/Builtins.h"
#include "legalize/LanguageRuntimes.h"
#include "legalize/Legalize.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/Regex.h>

#include <dlfcn.h>

using namespace llvm;

namespace reach {
namespace {

constexpr StringLiteral ExceptionFunctions[] = {
    "__cxa_allocate_exception", "__cxa_free_exception",   "__cxa_throw", "__cxa_rethrow", "__cxa_begin_catch",
    "__cxa_end_catch",          "__cxa_get_exception_ptr"};

/// Generic intrinsics, by the start of their names, that are about the host's CPU, stack or environment.
constexpr StringLiteral HostIntrinsics[] = {"llvm.returnaddress",
                                            "llvm.frameaddress",
                                            "llvm.addressofreturnaddress",
                                            "llvm.read",
                                            "llvm.write_register",
                                            "llvm.eh.sjlj",
                                            "llvm.eh.return",
                                            "llvm.eh.unwind",
                                            "llvm.eh.dwarf",
                                            "llvm.set.",
                                            "llvm.get.",
                                            "llvm.reset.",
                                            "llvm.clear_cache",
                                            "llvm.thread.pointer",
                                            "llvm.experimental.constrained",
                                            "llvm.matrix",
                                            "llvm.type.checked",
                                            "llvm.load.relative",
                                            "llvm.stackaddress",
                                            "llvm.coro"};

/// Whether the system's C or C++ library has it. No file of the user's will then define it.
bool isInSystemLibrary(StringRef Symbol) {
  static const Regex StandardNamespace("^_Z(T[VIhv])?N?K?(St|S[absiod]|9__gnu_cxx)");
  static void* const Maths = dlopen("libm.so.6", RTLD_LAZY); // It searches libc too.
  return StandardNamespace.match(Symbol) || Symbol.starts_with("__") || Symbol.starts_with("omp_") ||
         Symbol.starts_with("reach_") || (Maths && dlsym(Maths, Symbol.str().c_str()));
}

Refusal refuseSystemCall(StringRef Symbol) {
  static const Regex InputOutput(
      "^(__isoc[0-9]+_|_IO_|__)?v?(f?(open|close|read|write|seek|tell|flush|getc|gets|putc|puts|scanf|stat)|[fd]printf|"
      "getchar|getline|perror|remove|rename|unlink|tmpfile|lseek|feof|ferror)(64|_chk|_unlocked)?$|"
      "^std::.*(basic_(if|of|f|i|o|io|string|istring|ostring)stream|[io]stream|basic_filebuf|basic_streambuf|basic_ios|"
      "ios_base|__basic_file|filesystem|locale|ctype|endl)");
  static const Regex Threads("^(pthread_|thrd_|mtx_|cnd_|omp_|__kmpc_|(nano|u)?sleep$|sched_yield|fork$)|"
                             "^std::.*(thread|mutex|condition_variable|future|__once|futex)");
  const std::string Name = sourceName(Symbol);
  if (InputOutput.match(Name))
    return {"a kernel cannot use files or streams",
            "it calls '" + Name + "'; do this on the host and pass the data in a buffer, or print with printf"};
  if (Threads.match(Name))
    return {"a kernel cannot use threads or locks", "it calls '" + Name +
                                                        "'; launch more items instead, and coordinate "
                                                        "them with reach::barrier() and std::atomic_ref"};
  return {"a kernel cannot call '" + Name + "', which only the host's system libraries have",
          "call it on the host and pass the result as an argument"};
}

std::optional<Refusal> checkIntrinsic(const Function& Callee) {
  const StringRef Name = Callee.getName();
  if (Callee.getIntrinsicID() == Intrinsic::threadlocal_address)
    return Refusal{"a kernel cannot use a thread_local variable",
                   "use a local variable, which each item has its own of"};
  if (Callee.isTargetIntrinsic() || any_of(HostIntrinsics, [&](StringRef Start) { return Name.starts_with(Start); }))
    return Refusal{("a kernel cannot use the host intrinsic '" + Name + "'").str(),
                   "write the operation in portable C++"};
  return std::nullopt;
}

std::optional<Refusal> checkCall(const CallBase& Call) {
  if (Call.isInlineAsm())
    return Refusal{"a kernel cannot use inline assembly", "write the operation in portable C++"};
  const Function* Callee = Call.getCalledFunction();
  if (!Callee)
    return Refusal{"'" + sourceName(Call.getCalledOperand()->getName()) + "' is called with a type other than its own",
                   "make its declarations agree"};
  if (Callee->isIntrinsic())
    return checkIntrinsic(*Callee);
  const StringRef Symbol = Callee->getName();
  if (!Callee->isDeclaration() || isVendorMaths(*Callee) || is_contained(ExceptionFunctions, Symbol) ||
      Symbol == names::Site || Symbol == names::Fail || Symbol == names::Initialising || isBuiltin(*Callee))
    return std::nullopt;

  const std::string Name = sourceName(Symbol);
  if (Symbol.starts_with(names::BuiltinPrefix) && Symbol != names::KernelRecord)
    return Refusal{"Reach has no builtin '" + Name + "' of this type", "declare it as <reach/builtins.h> does"};
  if (Callee->hasFnAttribute(names::HostOnlyAttribute))
    return Refusal{"a kernel cannot call '" + Name + "', which is marked [[reach::host]]",
                   "call it on the host and pass the result as an argument, or remove the attribute"};
  if (const StringRef Language = runtimeLanguageOf(Symbol); !Language.empty())
    return Refusal{
        ("a kernel cannot call '" + runtimeNameOf(Symbol) + "', which is in the " + Language + " runtime").str(),
        "devices do not have that library; do this on the host, or write it without the library"};
  if (isInSystemLibrary(Symbol))
    return refuseSystemCall(Symbol);
  return Refusal{"a kernel calls '" + Name + "', which has no visible definition",
                 "define it in a header, or in a source file or static library that is built with Reach and linked in",
                 Name};
}

std::optional<Refusal> checkTypes(const Instruction& I) {
  const auto IsQuad = [](const Value* V) { return V->getType()->getScalarType()->isFP128Ty(); };
  if (IsQuad(&I) || any_of(I.operand_values(), IsQuad))
    return Refusal{"a kernel cannot use __float128", "use long double, or a pair of doubles"};
  if (I.isAtomic() && !isa<FenceInst>(I)) {
    const Value* Operand = isa<LoadInst>(I) ? &I : I.getOperand(isa<StoreInst>(I) ? 0 : 1);
    if (I.getDataLayout().getTypeSizeInBits(Operand->getType()) > 64)
      return Refusal{"a kernel cannot use atomics of more than 8 bytes", "pack the value into 64 bits, or use a lock"};
  }
  return std::nullopt;
}

} // namespace

std::optional<Refusal> whyUnsupported(const Instruction& I) {
  const auto* Call = dyn_cast<CallBase>(&I);
  const std::optional<Refusal> Found = Call ? checkCall(*Call) : std::nullopt;
  return Found ? Found : checkTypes(I);
}

} // namespace reach
