#pragma once

#include "api/boundary.hpp"
#include "config/build_options.hpp"

struct reach_options : reach::core::build_options {
  using build_options::build_options;
};

namespace reach::api {

inline core::build_options or_default(const reach_options* options) {
  return options != nullptr ? *options : reach_options();
}

} // namespace reach::api
