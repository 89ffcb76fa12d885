// Handlers chosen by type, with destructors run on the way.
#pragma once
#include <cstring>
#include <stdexcept>
#include <vector>
struct Tally {
  double& total;
  ~Tally() { total = total * 2 + 1; }
};
struct Custom {
  double payload;
};
inline double risky(int i, const double* in, double& total) {
  const Tally tally{total};
  const std::vector<double> kept(in, in + 8);
  if (i % 5 == 0)
    throw Custom{in[i % 64]};
  if (i % 5 == 1)
    throw std::range_error("too far");
  if (i % 5 == 2)
    throw i;
  return kept.at(i % 16);
}
inline double run(int i, const double* in) {
  double total = 1;
  try {
    const Tally outer{total};
    const double value = risky(i, in, total);
    total += value;
  } catch (const Custom& c) {
    total += c.payload;
  } catch (const std::out_of_range&) {
    total -= 50;
  } catch (const std::exception& e) {
    total += static_cast<double>(std::strlen(e.what()));
  } catch (...) {
    total += 1000;
  }
  return total;
}
