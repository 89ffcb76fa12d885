// Everything that a program needs to write and launch kernels.
#pragma once

#include <reach/kernel.hpp>
#include <reach/library.hpp>
#include <reach/runtime/buffer.hpp>
#include <reach/runtime/device.hpp>
#include <reach/runtime/error.hpp>
#include <reach/runtime/event.hpp>
#include <reach/runtime/function.hpp>
#include <reach/runtime/grid.hpp>
#include <reach/runtime/module.hpp>
#include <reach/runtime/queue.hpp>
