// The meanings are those of Intel's manual, but for the approximate reciprocals, which are exact here.
#include "legalize/X86.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace reach {
namespace {

unsigned lanesOf(const Type* Vector) { return cast<FixedVectorType>(Vector)->getNumElements(); }
unsigned lanesOf(const Value* Vector) { return lanesOf(Vector->getType()); }

/// A call of llvm.x86.<extension>[.mask].<operation>[.<form>], such as llvm.x86.avx512.mask.cmp.ps.512.
class Lowering {
public:
  Lowering(Builder& B, CallBase& Call) : B(B), Args(Call.args()), Result(Call.getType()) {
    StringRef Rest = calleeName(Call).drop_front(StringRef("llvm.x86.").size());
    std::tie(Extension, Rest) = Rest.split('.');
    IsMasked = Rest.consume_front("mask.");
    std::tie(Operation, Form) = Rest.split('.');
    IsScalar = Form.starts_with("ss") || Form.starts_with("sd");
  }

  Value* lower() {
    for (const auto Family : {&Lowering::arithmetic, &Lowering::comparison, &Lowering::conversion, &Lowering::shift,
                              &Lowering::integer, &Lowering::permutation, &Lowering::scalarInteger}) {
      if (Value* Lowered = (this->*Family)())
        return Lowered;
    }
    return nullptr;
  }

private:
  [[nodiscard]] uint64_t immediate(unsigned Index) const { return cast<ConstantInt>(Args[Index])->getZExtValue(); }

  /// AVX-512 instructions take a rounding mode, of which 4 is the current one and 8 only silences exceptions.
  [[nodiscard]] bool roundsByDefault(unsigned Index) const {
    return Index >= Args.size() || immediate(Index) == 4 || immediate(Index) == 8;
  }

  Value* shuffle(Value* Left, Value* Right, unsigned Lanes, function_ref<unsigned(unsigned)> Source) {
    return B.CreateShuffleVector(
        Left, Right, map_to_vector(seq(Lanes), [&](unsigned Lane) { return static_cast<int>(Source(Lane)); }));
  }

  /// Keeps the first lanes, and adds zeroes if there are too few.
  Value* resize(Value* Vector, unsigned Lanes) {
    return shuffle(Vector, Constant::getNullValue(Vector->getType()), Lanes,
                   [&](unsigned Lane) { return std::min(Lane, lanesOf(Vector)); });
  }

  Value* asIntegers(Value* Vector) {
    return B.CreateBitCast(Vector, VectorType::getInteger(cast<VectorType>(Vector->getType())));
  }

  Value* withLanesOf(Value* Vector, unsigned Bits, bool IsSigned) {
    return B.CreateIntCast(Vector, Vector->getType()->getWithNewBitWidth(Bits), IsSigned);
  }

  /// A scalar instruction changes only lane 0.
  Value* keepUpperLanes(Value* Computed) {
    return IsScalar ? B.CreateInsertElement(Args[0], B.CreateExtractElement(Computed, uint64_t{0}), uint64_t{0})
                    : Computed;
  }

  Value* underMask(Value* Computed, Value* Otherwise, Value* Mask) {
    Value* Bits = B.CreateBitCast(Mask, FixedVectorType::get(B.getInt1Ty(), Mask->getType()->getPrimitiveSizeInBits()));
    return B.CreateSelect(resize(Bits, lanesOf(Computed)), Computed, Otherwise);
  }

  Value* round(Value* X, uint64_t Mode) {
    constexpr Intrinsic::ID Modes[] = {Intrinsic::rint, Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc};
    return B.CreateUnaryIntrinsic(Modes[(Mode & 4U) != 0 ? 0 : Mode & 3U], X);
  }

  /// The first or second of each adjacent pair: within each 128 bits, those of one operand and then the other's.
  Value* pairMembers(unsigned Which) {
    const unsigned Lanes = lanesOf(Result);
    const unsigned Half = 64 / Result->getScalarSizeInBits();
    return shuffle(Args[0], Args[1], Lanes, [&](unsigned Lane) {
      return (Lane / Half % 2 * Lanes) + (Lane / (2 * Half) * 2 * Half) + (Lane % Half * 2) + Which;
    });
  }

