// Shared and weak pointers, with a custom deleter.
#pragma once
#include <memory>
struct Link {
  double value;
  std::shared_ptr<Link> next;
};
inline double run(int i, const double* in) {
  double total = 0;
  std::shared_ptr<Link> head;
  for (int k = 0; k <= i % 9; ++k)
    head = std::make_shared<Link>(Link{in[k], head});
  const std::weak_ptr<Link> second = head->next;
  {
    const std::shared_ptr<double> noted(new double(in[1]), [&total](const double* p) {
      total += *p;
      delete p;
    });
  }
  if (const auto alive = second.lock())
    total += alive->value + static_cast<double>(alive.use_count());
  head.reset();
  return total + (second.expired() ? 100 : 0);
}
