#include "clang/Markers.h"

#include "support/Names.h"
#include "clang/Diagnostics.h"

#include <clang/AST/Attr.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace reach {
namespace {

struct MarkerInfo {
  const char* Spelling;
  llvm::StringLiteral Marker;
};

constexpr MarkerInfo Markers[] = {{"reach::kernel", names::KernelAttribute},
                                  {"reach::device", names::DeviceAttribute},
                                  {"reach::host", names::HostOnlyAttribute}};

template <unsigned Index>
class MarkerAttribute final : public ParsedAttrInfo {
  static constexpr MarkerInfo Info = Markers[Index];

public:
  MarkerAttribute() {
    static constexpr Spelling Forms[] = {{ParsedAttr::AS_CXX11, Info.Spelling}, {ParsedAttr::AS_C23, Info.Spelling}};
    Spellings = Forms;
  }

  bool diagAppertainsToDecl(Sema& S, const ParsedAttr& Written, const Decl* On) const override {
    if (!isa<FunctionDecl>(On))
      error(S.getDiagnostics(), Written.getLoc(), Twine("[[") + Info.Spelling + "]] applies only to functions");
    return isa<FunctionDecl>(On);
  }

  AttrHandling handleDeclAttribute(Sema& S, Decl* On, const ParsedAttr& Written) const override {
    for (const MarkerInfo& Other : Markers) {
      if (Other.Marker != Info.Marker && hasMarker(*On, Other.Marker)) {
        error(S.getDiagnostics(), Written.getLoc(),
              Twine("a function cannot be both [[") + Other.Spelling + "]] and [[" + Info.Spelling + "]]");
        return AttributeNotApplied;
      }
    }
    addMarker(*On, Info.Marker);
    // It is compiled even if nothing here calls it. In a class template, that would instantiate it with the class.
    if (!On->getDeclContext()->isDependentContext())
      On->addAttr(UsedAttr::CreateImplicit(S.Context));
    return AttributeApplied;
  }
};

/// __has_cpp_attribute ignores the scope of a plugin's attribute, so headers detect the plugin by this one.
struct Presence final : ParsedAttrInfo {
  Presence() {
    static constexpr Spelling Forms[] = {{ParsedAttr::AS_CXX11, "reach_plugin"}};
    Spellings = Forms;
  }
};

const ParsedAttrInfoRegistry::Add<Presence> Plugin("reach-plugin", "");
const ParsedAttrInfoRegistry::Add<MarkerAttribute<0>> Kernel("reach-kernel", "");
const ParsedAttrInfoRegistry::Add<MarkerAttribute<1>> Device("reach-device", "");
const ParsedAttrInfoRegistry::Add<MarkerAttribute<2>> Host("reach-host", "");

} // namespace

void addMarker(Decl& To, StringRef Marker) {
  if (!hasMarker(To, Marker))
    To.addAttr(AnnotateAttr::CreateImplicit(To.getASTContext(), Marker, nullptr, 0));
}

bool hasMarker(const Decl& On, StringRef Marker) {
  return llvm::any_of(On.specific_attrs<AnnotateAttr>(),
                      [&](const AnnotateAttr* Each) { return Each->getAnnotation() == Marker; });
}

} // namespace reach
