// devicelib/SoftFloat.cpp has the arithmetic. A long double travels as the low 80 bits of a pair of 64-bit integers,
// and a 16-bit float is computed as a float, which has enough digits that rounding twice changes nothing.
#include "extract/Extractor.h"
#include "support/IR.h"
#include "support/Passes.h"
#include "targets/gpu/Lowering.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace reach {
namespace {

class Softener {
public:
  Softener(Instruction& I, bool Halves) : I(I), B(&I), Halves(Halves) {}

  /// Null if the instruction only moves its value.
  Value* soften() {
    if (auto* Cast = dyn_cast<CastInst>(&I))
      return isa<BitCastInst>(Cast) ? nullptr : convert(*Cast);
    auto* Call = dyn_cast<IntrinsicInst>(&I);
    if (!isa<UnaryOperator, BinaryOperator, FCmpInst>(I) && !Call)
      return nullptr;
    if (Value* OnBits = signOperation())
      return OnBits;
    return I.getOperand(0)->getType()->isX86_FP80Ty() ? extendedOperation() : throughFloat();
  }

  static bool isSoft(Type* T, bool Halves) {
    return T->isX86_FP80Ty() || (Halves && T->is16bitFPTy()) ||
           any_of(T->subtypes(), [&](Type* Part) { return isSoft(Part, Halves); });
  }

private:
  Value* bitsOf(Value* Real) { return B.CreateBitCast(Real, B.getIntNTy(Real->getType()->getPrimitiveSizeInBits())); }

  /// Passes long doubles and 128-bit integers, and takes them back, as the host's ABI would an unsigned __int128.
  Value* call(const Twine& Operation, Type* Result, ArrayRef<Value*> Operands) {
    SmallVector<Value*> Args;
    for (Value* Operand : Operands) {
      if (Operand->getType()->getPrimitiveSizeInBits() <= 64) {
        Args.push_back(Operand);
        continue;
      }
      Args.push_back(B.CreateTrunc(bitsOf(Operand), B.getInt64Ty()));
      Args.push_back(B.CreateTrunc(B.CreateLShr(bitsOf(Operand), 64), B.getInt64Ty()));
    }
    const unsigned Bits = Result->getPrimitiveSizeInBits();
    const std::string Name = ("reach_device_" + Operation).str();
    if (Bits <= 64)
      return callByName(B, Name, Result, Args);
    Value* Pair = callByName(B, Name, StructType::get(B.getInt64Ty(), B.getInt64Ty()), Args);
    const auto Half = [&](unsigned Index) {
      return B.CreateZExt(B.CreateExtractValue(Pair, Index), B.getIntNTy(Bits));
    };
    return B.CreateBitCast(B.CreateOr(Half(0), B.CreateShl(Half(1), 64)), Result);
  }

  Value* toDouble(Value* Real) {
    Type* From = Real->getType();
    if (From->isX86_FP80Ty())
      return call("extended_to_double", B.getDoubleTy(), {Real});
    return B.CreateFPExt(Halves && From->is16bitFPTy() ? toFloat(Real) : Real, B.getDoubleTy());
  }

  Value* toFloat(Value* Short) {
    Value* Bits = B.CreateZExt(bitsOf(Short), B.getInt32Ty());
    return Short->getType()->isBFloatTy() ? B.CreateBitCast(B.CreateShl(Bits, 16), B.getFloatTy())
                                          : call("half_to_float", B.getFloatTy(), {Bits});
  }

  /// Rounds once to any narrower format, which the library knows by its numbers of bits.
  Value* narrow(Value* Real, Type* To) {
    const unsigned Bits = To->getPrimitiveSizeInBits();
    const unsigned Fraction = To->getFPMantissaWidth() - 1;
    const bool IsExtended = Real->getType()->isX86_FP80Ty();
    Value* Rounded = call(IsExtended ? "extended_narrow" : "double_narrow", B.getInt64Ty(),
                          {IsExtended ? Real : toDouble(Real), B.getInt32(Bits - 1 - Fraction), B.getInt32(Fraction)});
    return B.CreateBitCast(B.CreateTrunc(Rounded, B.getIntNTy(Bits)), To);
  }