  Value* arithmetic() {
    if (!Result->isFPOrFPVectorTy() || !Result->isVectorTy())
      return nullptr;
    Value* X = Args[0];
    if (Operation == "rndscale" && IsMasked && !IsScalar && immediate(1) < 16)
      return underMask(round(X, immediate(1)), Args[2], Args[3]);
    if (IsMasked)
      return nullptr;
    if (Operation == "min" || Operation == "max") // Not IEEE's: with a NaN, or two zeroes, it is the second operand.
      return keepUpperLanes(B.CreateSelect(
          B.CreateFCmp(Operation == "min" ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, X, Args[1]), X, Args[1]));
    if (Operation == "round")
      return keepUpperLanes(round(Args[IsScalar ? 1 : 0], immediate(Args.size() - 1)));
    if (Operation == "rcp" || Operation == "rsqrt" || (!IsScalar && (Operation == "rcp14" || Operation == "rsqrt14"))) {
      Value* Divisor = Operation.starts_with("rcp") ? X : B.CreateUnaryIntrinsic(Intrinsic::sqrt, X);
      Value* Exact = keepUpperLanes(B.CreateFDiv(ConstantFP::get(Result, 1), Divisor));
      return Args.size() == 3 ? underMask(Exact, Args[1], Args[2]) : Exact;
    }
    if (Operation == "hadd" || Operation == "hsub")
      return B.CreateBinOp(Operation == "hadd" ? Instruction::FAdd : Instruction::FSub, pairMembers(0), pairMembers(1));
    const auto Alternate = [&](Value* Even, Value* Odd) {
      return shuffle(Even, Odd, lanesOf(Result), [&](unsigned Lane) { return Lane + (Lane % 2 * lanesOf(Result)); });
    };
    if (Operation == "addsub")
      return Alternate(B.CreateFSub(X, Args[1]), B.CreateFAdd(X, Args[1]));
    if (Operation == "vfmaddsub" && roundsByDefault(3))
      return Alternate(B.CreateFMA(X, Args[1], B.CreateFNeg(Args[2])), B.CreateFMA(X, Args[1], Args[2]));
    if (Operation == "dpps" || Operation == "dppd")
      return dotProduct();
    const unsigned Opcode = StringSwitch<unsigned>(Operation)
                                .Case("add", Instruction::FAdd)
                                .Case("sub", Instruction::FSub)
                                .Case("mul", Instruction::FMul)
                                .Case("div", Instruction::FDiv)
                                .Default(0);
    if (Opcode != 0 && roundsByDefault(2))
      return B.CreateBinOp(static_cast<Instruction::BinaryOps>(Opcode), X, Args[1]);
    return nullptr;
  }

  Value* dotProduct() {
    const unsigned Lanes = lanesOf(Result);
    Value* Zero = Constant::getNullValue(Result);
    const auto Keep = [&](Value* Vector, uint64_t Bits) {
      return shuffle(Vector, Zero, Lanes, [&](unsigned Lane) { return (Bits >> Lane & 1U) != 0 ? Lane : Lanes; });
    };
    Value* Sum = Keep(B.CreateFMul(Args[0], Args[1]), immediate(2) >> 4U);
    for (unsigned Step = 1; Step < Lanes; Step *= 2)
      Sum = B.CreateFAdd(Sum, shuffle(Sum, Zero, Lanes, [&](unsigned Lane) { return Lane ^ Step; }));
    return Keep(Sum, immediate(2));
  }

