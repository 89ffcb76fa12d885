#include "clang/Diagnostics.h"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace reach {
namespace {

void show(DiagnosticsEngine& To, const Message& Line, decltype(error)& Report) {
  const SourceManager& Sources = To.getSourceManager();
  SourceLocation At;
  if (const OptionalFileEntryRef File = Sources.getFileManager().getOptionalFileRef(Line.File); File && Line.Line != 0)
    At = Sources.translateFileLineCol(*File, Line.Line, std::max(Line.Column, 1U));
  // A file that #line or a prefix map has renamed cannot be opened.
  if (At.isInvalid() && !Line.File.empty())
    Report(To, At, Line.File + ":" + Twine(Line.Line) + ": " + Line.Text);
  else
    Report(To, At, Line.Text);
}

} // namespace

void error(DiagnosticsEngine& To, SourceLocation At, const Twine& Text) {
  To.Report(At, To.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << Text.str();
}

void note(DiagnosticsEngine& To, SourceLocation At, const Twine& Text) {
  To.Report(At, To.getCustomDiagID(DiagnosticsEngine::Note, "%0")) << Text.str();
}

void diagnose(DiagnosticsEngine& To, const Problems& Found) {
  for (const Problem& Each : Found) {
    show(To, Each.Error, error);
    for (const Message& Note : Each.Notes)
      show(To, Note, note);
  }
}

} // namespace reach
