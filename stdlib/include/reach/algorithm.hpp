// Algorithms on any view and every device. They queue their work and return, unless they return a result.
#pragma once

#include <reach/algorithm/array.hpp>
#include <reach/algorithm/assign.hpp>
#include <reach/algorithm/compact.hpp>
#include <reach/algorithm/histogram.hpp>
#include <reach/algorithm/reduce.hpp>
#include <reach/algorithm/scan.hpp>
#include <reach/algorithm/sort.hpp>
