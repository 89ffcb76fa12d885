// A tree of polymorphic nodes on the heap, with recursive virtual calls.
#pragma once
#include <memory>
struct Node {
  virtual ~Node() = default;
  [[nodiscard]] virtual double value(double x) const = 0;
};
struct Leaf : Node {
  double scale;
  explicit Leaf(double scale) : scale(scale) {}
  [[nodiscard]] double value(double x) const override { return scale * x; }
};
struct Mean : Node {
  std::unique_ptr<Node> left, right;
  [[nodiscard]] double value(double x) const override { return (left->value(x) + right->value(x + 1)) / 2; }
};
inline std::unique_ptr<Node> grow(unsigned seed, const double* in) {
  if (seed < 4)
    return std::make_unique<Leaf>(in[seed]);
  auto mean = std::make_unique<Mean>();
  mean->left = grow(seed / 2, in);
  mean->right = grow(seed / 5, in);
  return mean;
}
inline double run(int i, const double* in) { return grow(i, in)->value(in[i % 64]); }
