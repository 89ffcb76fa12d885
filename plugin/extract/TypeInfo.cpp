#include "extract/TypeInfo.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace reach {
namespace {

constexpr int64_t TypeInfoSlot = -8;
constexpr int64_t OffsetToTopSlot = -16;

struct Subobject {
  GlobalValue* Type;
  int64_t Offset;
  bool IsPublic;
};

std::optional<int64_t> integerIn(Constant* Slot) {
  if (auto* Cast = dyn_cast_or_null<ConstantExpr>(Slot); Cast && Cast->getOpcode() == Instruction::IntToPtr)
    return cast<ConstantInt>(Cast->getOperand(0))->getSExtValue();
  return Slot && Slot->isNullValue() ? std::optional<int64_t>(0) : std::nullopt;
}

/// The layout of one most-derived class. Only its vtable, which may be null, knows where its virtual bases are.
class Hierarchy {
public:
  Hierarchy(Program& Source, const GlobalVariable* Vtable) : Source(Source), Vtable(Vtable) {}

  /// `Root` and all its bases; a virtual base once for each path to it.
  SmallVector<Subobject> subobjects(GlobalValue& Root, int64_t Offset) {
    SmallVector<Subobject> All{{&Source.resolve(Root), Offset, true}};
    for (size_t Next = 0; Next < All.size(); ++Next)
      addBases(All[Next], All);
    return All;
  }

  /// The offset of the one subobject of this type, if it is public.
  std::optional<int64_t> uniquePublic(GlobalValue& Root, GlobalValue& Type) {
    std::optional<int64_t> Found;
    bool IsPublic = false;
    for (const Subobject& Each : subobjects(Root, 0)) {
      if (Each.Type != &Source.resolve(Type))
        continue;
      if (Found && *Found != Each.Offset)
        return std::nullopt;
      Found = Each.Offset;
      IsPublic |= Each.IsPublic;
    }
    return IsPublic ? Found : std::nullopt;
  }

private:
  std::optional<int64_t> virtualBaseDistance(int64_t Derived, int64_t Slot) {
    for (const AddressPoint& Point : Source.addressPoints()) {
      if (Point.Vtable == Vtable && integerIn(Point.slot(OffsetToTopSlot)) == -Derived)
        return integerIn(Point.slot(Slot));
    }
    return std::nullopt;
  }

  void addBases(Subobject Derived, SmallVectorImpl<Subobject>& All) {
    auto* Variable = dyn_cast<GlobalVariable>(Derived.Type);
    auto* Fields =
        Variable && Variable->hasInitializer() ? dyn_cast<ConstantStruct>(Variable->getInitializer()) : nullptr;
    if (!Fields)
      return;
    const StringRef Kind = Fields->getOperand(0)->stripInBoundsOffsets()->getName();
    const auto BaseAt = [&](unsigned Index) { return &Source.resolve(*cast<GlobalValue>(Fields->getOperand(Index))); };
    if (Kind.contains("__si_class_type_info"))
      All.push_back({BaseAt(2), Derived.Offset, Derived.IsPublic});
    if (!Kind.contains("__vmi_class_type_info"))
      return;
    for (unsigned Index = 4; Index + 1 < Fields->getNumOperands(); Index += 2) {
      constexpr int64_t IsVirtual = 1;
      constexpr int64_t IsPublic = 2;
      const int64_t Flags = cast<ConstantInt>(Fields->getOperand(Index + 1))->getSExtValue();
      const auto Distance = Flags & IsVirtual ? virtualBaseDistance(Derived.Offset, Flags >> 8) : Flags >> 8;
      if (Distance)
        All.push_back({BaseAt(Index), Derived.Offset + *Distance, Derived.IsPublic && (Flags & IsPublic)});
    }
  }

  Program& Source;
  const GlobalVariable* Vtable;
};

StringRef mangledType(const GlobalValue& Type) {
  return Type.getName().split('.').first.drop_front(StringRef("_ZTI").size());
}

GlobalValue* completeType(const AddressPoint& Point) { return dyn_cast_or_null<GlobalValue>(Point.slot(TypeInfoSlot)); }

std::optional<int64_t> baseDistance(Program& Source, GlobalValue& Derived, GlobalValue& Base) {
  const GlobalVariable* Vtable = nullptr;
  for (const AddressPoint& Point : Source.addressPoints()) {
    GlobalValue* Type = completeType(Point);
    if (Type && Point.Vtable->getName().starts_with("_ZTV") && &Source.resolve(*Type) == &Source.resolve(Derived))
      Vtable = Point.Vtable;
  }
  return Hierarchy(Source, Vtable).uniquePublic(Derived, Base);
}

GlobalValue* pointeeOf(Program& Source, GlobalValue& Pointer) {
  auto* Variable = dyn_cast<GlobalVariable>(&Source.resolve(Pointer));
  return Variable && Variable->hasInitializer()
             ? dyn_cast_or_null<GlobalValue>(Variable->getInitializer()->getAggregateElement(3U))
             : nullptr;
}

} // namespace

bool canBe(Program& Source, const AddressPoint& Point, GlobalValue& Type) {
  GlobalValue* Complete = completeType(Point);
  return Complete && any_of(Hierarchy(Source, Point.Vtable).subobjects(*Complete, 0),
                            [&](const Subobject& Each) { return Each.Type == &Source.resolve(Type); });
}

std::optional<int64_t> castDistance(Program& Source, const AddressPoint& Point, GlobalValue& From, GlobalValue& To) {
  Hierarchy Layout(Source, Point.Vtable);
  GlobalValue& Complete = *completeType(Point);
  const int64_t Start = -integerIn(Point.slot(OffsetToTopSlot)).value_or(0);
  const auto HasStart = [&](GlobalValue& Type, int64_t Offset) {
    return any_of(Layout.subobjects(Type, Offset), [&](const Subobject& Each) {
      return Each.Type == &Source.resolve(From) && Each.Offset == Start && Each.IsPublic;
    });
  };
  // Down to the one object that derives from the source, else across.
  SmallSetVector<int64_t, 2> Derived;
  for (const Subobject& Each : Layout.subobjects(Complete, 0)) {
    if (Each.Type == &Source.resolve(To) && HasStart(To, Each.Offset))
      Derived.insert(Each.Offset);
  }
  if (Derived.size() == 1)
    return Derived.front() - Start;
  const std::optional<int64_t> Across = HasStart(Complete, 0) ? Layout.uniquePublic(Complete, To) : std::nullopt;
  return Across ? std::optional(*Across - Start) : std::nullopt;
}

bool isPointerType(const GlobalValue& Type) { return mangledType(Type).starts_with("P"); }

std::optional<int64_t> catchDistance(Program& Source, GlobalValue& Thrown, GlobalValue& Caught) {
  if (!isPointerType(Thrown) || !isPointerType(Caught))
    return baseDistance(Source, Thrown, Caught);
  StringRef From = mangledType(Thrown).drop_front();
  StringRef To = mangledType(Caught).drop_front();
  const bool WasConst = From.consume_front("K");
  if (!To.consume_front("K") && WasConst)
    return std::nullopt;
  if (From == To || To == "v")
    return 0;
  GlobalValue* Derived = pointeeOf(Source, Thrown);
  GlobalValue* Base = pointeeOf(Source, Caught);
  return Derived && Base ? baseDistance(Source, *Derived, *Base) : std::nullopt;
}

std::string typeName(const GlobalValue& Type) {
  const std::string Name = demangle(Type.getName().split('.').first);
  StringRef Bare = Name;
  Bare.consume_front("typeinfo for ");
  return Bare.str();
}

} // namespace reach
