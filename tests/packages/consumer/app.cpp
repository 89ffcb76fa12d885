// Prints 42 from a kernel that needs the device link step. The JIT then evaluates its argument, if it has one.
#include <reach/reach.hpp>

int scaled(int x);

[[reach::kernel]] void compute(int x, int* out) { *out = scaled(x); }

int main(int count, char** words) {
  reach::queue q;
  reach::buffer<int> out(q, 1);
  q.launch<compute>(1, 14, out.data());
  std::printf("%d", q.read(out)[0]);
  if (count > 1) {
    const auto m = reach::module::compile(q.device(), "[[reach::kernel]] void set(int* out) { *out = VALUE; }",
                                          reach::compile_options().define("VALUE", std::string(words[1])));
    q.launch(m.kernel("set"), 1, out.data());
    std::printf(" %d", q.read(out)[0]);
  }
  std::puts("");
}
