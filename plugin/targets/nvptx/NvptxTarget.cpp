// NVIDIA GPUs, as PTX text that the driver compiles.
#include "format/abi.hpp"
#include "support/Names.h"
#include "targets/gpu/GpuTarget.h"
#include "targets/gpu/Lowering.h"
#include "targets/nvptx/Convergence.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace reach {
namespace {

constexpr StringLiteral NvptxTriple = "nvptx64-nvidia-cuda";
constexpr unsigned WarpSize = 32;
constexpr unsigned OldestArchitecture = 70;
/// Up to here PTX 7.8 serves, which drivers since CUDA 11.8 take. It is the first to have all that kernels need.
constexpr unsigned NewestForPtx78 = 90;

class NvptxTarget final : public GpuTarget {
public:
  NvptxTarget(StringRef Name, unsigned Architecture)
      : GpuTarget(format::image_kind::ptx, Name, NvptxTriple, Name, Architecture <= NewestForPtx78 ? "+ptx78" : "", {},
                  "device") {}

  Expected<std::string> emit(Module& M, Form /*As*/) override {
    expandLongMoves(M);
    return runBackend(M, Form::Text);
  }

private:
  /// PTX with DWARF sections is built with no optimisation. Its own directives for lines cost nothing.
  void prepare(Module& M) override {
    NamedMDNode* Units = M.getNamedMetadata("llvm.dbg.cu");
    if (M.debug_compile_units().empty())
      return;
    const auto* Old = cast<DICompileUnit>(Units->getOperand(0));
    Units->clearOperands();
    DICompileUnit* New = DIBuilder(M).createCompileUnit(Old->getSourceLanguage(), Old->getFile(), Old->getProducer(),
                                                        true, "", 0, "", DICompileUnit::DebugDirectivesOnly);
    DebugInfoFinder Found;
    Found.processModule(M);
    for (DISubprogram* Each : Found.subprograms())
      Each->replaceUnit(New);
  }

  Value* createKernel(Module& M, Builder& B, uint64_t Bytes) override {
    Function* Kernel =
        Function::Create(FunctionType::get(B.getVoidTy(), {B.getPtrTy()}, false), Function::ExternalLinkage, "", M);
    Kernel->setCallingConv(CallingConv::PTX_Kernel);
    AttrBuilder Parameter(M.getContext());
    Parameter.addByValAttr(ArrayType::get(B.getInt8Ty(), Bytes)).addAlignmentAttr(alignof(abi::launch_header));
    Kernel->addParamAttrs(0, Parameter.addAttribute(Attribute::ReadOnly).addAttribute("nvvm.grid_constant"));
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Kernel));
    return Kernel->getArg(0);
  }

  Value* localId(Builder& B, unsigned Dimension) override {
    constexpr Intrinsic::ID Registers[] = {Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                           Intrinsic::nvvm_read_ptx_sreg_tid_z};
    return B.CreateIntrinsic(Registers[Dimension], {});
  }

  Value* groupIndex(Builder& B, unsigned Dimension) override {
    constexpr Intrinsic::ID Registers[] = {Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                           Intrinsic::nvvm_read_ptx_sreg_ctaid_z};
    return B.CreateIntrinsic(Registers[Dimension], {});
  }

  void lowerGroupOperations(Function& Kernel, Value* Header) override {
    Module& M = *Kernel.getParent();
    const SmallPtrSet<const BasicBlock*, 8> Converged = blocksOfWholeSubgroups(Kernel);
    lowerSubgroupLayout(M, Header, WarpSize);
    // This form does not need the whole warp, some of whose items may have failed or returned.
    replaceCalls(M, names::Barrier, [](Builder& B, CallBase&) {
      return B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_all, {B.getInt32(0)});
    });

    // Naming every lane makes the warp converge, which is right only where all of them come.
    const auto Lanes = [&](Builder& B) -> Value* {
      if (Converged.contains(B.GetInsertBlock()))
        return B.getInt32(~0U);
      return B.CreateIntrinsic(Intrinsic::nvvm_activemask, {});
    };
    replaceCalls(M, names::Shuffle, [&](Builder& B, CallBase& Call) {
      return B.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                               {Lanes(B), Call.getArgOperand(0), Call.getArgOperand(1), B.getInt32(WarpSize - 1)});
    });
    replaceCalls(M, names::Ballot, [&](Builder& B, CallBase& Call) {
      return B.CreateZExt(
          B.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {Lanes(B), B.CreateIsNotNull(Call.getArgOperand(0))}),
          Call.getType());
    });
  }

  [[nodiscard]] bool launchSuppliesLocalMemory(uint64_t Bytes) const override {
    return Bytes > abi::max_declared_ptx_local_bytes;
  }

  Error linkMaths(Module& M) override {
    return linkVendorMaths(M, Library::NvidiaMaths,
                           "Reach was built without NVIDIA's libdevice; run tools/setup and build it again, or leave "
                           "ptx out of --reach-targets",
                           [](StringRef Name, bool IsFloat) { return ("__nv_" + Name + (IsFloat ? "f" : "")).str(); });
  }
};

} // namespace

std::unique_ptr<Target> createNvptxTarget(StringRef Name) {
  StringRef Number = Name;
  unsigned Architecture = 0;
  if (!Number.consume_front("sm_") || Number.getAsInteger(10, Architecture) || Architecture < OldestArchitecture ||
      (Architecture != OldestArchitecture && !isKnownCpu(NvptxTriple, Name)))
    return nullptr;
  return std::make_unique<NvptxTarget>(Name, Architecture);
}

} // namespace reach
