// The standard library: views, algorithms, and what kernels build on ids and barriers.
#pragma once

#include <reach/kernel.hpp>
