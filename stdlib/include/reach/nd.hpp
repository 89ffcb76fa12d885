// Lazy n-dimensional views. They are plain C++: they need neither the plugin nor the runtime library.
#pragma once

#include <reach/nd/axes.hpp>
#include <reach/nd/bits.hpp>
#include <reach/nd/expressions.hpp>
#include <reach/nd/fields.hpp>
#include <reach/nd/indirect.hpp>
#include <reach/nd/interop.hpp>
#include <reach/nd/map.hpp>
#include <reach/nd/nested.hpp>
#include <reach/nd/npy.hpp>
#include <reach/nd/slice.hpp>
