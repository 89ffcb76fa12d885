// std::list and std::forward_list: splicing, sorting and reversal.
#pragma once
#include <forward_list>
#include <list>
inline double run(int i, const double* in) {
  std::list<double> a(in, in + i % 13), b(in + 20, in + 25 + i % 7);
  a.splice(a.begin(), b, std::next(b.begin()), b.end());
  a.sort();
  a.reverse();
  a.swap(b);
  b.remove_if([](double x) { return x > 4; });
  std::forward_list<double> c(b.begin(), b.end());
  c.push_front(a.front());
  c.reverse();
  double total = 0;
  for (const double x : c)
    total = total * 0.5 + x;
  return total;
}
