#pragma once

#include "support/timing.hpp"

#include <reach/reach.hpp>

/// Repeats a launch, which must wait for itself, until the runtime has specialised it.
inline void warm_up(const std::function<void()>& launch) {
  for (double spent = 0; spent < 0.1;)
    spent += timing::seconds_of(launch);
  launch();
  reach::wait_for_specialization();
  for (int trial = 0; trial < 6; ++trial)
    launch();
}
