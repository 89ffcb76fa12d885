// What comes before a source that is compiled at run time: <reach/reach.hpp> for C++, and then the user's definitions.
#pragma once

#include "jit/watched_files.hpp"
#include "clang/Frontend.h"

namespace reach::jit {

/// It uses the precompiled prelude, unless that is out of date or the job could change its meaning.
FrontendJob prepare(const format::source_job& job, const format::source_file& source,
                    const llvm::IntrusiveRefCntPtr<watched_files>& files);

bool precompile_prelude(llvm::raw_ostream& log);

} // namespace reach::jit
