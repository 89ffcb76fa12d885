// More engines and distributions of <random>.
#pragma once
#include <algorithm>
#include <random>
inline double run(int i, const double* in) {
  std::seed_seq seeds{i, 7, 11};
  std::ranlux24_base lux(seeds);
  std::mt19937_64 twister(i);
  int deck[10] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  std::shuffle(deck, deck + 10, twister);
  double total = deck[3];
  total += std::poisson_distribution<int>(in[i % 64] * 5)(twister);
  total += std::gamma_distribution<double>(in[1], 2)(twister);
  total += std::discrete_distribution<int>(in, in + 9)(lux);
  return total + std::uniform_real_distribution<float>(0, 1)(lux);
}
