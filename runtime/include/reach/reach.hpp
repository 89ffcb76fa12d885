// Everything that a program needs to write and launch kernels.
#pragma once

#include <reach/attributes.hpp>
#include <reach/device/item.hpp>
#include <reach/device/memory.hpp>
#include <reach/device/subgroup.hpp>
#include <reach/runtime/buffer.hpp>
#include <reach/runtime/device.hpp>
#include <reach/runtime/error.hpp>
#include <reach/runtime/event.hpp>
#include <reach/runtime/grid.hpp>
#include <reach/runtime/queue.hpp>

#include <atomic>
#include <cassert>
#include <cmath>
#include <cstdio>
