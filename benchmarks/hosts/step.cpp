// The kernel of every contender here: small enough that the launch is all of its cost.
#include <reach/kernel.hpp>

[[reach::kernel]] void step(int amount, int* counts) { counts[reach::global_id()] += amount; }
