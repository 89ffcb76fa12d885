// The standard library: views, algorithms, and what kernels build on ids and barriers.
#pragma once

#include <reach/algorithm.hpp>
#include <reach/device/group.hpp>
#include <reach/device/loops.hpp>
#include <reach/device/small_floats.hpp>
#include <reach/device/vectors.hpp>
#include <reach/kernel.hpp>
#include <reach/nd.hpp>