  Value* comparison() {
    using enum CmpInst::Predicate;
    if (Operation == "cmp" && Args[0]->getType()->isFPOrFPVectorTy() && !(IsMasked && IsScalar)) {
      constexpr CmpInst::Predicate Predicates[] = {FCMP_OEQ, FCMP_OLT, FCMP_OLE, FCMP_UNO, FCMP_UNE, FCMP_UGE,
                                                   FCMP_UGT, FCMP_ORD, FCMP_UEQ, FCMP_ULT, FCMP_ULE, FCMP_FALSE,
                                                   FCMP_ONE, FCMP_OGE, FCMP_OGT, FCMP_TRUE};
      Value* Holds = B.CreateFCmp(Predicates[immediate(2) % std::size(Predicates)], Args[0], Args[1]);
      if (IsMasked)
        return B.CreateAnd(Holds, Args[3]);
      return keepUpperLanes(B.CreateBitCast(withLanesOf(Holds, Result->getScalarSizeInBits(), true), Result));
    }
    if (Operation.starts_with("comi") || Operation.starts_with("ucomi")) {
      const auto Predicate = StringSwitch<CmpInst::Predicate>(Operation.split("comi").second)
                                 .Case("eq", FCMP_OEQ)
                                 .Case("lt", FCMP_OLT)
                                 .Case("le", FCMP_OLE)
                                 .Case("gt", FCMP_OGT)
                                 .Case("ge", FCMP_OGE)
                                 .Default(FCMP_UNE);
      return B.CreateZExt(B.CreateExtractElement(B.CreateFCmp(Predicate, Args[0], Args[1]), uint64_t{0}), Result);
    }
    if (Operation == "movmsk" || Operation == "pmovmskb")
      return B.CreateZExt(B.CreateBitCast(B.CreateIsNeg(asIntegers(Args[0])), B.getIntNTy(lanesOf(Args[0]))), Result);
    if (Operation.starts_with("blendv") || Operation == "pblendvb")
      return B.CreateSelect(B.CreateIsNeg(asIntegers(Args[2])), Args[1], Args[0]);
    if (Operation.starts_with("ptest") && Args.size() == 2 && Result->isIntegerTy(32))
      return test([&](Value* Bits) { return B.CreateIsNull(B.CreateOrReduce(Bits)); });
    if (Operation.starts_with("vtest"))
      return test([&](Value* Bits) { return B.CreateIsNotNeg(B.CreateOrReduce(Bits)); });
    return nullptr;
  }

  Value* test(function_ref<Value*(Value*)> IsClear) {
    Value* Zero = IsClear(B.CreateAnd(asIntegers(Args[0]), asIntegers(Args[1])));
    Value* Carry = IsClear(B.CreateAnd(B.CreateNot(asIntegers(Args[0])), asIntegers(Args[1])));
    Value* Flag = Operation.ends_with("nzc") ? B.CreateNot(B.CreateOr(Zero, Carry))
                  : Operation.ends_with("z") ? Zero
                                             : Carry;
    return B.CreateZExt(Flag, Result);
  }

  /// A value out of range, or a NaN, becomes the most negative integer.
  Value* toInteger(Value* X, unsigned Bits, bool Truncates) {
    Type* Integers = X->getType()->getWithNewType(B.getIntNTy(Bits));
    Value* Whole = B.CreateUnaryIntrinsic(Truncates ? Intrinsic::trunc : Intrinsic::rint, X);
    Value* Fits = B.CreateFCmpOLT(B.CreateUnaryIntrinsic(Intrinsic::fabs, Whole),
                                  ConstantFP::get(X->getType(), std::ldexp(1.0, static_cast<int>(Bits) - 1)));
    return B.CreateSelect(Fits, B.CreateFPToSI(Whole, Integers),
                          ConstantInt::get(Integers, APInt::getSignedMinValue(Bits)));
  }

  Value* conversion() {
    if (!Operation.starts_with("cvt") || !Args[0]->getType()->isFPOrFPVectorTy() || (IsMasked && !roundsByDefault(3)))
      return nullptr;
    const StringRef To = (Operation.contains('2') ? Operation : Form.split('.').first).split('2').second;
    const bool Truncates = Operation.starts_with("cvtt");
    Value* Converted = nullptr;
    if (To.starts_with("si") && Args.size() == 1)
      return toInteger(B.CreateExtractElement(Args[0], uint64_t{0}), Result->getIntegerBitWidth(), Truncates);
    if (To == "ss" && Args.size() == 2)
      return B.CreateInsertElement(
          Args[0], B.CreateFPTrunc(B.CreateExtractElement(Args[1], uint64_t{0}), B.getFloatTy()), uint64_t{0});
    if (To == "dq" || To == "qq")
      Converted = toInteger(Args[0], Result->getScalarSizeInBits(), Truncates);
    else if (To == "ps" || To == "pd")
      Converted = B.CreateFPCast(Args[0], Args[0]->getType()->getWithNewType(Result->getScalarType()));
    else
      return nullptr;
    Converted = resize(Converted, lanesOf(Result));
    return IsMasked ? underMask(Converted, Args[1], Args[2]) : Converted;
  }

