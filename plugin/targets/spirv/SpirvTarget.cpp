// OpenCL devices, as SPIR-V from LLVM's backend. That backend is given the simplest IR that can say the same thing.
#include "format/abi.hpp"
#include "legalize/Builtins.h"
#include "legalize/Legalize.h"
#include "support/Names.h"
#include "support/Passes.h"
#include "targets/gpu/GpuTarget.h"
#include "targets/gpu/Lowering.h"
#include "targets/spirv/Builtins.h"
#include "targets/spirv/CommonBarrier.h"
#include "targets/spirv/Workarounds.h"
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <spirv-tools/libspirv.hpp>

#include <mutex>

using namespace llvm;

namespace reach {
namespace {

using namespace spirv;

/// LLVM 22 never clears its table of labels, whose keys are the addresses of machine functions. One at an address that
/// was used before would get the labels of another module, so each address is used once and then kept.
void createAtUnusedAddresses(Module& M, MachineModuleInfo& Functions) {
  static auto& Used = *new DenseSet<void*>;
  const TargetMachine& Machine = Functions.getTarget();
  for (const auto [Number, F] : enumerate(definitions(M))) {
    void* Memory = nullptr;
    do
      Memory = ::operator new(sizeof(MachineFunction));
    while (!Used.insert(Memory).second);
    const TargetSubtargetInfo& Subtarget = *Machine.getSubtargetImpl(*F);
    std::unique_ptr<MachineFunction> Created(
        new (Memory) MachineFunction(*F, Machine, Subtarget, Functions.getContext(), Number));
    Created->initTargetMachineFunctionInfo(Subtarget);
    Functions.insertFunction(*F, std::move(Created));
  }
}

class SpirvTarget final : public GpuTarget {
public:
  SpirvTarget() : GpuTarget(format::image_kind::spirv, "spirv", "spirv64v1.3-unknown-unknown", "", "", {}, "device") {}

  Expected<std::string> emit(Module& M, Form As) override {
    static std::mutex OneAtATime; // The backend keeps its tables in a global.
    std::unique_lock Lock(OneAtATime);
    Expected<std::string> Code =
        runBackend(M, Form::Binary, [&](MachineModuleInfo& Functions) { createAtUnusedAddresses(M, Functions); });
    discardMachine(); // It keeps the module's types and values.
    Lock.unlock();
    if (!Code)
      return Code;
    std::vector<uint32_t> Words(Code->size() / sizeof(uint32_t));
    std::memcpy(Words.data(), Code->data(), Words.size() * sizeof(uint32_t));
    std::string Complaint;
    spvtools::SpirvTools Tools(SPV_ENV_UNIVERSAL_1_3);
    Tools.SetMessageConsumer(
        [&](spv_message_level_t, const char*, const spv_position_t&, const char* Text) { Complaint = Text; });
    if (!Tools.Validate(Words) ||
        (As == Form::Text &&
         !Tools.Disassemble(Words, &*Code,
                            SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES)))
      return createStringError("the SPIR-V is not valid: " + Complaint);
    return Code;
  }

private:
  [[nodiscard]] CodeGenOptLevel backendLevel() const override { return CodeGenOptLevel::None; }

  void prepare(Module& M) override {
    StripDebugInfo(M);
    keepReturnedItemsAtBarriers(entryOf(M));
  }

  [[nodiscard]] bool driverMakesLanes() const override { return true; }
  [[nodiscard]] bool hasHalves() const override { return false; }

  /// PoCL would let groups that run at one time share a variable.
  [[nodiscard]] bool launchSuppliesLocalMemory(uint64_t /*Bytes*/) const override { return true; }