  Value* convert(CastInst& Cast) {
    Value* From = Cast.getOperand(0);
    Type* To = Cast.getType();
    const bool IsSigned = isa<SIToFPInst, FPToSIInst>(Cast);
    if (To->isIntegerTy() && From->getType()->isX86_FP80Ty())
      return B.CreateIntCast(call("extended_to_integer", B.getInt128Ty(), {From}), To, IsSigned);
    if (To->isIntegerTy())
      return B.CreateCast(Cast.getOpcode(), toFloat(From), To);
    if (From->getType()->isIntegerTy()) {
      Value* Extended = call("integer_to_extended", Type::getX86_FP80Ty(B.getContext()),
                             {B.CreateIntCast(From, B.getInt128Ty(), IsSigned), B.getInt32(IsSigned ? 1 : 0)});
      return To->isX86_FP80Ty() ? Extended : narrow(Extended, To);
    }
    if (To->isX86_FP80Ty())
      return call("double_to_extended", To, {toDouble(From)});
    return isa<FPExtInst>(Cast) ? B.CreateFPExt(toFloat(From), To) : narrow(From, To);
  }

  [[nodiscard]] Intrinsic::ID intrinsic() const {
    return isa<IntrinsicInst>(I) ? cast<IntrinsicInst>(I).getIntrinsicID() : Intrinsic::not_intrinsic;
  }

  Value* signOperation() {
    Value* X = I.getOperand(0);
    const APInt Sign = APInt::getSignMask(X->getType()->getPrimitiveSizeInBits());
    if (I.getOpcode() == Instruction::FNeg)
      return B.CreateBitCast(B.CreateXor(bitsOf(X), Sign), I.getType());
    if (intrinsic() != Intrinsic::fabs && intrinsic() != Intrinsic::copysign)
      return nullptr;
    Value* Magnitude = B.CreateAnd(bitsOf(X), ~Sign);
    if (intrinsic() == Intrinsic::copysign)
      Magnitude = B.CreateOr(Magnitude, B.CreateAnd(bitsOf(I.getOperand(1)), Sign));
    return B.CreateBitCast(Magnitude, I.getType());
  }

  /// A predicate is a set of the four outcomes, and the library returns the one that holds.
  Value* compare(CmpInst::Predicate Predicate, Value* Left, Value* Right) {
    return B.CreateIsNotNull(B.CreateAnd(call("extended_compare", B.getInt32Ty(), {Left, Right}), Predicate));
  }

  /// The minimum or maximum that ignores a NaN.
  Value* extreme(Value* X, Value* Y, bool IsMinimum, bool OrdersZeroes) {
    Value* Wins = compare(IsMinimum ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, X, Y);
    if (OrdersZeroes) {
      Value* IsEqual = compare(CmpInst::FCMP_OEQ, X, Y);
      Wins = B.CreateOr(Wins, B.CreateAnd(IsEqual, B.CreateIsNeg(bitsOf(IsMinimum ? X : Y))));
    }
    return B.CreateSelect(B.CreateOr(Wins, compare(CmpInst::FCMP_UNO, Y, Y)), X, Y);
  }

  Value* extendedOperation() {
    Value* X = I.getOperand(0);
    if (auto* Comparison = dyn_cast<FCmpInst>(&I))
      return compare(Comparison->getPredicate(), X, I.getOperand(1));
    if (isa<BinaryOperator>(I))
      return call("extended_" + Twine(I.getOpcodeName()), I.getType(), {X, I.getOperand(1)});
    switch (intrinsic()) {
    case Intrinsic::sqrt:
      return call("extended_sqrt", I.getType(), {X});
    case Intrinsic::is_fpclass:
      return B.CreateIsNotNull(B.CreateAnd(call("extended_class", B.getInt32Ty(), {X}), I.getOperand(1)));
    case Intrinsic::minnum:
    case Intrinsic::maxnum:
      return extreme(X, I.getOperand(1), intrinsic() == Intrinsic::minnum, /*OrdersZeroes=*/false);
    case Intrinsic::minimumnum:
    case Intrinsic::maximumnum:
      return extreme(X, I.getOperand(1), intrinsic() == Intrinsic::minimumnum, /*OrdersZeroes=*/true);
    default:
      return nullptr;
    }
  }

