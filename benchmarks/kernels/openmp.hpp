#pragma once

#include <reach/reach.h>

#include <string_view>

/// Runs a kernel as a parallel loop, built with -O3 -march=native -fopenmp. False if it has barriers.
bool run_with_openmp(std::string_view kernel, const reach_grid& range, void* const* arguments);
void run_empty_openmp_loop(long items);
