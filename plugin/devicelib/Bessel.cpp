// POSIX's Bessel functions of integer order, computed in double.
#include "Maths.h"

using namespace reach::maths;

namespace {

/// From here Hankel's expansion reaches a double's precision.
constexpr double Far = 25;
constexpr double EulerGamma = 0.57721566490153286061;

struct FirstOrders {
  double J0, J1, Y0, Y1;
};

void hankel(int Order, double X, double& J, double& Y) {
  double Sums[2] = {1, 0};
  double Term = 1;
  for (int K = 1; K < 40; ++K) {
    Term *= ((4.0 * Order * Order) - ((2.0 * K - 1) * (2.0 * K - 1))) / (8 * K * X) * (K % 2 == 0 ? -1 : 1);
    Sums[K % 2] += Term;
  }
  // The cosine and sine of x - (2 order + 1) pi / 4, times the square root of 2, with no rounding of the angle.
  const double Cosine = Order == 0 ? sin(X) + cos(X) : sin(X) - cos(X);
  const double Sine = Order == 0 ? sin(X) - cos(X) : -sin(X) - cos(X);
  J = ((Sums[0] * Cosine) - (Sums[1] * Sine)) / sqrt(Pi<double> * X);
  Y = ((Sums[0] * Sine) + (Sums[1] * Cosine)) / sqrt(Pi<double> * X);
}

/// Miller's downward recurrence, for J of one order. Neumann's series turn the same terms into Y0 and Y1.
double miller(int Order, double X, FirstOrders& First) {
  constexpr double Large = 1e100;
  const double Reach = fmax(static_cast<double>(Order), X);
  double Above = 0;
  double Current = 1;
  double Wanted = 0;
  double Norm = 0;
  double Even = 0;
  double Odd = 0;
  for (long K = 2 * static_cast<long>((Reach + 20 + sqrt(60 * Reach)) / 2); K > 0; --K) {
    const long Half = K / 2;
    const double Sign = Half % 2 == 0 ? 1 : -1;
    Wanted = K == Order ? Current : Wanted;
    if (K % 2 == 0) {
      Norm += 2 * Current;
      Even += Sign * Current / static_cast<double>(Half);
    } else if (Half != 0) {
      Odd += Sign * Current * static_cast<double>(K) / static_cast<double>(Half * (Half + 1));
    }
    const double Below = (2 * static_cast<double>(K) / X * Current) - Above;
    const double Shrink = fabs(Below) > Large ? 1 / fabs(Below) : 1;
    Above = Current * Shrink;
    Current = Below * Shrink;
    Wanted *= Shrink;
    Norm *= Shrink;
    Even *= Shrink;
    Odd *= Shrink;
  }
  Norm += Current;
  const double Logarithm = log(X / 2) + EulerGamma;
  First.J0 = Current / Norm;
  First.J1 = Above / Norm;
  First.Y0 = 2 / Pi<double> * ((Logarithm * First.J0) - (2 * Even / Norm));
  First.Y1 = 2 / Pi<double> * (((Logarithm - 1) * First.J1) - (First.J0 / X) - (Odd / Norm));
  return Order == 0 ? First.J0 : Wanted / Norm;
}

double upwards(int Order, double X, double Zeroth, double Next) {
  for (int K = 1; K <= Order; ++K) {
    if (__builtin_isinf(Next))
      return Next;
    const double Following = (2.0 * K / X * Next) - Zeroth;
    Zeroth = Next;
    Next = Following;
  }
  return Zeroth;
}

[[gnu::noinline]] double bessel(int SignedOrder, double SignedX, bool IsSecondKind) {
  constexpr double Least = 1e-150;
  const int Order = SignedOrder < 0 ? -SignedOrder : SignedOrder;
  const double X = fabs(SignedX);
  const double Sign = Order % 2 != 0 && (SignedOrder < 0) != (SignedX < 0) ? -1 : 1;
  if (__builtin_isnan(X) || (IsSecondKind && SignedX < 0))
    return NotANumber<double>;
  if (__builtin_isinf(X))
    return 0;
  FirstOrders First{1, X / 2, 2 / Pi<double> * (log(X / 2) + EulerGamma), -2 / (Pi<double> * X)};
  if (X < Least && !IsSecondKind)
    return Order == 0 ? 1 : Order > 2 ? 0 : Sign * First.J1 * (Order == 1 ? 1 : X / 4);
  if (X >= Far && (IsSecondKind || Order < X)) {
    hankel(0, X, First.J0, First.Y0);
    hankel(1, X, First.J1, First.Y1);
  } else if (X >= Least) {
    const double J = miller(IsSecondKind ? 0 : Order, X, First);
    if (!IsSecondKind)
      return Sign * J;
  }
  return Sign * (IsSecondKind ? upwards(Order, X, First.Y0, First.Y1) : upwards(Order, X, First.J0, First.J1));
}

} // namespace

#define REACH_BESSEL(T, S, Letter, IsSecondKind)                                                                       \
  T Letter##n##S(int Order, T X) noexcept {                                                                            \
    return static_cast<T>(bessel(Order, static_cast<double>(X), IsSecondKind));                                        \
  }                                                                                                                    \
  T Letter##0##S(T X) noexcept { return Letter##n##S(0, X); }                                                          \
  T Letter##1##S(T X) noexcept { return Letter##n##S(1, X); }

extern "C" {
REACH_FOR_EACH_REAL(REACH_BESSEL, j, false)
REACH_FOR_EACH_REAL(REACH_BESSEL, y, true)
}
