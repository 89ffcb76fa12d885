// std::deque, std::priority_queue and std::stack.
#pragma once
#include <deque>
#include <queue>
#include <stack>
inline double run(int i, const double* in) {
  std::deque<double> d;
  for (int k = 0; k < 100 + i; ++k)
    k % 3 != 0 ? d.push_back(in[k % 64]) : d.push_front(k);
  std::priority_queue<double> heap(d.begin() + i % 9, d.begin() + 40);
  std::stack<double> kept;
  for (; heap.size() > 5; heap.pop())
    kept.push(heap.top());
  return kept.top() + d[i] + static_cast<double>(kept.size());
}
