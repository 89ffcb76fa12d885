// The arithmetic for which Flang calls its runtime. Each also gets the file and line of its call.
#include "Support.h"

using namespace reach;

namespace {

template <class Real>
REACH_AT_CALLER inline Real mod(Real Value, Real Period) {
  if (Period == 0)
    fail<Failure::abort>("MOD or MODULO with P of 0");
  return __builtin_elementwise_fmod(Value, Period);
}

template <class Real>
REACH_AT_CALLER inline Real modulo(Real Value, Real Period) {
  const Real Rest = mod(Value, Period);
  return Rest != 0 && (Rest < 0) != (Period < 0) ? Rest + Period : Rest;
}

} // namespace

#define REACH_REMAINDER(Symbol, Real, Compute)                                                                         \
  extern "C" Real fortran##Symbol(Real, Real, const char*, int) noexcept asm("_FortranA" #Symbol);                     \
  REACH_AT_CALLER Real fortran##Symbol(Real Value, Real Period, const char*, int) noexcept {                           \
    return Compute(Value, Period);                                                                                     \
  }

REACH_REMAINDER(ModReal4, float, mod)
REACH_REMAINDER(ModReal8, double, mod)
REACH_REMAINDER(ModuloReal4, float, modulo)
REACH_REMAINDER(ModuloReal8, double, modulo)
