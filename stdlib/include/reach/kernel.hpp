// What a file of kernels needs if it launches none itself.
#pragma once

#include <reach/attributes.hpp>
#include <reach/device/item.hpp>
#include <reach/device/memory.hpp>
#include <reach/device/subgroup.hpp>

#include <atomic>
#include <cassert>
#include <cmath>
#include <cstdio>
