#include "drivers/cuda/symbols.hpp"
#include "runtime/vendor_headers.hpp"

#include <cuda.h>

// The header redirects this name to a newer function with the same parameters, which older drivers lack.
#undef cuEventElapsedTime
#define cuEventElapsedTime cuEventElapsedTime_v2

REACH_CUDA_SYMBOLS(CHECK_SYMBOL)
REACH_CUDA_GRAPH_SYMBOLS(CHECK_SYMBOL)

TEST(cuda, constants_match_the_header) { REACH_CUDA_CONSTANTS(CHECK_CONSTANT) }