  Value* shift() {
    const StringRef Kind = Operation.take_front(4);
    if ((Kind != "psll" && Kind != "psrl" && Kind != "psra") || Operation.size() > 5 || Args.size() != 2)
      return nullptr;
    const unsigned Bits = Result->getScalarSizeInBits();
    Value* Count = Args[1];
    if (!Operation.ends_with("v")) { // One count for all lanes: an int, or the low 64 bits of a vector.
      if (Count->getType()->isVectorTy())
        Count = B.CreateExtractElement(B.CreateBitCast(Count, FixedVectorType::get(B.getInt64Ty(), 2)), uint64_t{0});
      Count = B.CreateBinaryIntrinsic(Intrinsic::umin, Count, ConstantInt::get(Count->getType(), Bits));
      Count = B.CreateVectorSplat(lanesOf(Result), B.CreateZExtOrTrunc(Count, Result->getScalarType()));
    }
    Constant* Most = ConstantInt::get(Result, Bits - 1);
    if (Kind == "psra")
      return B.CreateAShr(Args[0], B.CreateBinaryIntrinsic(Intrinsic::umin, Count, Most));
    Value* Shifted = Kind == "psll" ? B.CreateShl(Args[0], Count) : B.CreateLShr(Args[0], Count);
    return B.CreateSelect(B.CreateICmpUGT(Count, Most), Constant::getNullValue(Result), Shifted);
  }

  /// Adds each run of neighbours, to leave as many lanes as the result has.
  Value* addNeighbours(Value* Vector) {
    while (lanesOf(Vector) > lanesOf(Result)) {
      const auto Half = [&](unsigned Which) {
        return shuffle(Vector, Vector, lanesOf(Vector) / 2, [&](unsigned Lane) { return (2 * Lane) + Which; });
      };
      Vector = B.CreateAdd(Half(0), Half(1));
    }
    return Vector;
  }

  Value* saturate(Value* Wide, bool IsSigned) {
    const unsigned Bits = Result->getScalarSizeInBits();
    Value* Low = ConstantInt::getSigned(Wide->getType(), IsSigned ? minIntN(Bits) : 0);
    Value* High = ConstantInt::get(Wide->getType(), IsSigned ? maxIntN(Bits) : maxUIntN(Bits));
    return withLanesOf(
        B.CreateBinaryIntrinsic(Intrinsic::smin, B.CreateBinaryIntrinsic(Intrinsic::smax, Wide, Low), High), Bits,
        true);
  }

  Value* integer() {
    if (!Result->isVectorTy() || !Result->isIntOrIntVectorTy() || IsMasked)
      return nullptr;
    const auto Wide = [&](unsigned Index, bool IsSigned) { return withLanesOf(Args[Index], 32, IsSigned); };
    if (Operation.starts_with("pack")) {
      const unsigned Half = 64 / Result->getScalarSizeInBits();
      return saturate(shuffle(Args[0], Args[1], lanesOf(Result),
                              [&](unsigned Lane) {
                                return (Lane / Half % 2 * lanesOf(Args[0])) + (Lane / (2 * Half) * Half) +
                                       (Lane % Half);
                              }),
                      Operation.starts_with("packss"));
    }
    if (Operation == "pmaddubs" || (Operation == "pmadd" && Form.starts_with("ub")))
      return saturate(addNeighbours(B.CreateMul(Wide(0, false), Wide(1, true))), true);
    if (Operation == "pmadd" || Operation == "pmaddw")
      return addNeighbours(B.CreateMul(Wide(0, true), Wide(1, true)));
    if (Operation == "pmulh" || Operation == "pmulhu")
      return B.CreateTrunc(B.CreateLShr(B.CreateMul(Wide(0, Operation == "pmulh"), Wide(1, Operation == "pmulh")), 16),
                           Result);
    if (Operation == "pavg")
      return B.CreateTrunc(B.CreateLShr(B.CreateAdd(B.CreateAdd(Wide(0, false), Wide(1, false)),
                                                    ConstantInt::get(Result->getWithNewBitWidth(32), 1)),
                                        1),
                           Result);
    if (Operation == "psad")
      return B.CreateZExt(addNeighbours(B.CreateBinaryIntrinsic(
                              Intrinsic::abs, B.CreateSub(Wide(0, false), Wide(1, false)), B.getFalse())),
                          Result);
    if ((Operation == "phadd" || Operation == "phsub") && !Form.starts_with("sw"))
      return B.CreateBinOp(Operation == "phadd" ? Instruction::Add : Instruction::Sub, pairMembers(0), pairMembers(1));
    if (Operation == "psign")
      return B.CreateMul(Args[0],
                         B.CreateIntrinsic(Result, Intrinsic::scmp, {Args[1], Constant::getNullValue(Result)}));
    if (Operation == "pternlog")
      return truthTable(immediate(3), 0);
    return nullptr;
  }