  /// The second parameter is all the local memory.
  Value* createKernel(Module& M, Builder& B, uint64_t Bytes) override {
    Function* Kernel = Function::Create(FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getPtrTy(LocalSpace)}, false),
                                        Function::ExternalLinkage, "", M);
    Kernel->setCallingConv(CallingConv::SPIR_KERNEL);
    AttrBuilder Parameter(M.getContext());
    Parameter.addByValAttr(StructType::get(ArrayType::get(B.getInt64Ty(), Bytes / sizeof(uint64_t))));
    Kernel->addParamAttrs(0, Parameter.addAlignmentAttr(alignof(abi::launch_header)));
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Kernel));
    return Kernel->getArg(0);
  }

  static Value* query(Builder& B, StringRef Name, Type* Result, ArrayRef<Value*> Args = {}) {
    CallInst* Call = callBuiltin(B, "BuiltIn" + Name, Result, Args);
    Call->getCalledFunction()->setDoesNotAccessMemory();
    Call->getCalledFunction()->setWillReturn();
    Call->getCalledFunction()->setDoesNotThrow();
    return Call;
  }

  Value* localId(Builder& B, unsigned Dimension) override {
    return query(B, "LocalInvocationId", B.getInt64Ty(), {B.getInt32(Dimension)});
  }
  Value* groupIndex(Builder& B, unsigned Dimension) override {
    return query(B, "WorkgroupId", B.getInt64Ty(), {B.getInt32(Dimension)});
  }

  /// Intel's compiler for CPUs makes this form the bound of its loop over a group, and any other a mask.
  Value* isInRange(Builder& B, Value* Header, unsigned Dimension) override {
    Value* FirstGroup = loadInvariant(B, B.getInt64Ty(), Header,
                                      offsetof(abi::launch_header, first_group) + (Dimension * sizeof(uint64_t)));
    Value* Left =
        B.CreateSub(loadGlobalSize(B, Header, Dimension), B.CreateMul(FirstGroup, loadLocalSize(B, Header, Dimension)));
    return B.CreateICmpULT(query(B, "GlobalInvocationId", B.getInt64Ty(), {B.getInt32(Dimension)}), Left);
  }

  void lowerGroupOperations(Function& Kernel, Value* Header) override {
    Module& M = *Kernel.getParent();
    replaceCalls(M, names::Barrier, [](Builder& B, CallBase&) {
      return callBuiltin(
          B, "ControlBarrier", B.getVoidTy(),
          {B.getInt32(GroupScope), B.getInt32(GroupScope), semantics(B, AtomicOrdering::AcquireRelease)});
    });
    lowerSubgroupLayout(M, Header, 1);
    replaceCalls(M, names::Shuffle, [](Builder&, CallBase& Call) { return Call.getArgOperand(0); });
    replaceCalls(M, names::Ballot, [](Builder& B, CallBase& Call) {
      return B.CreateZExt(B.CreateIsNotNull(Call.getArgOperand(0)), Call.getType());
    });
  }

  Error linkMaths(Module& /*M*/) override { return Error::success(); }

  void finish(Module& M) override {
    if (GlobalVariable* LaunchSized = M.getNamedGlobal(SuppliedLocalMemory)) {
      functionsUsing(*LaunchSized);
      LaunchSized->removeDeadConstantUsers();
      LaunchSized->replaceAllUsesWith(entryOf(M).getArg(1));
      LaunchSized->eraseFromParent();
    }
    runPasses(M, "globaldce,function(sroa,early-cse,lower-switch,fix-irreducible)");
    expandOperations(M);
    flatten(M, GenericSpace, hasHalves());
    runPasses(M, "globaldce,function(instsimplify,early-cse,infer-address-spaces,dce)", &machine());
    for (Function* F : definitions(M))
      stepByElements(*F);
    runPasses(M, "function(dce)");
    lowerToBuiltins(M);
    for (Function* F : definitions(M)) {
      mergeIntegerCasts(*F);
      keepLaggingValuesInMemory(*F);
    }
    for (Function* F : definitions(M)) {
      if (F->hasLocalLinkage()) {
        F->setCallingConv(CallingConv::SPIR_FUNC);
        F->setName("reach_function");
      }
      for (CallBase* Call : callsTo(*F))
        Call->setCallingConv(CallingConv::SPIR_FUNC);
      for (Instruction& I : instructions(*F))
        I.dropUnknownNonDebugMetadata();
    }
    keepIntricateKernelScalar(entryOf(M));
    runPasses(M, "strip-dead-prototypes");
  }
};

} // namespace

std::unique_ptr<Target> createSpirvTarget(StringRef Name) {
  return Name == "spirv" ? std::make_unique<SpirvTarget>() : nullptr;
}

} // namespace reach
