// The subcommands of `reach` that need only the runtime. They throw their errors.
#pragma once

#include <span>
#include <string>

namespace reach::tool {

using arguments = std::span<const std::string>;

void cache(arguments given);
void compile(arguments given);
void devices(arguments given);

} // namespace reach::tool