  /// The function of the operands from `First` on whose values are the bits of `Table`.
  Value* truthTable(uint64_t Table, unsigned First) {
    if (First == 3)
      return (Table & 1U) != 0 ? Constant::getAllOnesValue(Result) : Constant::getNullValue(Result);
    Value* IfSet = truthTable(Table >> (4U >> First), First + 1);
    Value* IfClear = truthTable(Table, First + 1);
    return B.CreateOr(B.CreateAnd(Args[First], IfSet), B.CreateAnd(B.CreateNot(Args[First]), IfClear));
  }

  /// Each lane picks from the `Span` lanes of `Table` that it lies among.
  Value* lookUp(Value* Table, Value* Indices, unsigned Span) {
    Value* Picked = PoisonValue::get(Result);
    for (const unsigned Lane : seq(lanesOf(Result))) {
      Value* Index = B.CreateAnd(B.CreateZExtOrTrunc(B.CreateExtractElement(Indices, Lane), B.getInt32Ty()), Span - 1);
      Picked =
          B.CreateInsertElement(Picked, B.CreateExtractElement(Table, B.CreateOr(Index, Lane / Span * Span)), Lane);
    }
    return Picked;
  }

  Value* permutation() {
    if (!Result->isVectorTy() || IsMasked)
      return nullptr;
    const unsigned Lanes = lanesOf(Result);
    Value* Zero = Constant::getNullValue(Result);
    if (Operation == "pshuf" && Form.starts_with("b"))
      return B.CreateSelect(B.CreateIsNeg(Args[1]), Zero, lookUp(Args[0], Args[1], 16));
    if (Operation == "vpermilvar")
      return Form.starts_with("ps") ? lookUp(Args[0], Args[1], 4) : lookUp(Args[0], B.CreateLShr(Args[1], 1), 2);
    if (Operation == "permd" || Operation == "permps" || Operation == "permvar")
      return lookUp(Args[0], Args[1], Lanes);
    if (Operation == "vpermi2var")
      return lookUp(shuffle(Args[0], Args[2], 2 * Lanes, [](unsigned Lane) { return Lane; }), Args[1], 2 * Lanes);
    if (Operation == "insertps") {
      const uint64_t Control = immediate(2);
      Value* Inserted =
          B.CreateInsertElement(Args[0], B.CreateExtractElement(Args[1], Control >> 6U & 3U), Control >> 4U & 3U);
      return shuffle(Inserted, Zero, Lanes, [&](unsigned Lane) { return (Control >> Lane & 1U) != 0 ? Lanes : Lane; });
    }
    if (Operation == "maskload")
      return B.CreateMaskedLoad(Result, Args[0], Align(1), B.CreateIsNeg(Args[1]), Zero);
    if (Operation == "ldu")
      return B.CreateAlignedLoad(Result, Args[0], Align(1));
    return nullptr;
  }

  /// devicelib/X86.cpp has these.
  Value* scalarInteger() {
    const bool IsCrc = Operation == "crc32";
    if (!IsCrc && (Extension != "bmi" || !is_contained({"pdep", "pext", "bextr", "bzhi"}, Operation)))
      return nullptr;
    Value* Width = B.getInt32(Args[1]->getType()->getIntegerBitWidth());
    return B.CreateTrunc(
        callByName(B, ("reach_device_" + Operation).str(), B.getInt64Ty(),
                   {B.CreateZExt(Args[0], B.getInt64Ty()), B.CreateZExt(Args[1], B.getInt64Ty()), Width}),
        Result);
  }

  Builder& B;
  SmallVector<Value*> Args;
  Type* Result;
  StringRef Extension;
  StringRef Operation;
  StringRef Form;
  bool IsMasked = false;
  bool IsScalar = false;
};

} // namespace

Value* lowerX86Intrinsic(Builder& B, CallBase& Call) { return Call.arg_empty() ? nullptr : Lowering(B, Call).lower(); }

} // namespace reach
