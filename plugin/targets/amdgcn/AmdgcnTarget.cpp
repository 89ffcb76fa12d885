// AMD GPUs, as code objects for HIP.
#include "format/abi.hpp"
#include "support/Lld.h"
#include "support/Names.h"
#include "targets/gpu/GpuTarget.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/TargetParser/TargetParser.h>

using namespace llvm;

namespace reach {
namespace {

/// Every ROCm since 4.1 loads this version, and its kernels need no hidden arguments.
constexpr unsigned CodeObjectVersion = 400;
constexpr unsigned OldestMajorVersion = 9;

class AmdgcnTarget final : public GpuTarget {
public:
  explicit AmdgcnTarget(StringRef Name)
      : GpuTarget(format::image_kind::amdgcn, Name, "amdgcn-amd-amdhsa", Name, "",
                  {.Constant = AMDGPUAS::CONSTANT_ADDRESS, .Private = AMDGPUAS::PRIVATE_ADDRESS}, "agent"),
        Version(AMDGPU::getIsaVersion(Name)), WaveSize(Version.Major >= 10 ? 32 : 64) {}

  Expected<std::string> emit(Module& M, Form As) override {
    Expected<std::string> Code = runBackend(M, As);
    if (!Code || As == Form::Text)
      return Code;
    return linkSharedObject(*Code);
  }

private:
  Value* createKernel(Module& M, Builder& B, uint64_t Bytes) override {
    M.addModuleFlag(Module::Error, "amdhsa_code_object_version", CodeObjectVersion);
    Function* Kernel =
        Function::Create(FunctionType::get(B.getVoidTy(), {B.getPtrTy(AMDGPUAS::CONSTANT_ADDRESS)}, false),
                         Function::ExternalLinkage, "", M);
    Kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
    Kernel->setVisibility(GlobalValue::ProtectedVisibility);
    Kernel->addFnAttr("amdgpu-flat-work-group-size", "1," + std::to_string(abi::max_group_items));
    Kernel->addFnAttr("amdgpu-implicitarg-num-bytes", "0");
    Kernel->addFnAttr("uniform-work-group-size", "true");
    AttrBuilder Parameter(M.getContext());
    Kernel->addParamAttrs(
        0, Parameter.addByRefAttr(ArrayType::get(B.getInt8Ty(), Bytes)).addAlignmentAttr(alignof(abi::launch_header)));
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Kernel));
    return B.CreateAddrSpaceCast(Kernel->getArg(0), B.getPtrTy());
  }

  Value* localId(Builder& B, unsigned Dimension) override {
    constexpr Intrinsic::ID Registers[] = {Intrinsic::amdgcn_workitem_id_x, Intrinsic::amdgcn_workitem_id_y,
                                           Intrinsic::amdgcn_workitem_id_z};
    return B.CreateIntrinsic(Registers[Dimension], {});
  }

  Value* groupIndex(Builder& B, unsigned Dimension) override {
    constexpr Intrinsic::ID Registers[] = {Intrinsic::amdgcn_workgroup_id_x, Intrinsic::amdgcn_workgroup_id_y,
                                           Intrinsic::amdgcn_workgroup_id_z};
    return B.CreateIntrinsic(Registers[Dimension], {});
  }

  void lowerGroupOperations(Function& Kernel, Value* Header) override {
    Module& M = *Kernel.getParent();
    lowerSubgroupLayout(M, Header, WaveSize);
    const SyncScope::ID Group = M.getContext().getOrInsertSyncScopeID("workgroup");
    replaceCalls(M, names::Barrier, [&](Builder& B, CallBase&) {
      B.CreateFence(AtomicOrdering::Release, Group);
      B.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, {});
      return B.CreateFence(AtomicOrdering::Acquire, Group);
    });
    replaceCalls(M, names::Shuffle, [&](Builder& B, CallBase& Call) {
      return B.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute,
                               {B.CreateShl(Call.getArgOperand(1), 2), Call.getArgOperand(0)});
    });
    replaceCalls(M, names::Ballot, [&](Builder& B, CallBase& Call) {
      return B.CreateZExt(B.CreateIntrinsic(B.getIntNTy(WaveSize), Intrinsic::amdgcn_ballot,
                                            {B.CreateIsNotNull(Call.getArgOperand(0))}),
                          Call.getType());
    });
  }

  Error linkMaths(Module& M) override {
    if (Error Failure = linkVendorMaths(
            M, Library::AmdMaths, "Reach was built without ocml.bc; install rocm-device-libs and build it again",
            [](StringRef Name, bool IsFloat) { return ("__ocml_" + Name + (IsFloat ? "_f32" : "_f64")).str(); }))
      return Failure;
    // The library asks how it is to behave through constants. Its fast and unsafe options are all off.
    for (GlobalVariable& Option : M.globals()) {
      StringRef Name = Option.getName();
      if (!Option.isDeclaration() || !Name.consume_front("__oclc_"))
        continue;
      const bool IsOn = Name == "correctly_rounded_sqrt32" || (Name == "wavefrontsize64" && WaveSize == 64);
      const unsigned Isa = (Version.Major * 1000) + (Version.Minor * 100) + Version.Stepping;
      Option.setInitializer(
          ConstantInt::get(Option.getValueType(), Name == "ISA_version" ? Isa : static_cast<unsigned>(IsOn)));
      Option.setLinkage(GlobalValue::InternalLinkage);
    }
    return Error::success();
  }

  AMDGPU::IsaVersion Version;
  unsigned WaveSize;
};

} // namespace

std::unique_ptr<Target> createAmdgcnTarget(StringRef Name) {
  if (!Name.starts_with("gfx") || Name.contains('-') || AMDGPU::getIsaVersion(Name).Major < OldestMajorVersion)
    return nullptr;
  return std::make_unique<AmdgcnTarget>(Name);
}

} // namespace reach