  Value* throughFloat() {
    auto* Call = dyn_cast<CallBase>(&I);
    const auto Operands = map_to_vector(Call ? Call->args() : I.operands(), [&](Value* Operand) {
      return Operand->getType()->is16bitFPTy() ? toFloat(Operand) : Operand;
    });
    if (auto* Comparison = dyn_cast<FCmpInst>(&I))
      return B.CreateFCmp(Comparison->getPredicate(), Operands[0], Operands[1]);
    const bool IsReal = I.getType()->is16bitFPTy();
    Value* Wide = Call ? B.CreateIntrinsic(IsReal ? B.getFloatTy() : I.getType(), intrinsic(), Operands)
                       : B.CreateNAryOp(I.getOpcode(), Operands);
    return IsReal ? narrow(Wide, I.getType()) : Wide;
  }

  Instruction& I;
  Builder B;
  bool Halves;
};

/// Returns the old value.
Value* updateBitsInLoop(AtomicRMWInst& Update, Type* Bits) {
  BasicBlock* Before = Update.getParent();
  BasicBlock* Loop = Before->splitBasicBlock(&Update);
  BasicBlock* After = Loop->splitBasicBlock(&Update);
  Loop->getTerminator()->eraseFromParent();
  Builder B(Loop);
  B.SetCurrentDebugLocation(Update.getDebugLoc());
  PHINode* Expected = B.CreatePHI(Bits, 2);
  Value* Old = B.CreateBitCast(Expected, Update.getType());
  Value* New = B.CreateBitCast(buildAtomicRMWValue(Update.getOperation(), B, Old, Update.getValOperand()), Bits);
  Value* Swap = B.CreateAtomicCmpXchg(
      Update.getPointerOperand(), Expected, New, Update.getAlign(), Update.getOrdering(),
      AtomicCmpXchgInst::getStrongestFailureOrdering(Update.getOrdering()), Update.getSyncScopeID());
  Expected->addIncoming(Constant::getNullValue(Bits), Before); // A wrong guess fetches the value.
  Expected->addIncoming(B.CreateExtractValue(Swap, 0), Loop);
  B.CreateCondBr(B.CreateExtractValue(Swap, 1), After, Loop);
  return Old;
}

/// `flatten` keeps a 16-bit float in 64 bits, which an atomic access would read or write all of.
void makeAtomicOnBits(Instruction& I) {
  Builder B(&I);
  Type* Bits = B.getIntNTy(I.getDataLayout().getTypeSizeInBits(isa<StoreInst>(I) ? getLoadStoreType(&I) : I.getType()));
  if (auto* Store = dyn_cast<StoreInst>(&I)) {
    Store->setOperand(0, B.CreateBitCast(Store->getValueOperand(), Bits));
  } else if (auto* Update = dyn_cast<AtomicRMWInst>(&I)) {
    replace(I, updateBitsInLoop(*Update, Bits));
  } else {
    Instruction* Load = B.Insert(I.clone());
    Load->mutateType(Bits);
    replace(I, B.CreateBitCast(Load, I.getType()));
  }
}

} // namespace

bool softenFloats(Module& M, bool Halves) {
  const auto IsSoft = [&](Instruction* I) {
    return Softener::isSoft(I->getType(), Halves) ||
           any_of(I->operand_values(), [&](Value* Operand) { return Softener::isSoft(Operand->getType(), Halves); });
  };
  if (none_of(definitions(M), [&](Function* F) { return any_of(collect(*F), IsSoft); }))
    return false;
  runPasses(M, "function(scalarizer)");
  for (Function* F : definitions(M)) {
    for (Instruction* I : filter_to_vector(collect(*F), IsSoft)) {
      if (I->isAtomic())
        makeAtomicOnBits(*I);
    }
    for (Instruction* I : filter_to_vector(collect(*F), IsSoft)) {
      if (Value* Soft = Softener(*I, Halves).soften())
        replace(*I, Soft);
    }
  }
  importFromDeviceLibrary(M);
  runPasses(M, "cgscc(inline,function(sroa,instsimplify,early-cse,simplifycfg)),globaldce");
  return true;
}

} // namespace reach
